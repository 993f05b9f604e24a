#include "analysis/channels/reason.hpp"
#include "model/program/context.hpp"
#include "tests/network/derived.hpp"

namespace kpnc::test {
namespace {

const NetworkOptions kPlain{.is_plain = true};

bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

const char* const kQr = R"(%parameter N 8 16;
%parameter K 100 1000;
for row = 1:1:N, for col = row:1:N, [r(row,col)] = zero(); end, end
for k = 1:1:K, for col = 1:1:N, [x(k,col)] = sample(); end, end
for k = 1:1:K,
  for row = 1:1:N,
    [r(row,row), x(k,row), angle] = vectorize(r(row,row), x(k,row));
    for col = row+1:1:N,
      [r(row,col), x(k,col), angle] = rotate(r(row,col), x(k,col), angle);
    end
  end
end
for row = 1:1:N, for col = row:1:N, emit(r(row,col)); end, end
)";

TEST_CASE("QR has the paper's twelve FIFOs, and needs no ILP") {
  for (const Classifier classifier : {Classifier::Hierarchical, Classifier::Paper}) {
    const Derived qr(kQr, {}, {.is_plain = true, .classifier = classifier});
    CHECK(qr.network.channels.size() == 12);
    CHECK(qr.channels_of_type("IOM-") == 12);
    for (const Channel& channel : qr.network.channels) {
      CHECK(channel.classification.order_decided_by == DecidedBy::Matrix);
      CHECK(channel.classification.multiplicity_decided_by == DecidedBy::Matrix);
    }
    Network tight = qr.network;
    for (Channel& channel : tight.channels) channel.size = channel.min_size;
    CHECK(find_deadlock(tight, {{"N", 9}, {"K", 100}}).empty());
  }
}

TEST_CASE("sizes follow the parameters, however wide their ranges") {
  std::string source = kQr;
  source.replace(source.find("8 16"), 4, "8 2147483647");
  CHECK(Derived(source, {}, kPlain).storage({{"N", 8}, {"K", 100}}) < 400);
}

TEST_CASE("a read sees the last write, piece by piece") {
  const Derived kernel(R"(%parameter N 4 99;
for i = 1:1:N, [a(i)] = first(); end
for i = 2:2:N, [a(i)] = second(); end
for i = 1:1:N, use(a(i)); end
)",
                       {}, kPlain);
  REQUIRE(kernel.network.channels.size() == 2);
  const auto mapping = [](const std::string& parity) {
    return isl::map(isl_context(),
                    "[N] -> { [i] -> [i] : 4 <= N <= 99 and 1 <= i <= N and i mod 2 = " + parity + " }");
  };
  CHECK(kernel.network.channels[0].mapping.is_equal(mapping("1")));
  CHECK(kernel.network.channels[1].mapping.is_equal(mapping("0")));
}

TEST_CASE("the reason names the user's elements") {
  const Derived kernel(R"(%parameter N 8 64;
for i = 1:1:N, for j = 1:1:N, [a(i,j)] = produce(); end, end
for x = 1:1:N, for y = 1:1:N, consume(a(y,x)); end, end
for x = N:-1:1, for y = 1:1:2, other(a(1,N+1-x)); end, end
)",
                       {}, kPlain);
  CHECK(kernel.network.channels[0].reason == "a(1,2) is written before a(2,1) but read after it");
  CHECK(mentions(kernel.network.channels[1].reason,
                 "a(1,1) is read at (x = 12, y = 1) and again at (x = 12, y = 2)"));
}

TEST_CASE("the reason names a token by its firing where that writes no element") {
  const Derived kernel(R"(for i = 1:1:2, for j = 1:1:2, [a(i,j)] = produce(); end, end
for x = 1:1:2, for y = 1:1:2, consume(a(y,x)); end, end
)",
                       {}, kPlain);
  const Channel& channel = kernel.network.channels[0];
  Prdg graph{kernel.network.kernel, {kernel.network.processes.begin(), kernel.network.processes.end()}};
  // As when a dense channel carries the tokens of firings in which the statement does not run.
  auto& element = graph.nodes[channel.producer].labels[channel.value]->element;
  element = element.subtract_domain(element.domain());
  CHECK(explain(graph, channel, channel.classification) ==
        "the token of (i = 1, j = 2) is written before the token of (i = 2, j = 1) but read after it");
}

TEST_CASE("a read of something never written is refused with an example, or narrows the context") {
  const auto script = [](const std::string& last) {
    return "%parameter N 1 64;\nfor i = 1:1:N, [a(i)] = produce(); end\nfor x = 1:1:" + last +
           ", consume(a(x)); end\n";
  };
  const std::string message = refusal(script("N+1"));
  CHECK(mentions(message, "kernel.m:3:"));
  CHECK(mentions(message, "a(2) is read before anything is written to it, at x = 2 (with N = 1)"));
  const Derived narrowed(script("5"));
  CHECK(narrowed.network.kernel.context.is_equal(isl::set(isl_context(), "[N] -> { : 5 <= N <= 64 }")));
  CHECK(narrowed.network.kernel.notes.size() == 1);
  const Kernel checked = with_reads_checked(narrowed.program);
  CHECK(checked.context.is_equal(narrowed.network.kernel.context));
  CHECK(checked.notes.size() == 1);
}

