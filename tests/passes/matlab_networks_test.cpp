// Networks of MATLAB text: real kernels, and what depends on how the front end lowers a statement.
// tests/network/ has the passes by themselves.
#include "tests/support/derived.hpp"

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

TEST_CASE("one schedule of the whole network orders every write before its reads") {
  const Derived qr(kQr, {}, {.wants_one_schedule = true});
  for (const Channel& channel : qr.network.channels) {
    const isl::map times = channel.mapping.apply_domain(*qr.network.processes[channel.consumer].time)
                               .apply_range(*qr.network.processes[channel.producer].time);
    CHECK(times.reverse().is_subset(lex_before(times.domain_tuple_dim())));
  }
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

TEST_CASE("a lane without an iteration calls nothing") {
  const Derived striped(
      "function y = checked(x)\ny = x;\nfor i = 1:5\ny(i) = positive(x(i) + 1);\nend\nend\n"
      "function v = positive(v)\nwhile v > 60\nv = v - 60;\nend\nif v == 1\nerror('one');\nend\nend",
      {array("x", 1, 5)}, {.stripe = 4});
  CHECK(striped.runs_exactly());
}

TEST_CASE("a window of shifted slices stores its lines once") {
  const Derived kernel(R"(function y = f(x)
y = x(1:end-2,2:end-1) + x(3:end,2:end-1) - x(2:end-1,1:end-2) - x(2:end-1,3:end);
)",
                       {array("x", 60, 60)});
  CHECK(kernel.channels_of_type("OOM") == 0);
  CHECK(kernel.storage() <= 2 * 60 + 40);
  CHECK(kernel.runs_exactly());
}

TEST_CASE("padding by concatenation leaves no copy of the signal") {
  const Derived padded(R"(function y = f(x)
[H, W] = size(x);
p = [x(1) x x(W)]; y = x;
for i = 1:W, y(i) = p(i) + 2*p(i+1) + p(i+2); end
)",
                       {array("x", 1, 50)});
  CHECK(padded.storage() <= 10);
  CHECK(padded.runs_exactly());
}

TEST_CASE("whole-array code on colour planes reads the colours of a pixel together") {
  const Derived kernel("function y = f(x)\ny = x(:,:,1) + 2 * x(:,:,2) + x(:,:,3);\n",
                       {{.name = "x", .type = Kind::I32, .shape = {20, 30, 3}}});
  CHECK(kernel.storage() <= 10);
  CHECK(kernel.runs_exactly());
}

TEST_CASE("loops without dependences follow a colour image's pixels") {
  const Derived kernel(R"(function y = f(x)
p = int16(x); y = p(:,:,1);
for j = 1:30, for i = 1:20, y(i,j) = p(i,j,1) + p(i,j,2) - p(i,j,3); end, end
)",
                       {{.name = "x", .type = Kind::I32, .shape = {20, 30, 3}}});
  CHECK(kernel.storage() <= 12);
  CHECK(kernel.runs_exactly());
}

}  // namespace
}  // namespace kpnc::test