TEST_CASE("an access outside its array is refused at the given sizes, and narrows symbolic ones") {
  const char* const source = "function y = f(x)\ny = x(1,3) + x(2,1);\n";
  CHECK(mentions(refusal(source, {array("x", 2, 2)}), "x(1,3) is read outside the array"));
  const Derived symbolic(source, {array("x", "H", "W")});
  CHECK(
      symbolic.network.kernel.context.is_equal(isl::set(isl_context(), "[H, W] -> { : H >= 2 and W >= 3 }")));
}

TEST_CASE("two branches that write one element leave no recurrence, and a lone one does") {
  const auto self_channels = [](const std::string& other_branch) {
    const Derived kernel(
        "function y = f(x)\ny = x; t = x(1);\nfor i = 1:numel(x)\nif x(i) > 9, t = x(i) * 2; " +
            other_branch + " end\ny(i) = t;\nend\n",
        {array("x", 1, 20)});
    CHECK(kernel.runs_exactly());
    return std::count_if(kernel.network.channels.begin(), kernel.network.channels.end(),
                         [](const Channel& channel) { return channel.is_self(); });
  };
  CHECK(self_channels("elseif x(i) > 3, t = x(i) + 1; else, t = -x(i);") == 0);
  CHECK(self_channels("") == 1);
  CHECK(self_channels("else, t = t + 1;") == 1);
}

TEST_CASE("calls of one function with state keep the program's order across processes") {
  const Derived kernel(
      "for i = 1:1:6, [a(i)] = next(); [b(i)] = next(); end\nfor i = 1:1:6, keep(a(i), b(i)); end\n");
  CHECK(kernel.channels_of_type("IOM-") == 2);
  int32_t counter = 0;
  std::vector<int32_t> kept;
  LinkedCode linked;
  linked.functions["next"] = [&](void* const* cells) { *static_cast<int32_t*>(cells[0]) = counter++; };
  linked.functions["keep"] = [&](void* const* cells) {
    kept.insert(kept.end(), {*static_cast<int32_t*>(cells[0]), *static_cast<int32_t*>(cells[1])});
  };
  simulate(kernel.network, {}, 3, linked);
  CHECK(kept == std::vector<int32_t>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
}

const char* const kSymmetrize = R"(function s = f(a)
s = a;
for i = 1:size(a,1), for j = 1:size(a,1), s(i,j) = a(i,j) + a(j,i); end, end
)";

TEST_CASE("a size that deadlocks is refused with the cycle, and a safe one is taken") {
  const Derived kernel(kSymmetrize, {array("a", 8, 8)});
  const auto memory = std::find_if(kernel.network.channels.begin(), kernel.network.channels.end(),
                                   [](const Channel& channel) { return channel.window; });
  REQUIRE(memory != kernel.network.channels.end());
  const auto fifo = std::find_if(
      kernel.network.channels.begin(), kernel.network.channels.end(),
      [&](const Channel& channel) { return !channel.window && channel.producer == memory->producer; });
  REQUIRE(fifo != kernel.network.channels.end());

  const std::string message = refusal(kSymmetrize, {array("a", 8, 8)}, {.sizes = {{fifo->name, 4}}});
  CHECK(mentions(message, "a_in waits for room in " + fifo->name));
  CHECK(mentions(message, "waits for a token on " + memory->name));
  const Derived roomy(kSymmetrize, {array("a", 8, 8)}, {.sizes = {{fifo->name, 500}}});
  CHECK(roomy.storage() == kernel.storage() - fifo->size.value + 500);
  CHECK(mentions(refusal(kSymmetrize, {array("a", 8, 8)}, {.sizes = {{"c99", 4}}}), "no such channel"));
  CHECK(mentions(refusal(kSymmetrize, {array("a", "N", "N")}, {.sizes = {{fifo->name, 4}}}), "--param N="));
}

TEST_CASE("one schedule of the whole network orders every write before its reads") {
  const Derived qr(kQr, {}, {.wants_one_schedule = true});
  for (const Channel& channel : qr.network.channels) {
    const isl::map times = channel.mapping.apply_domain(*qr.network.processes[channel.consumer].time)
                               .apply_range(*qr.network.processes[channel.producer].time);
    CHECK(times.reverse().is_subset(lex_before(times.domain_tuple_dim())));
  }
}

}  // namespace
}  // namespace kpnc::test
