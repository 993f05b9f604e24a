// Exact dataflow, the reasons for channels' types, and their sizes.
#include "analysis/channels/reason.hpp"
#include "tests/network/kernels.hpp"
#include "tests/support/test_network.hpp"

namespace kpnc::test {
namespace {

using Catch::Matchers::Contains;

const NetworkOptions kPlain{.is_plain = true};

TEST_CASE("a read sees the last write, piece by piece") {
  ProgramSketch p = signal_filter(kSymbolic);
  p.local("a", "N");
  p.loops("i", "1 <= i <= N", [&] { p.set("a[i]", 1); });
  p.loops("i", "2 <= i <= N and i mod 2 = 0", [&] { p.set("a[i]", 2); });
  p.loops("i", "1 <= i <= N", [&] { p.set("y[i]", p("a[i]")); });
  const TestNetwork kernel(p.finish(), kPlain);
  REQUIRE(kernel.network.channels.size() == 3);
  const auto mapping = [](const std::string& parity) {
    return isl::map(isl_context(), "[N] -> { [i] -> [i] : 1 <= i <= N and i mod 2 = " + parity + " }");
  };
  CHECK(kernel.network.channels[0].mapping.is_equal(mapping("1")));
  CHECK(kernel.network.channels[1].mapping.is_equal(mapping("0")));
  CHECK(kernel.runs_exactly({{"N", 7}}));
}

TEST_CASE("the reason names a token by its element, or by its firing where that writes none") {
  ProgramSketch p;
  p.local("a", "2, 2");
  p.output("y", "2, 2");
  p.loops("i, j", "1 <= i, j <= 2", [&] { p.set("a[i, j]", 1); });
  p.loops("u, v", "1 <= u, v <= 2", [&] { p.set("y[u, v]", p("a[v, u]")); });
  const TestNetwork kernel(p.finish(), kPlain);
  const Channel& channel = kernel.network.channels[0];
  CHECK(channel.reason == "a(1,2) is written before a(2,1) but read after it");

  Prdg graph{kernel.network.kernel, {kernel.network.processes.begin(), kernel.network.processes.end()}};
  // As when a dense channel carries the tokens of firings in which the statement does not run.
  auto& element = graph.nodes[channel.producer].labels[channel.value]->element;
  element = element.subtract_domain(element.domain());
  CHECK(explain(graph, channel, channel.classification) ==
        "the token of (i = 1, j = 2) is written before the token of (i = 2, j = 1) but read after it");
}

TEST_CASE("a read of something never written is refused with an example, or narrows the context") {
  const auto reading_up_to = [](const std::string& last) {
    ProgramSketch p({{"N", kSymbolic}});
    p.local("a", "N + 5");
    p.output("y", last);
    p.loops("i", "1 <= i <= N", [&] { p.set("a[i]", 1); });
    p.loops("k", "1 <= k <= " + last, [&] { p.set("y[k]", p("a[k]")); });
    return p.finish();
  };
  CHECK_THAT(refusal_of(reading_up_to("N + 1")),
             Contains("sketch:2:") &&
                 Contains("a(2) is read before anything is written to it, at k = 2 (with N = 1)"));
  const TestNetwork narrowed(reading_up_to("5"));
  CHECK(narrowed.network.kernel.context.is_equal(isl::set(isl_context(), "[N] -> { : N >= 5 }")));
  CHECK(narrowed.network.kernel.notes.size() == 1);
  const Kernel checked = with_reads_checked(narrowed.program);
  CHECK(checked.context.is_equal(narrowed.network.kernel.context));
  CHECK(checked.notes.size() == 1);
}

// s = a + a'. One read takes a in order and the other transposed, so the first must wait in a long FIFO.
Program symmetrize(std::optional<int64_t> side) {
  ProgramSketch p(Sizes{{"N", side}});
  p.input("a", "N, N");
  p.output("s", "N, N");
  p.loops("i, j", "1 <= i, j <= N", [&] { p.set("s[i, j]", p("a[i, j]") + p("a[j, i]")); });
  return p.finish();
}

TEST_CASE("a size that deadlocks is refused with the cycle, and a safe one is taken") {
  const TestNetwork kernel(symmetrize(8));
  CHECK(kernel.runs_exactly());
  const auto memory = std::find_if(kernel.network.channels.begin(), kernel.network.channels.end(),
                                   [](const Channel& channel) { return channel.window; });
  REQUIRE(memory != kernel.network.channels.end());
  const auto fifo = std::find_if(
      kernel.network.channels.begin(), kernel.network.channels.end(),
      [&](const Channel& channel) { return !channel.window && channel.producer == memory->producer; });
  REQUIRE(fifo != kernel.network.channels.end());

  const std::string message = refusal_of(symmetrize(8), {.sizes = {{fifo->name, 4}}});
  CHECK_THAT(message, Contains("a_in waits for room in " + fifo->name));
  CHECK_THAT(message, Contains("waits for a token on " + memory->name));
  const TestNetwork roomy(symmetrize(8), {.sizes = {{fifo->name, 500}}});
  CHECK(roomy.storage() == kernel.storage() - fifo->size.value + 500);
  CHECK_THAT(refusal_of(symmetrize(8), {.sizes = {{"c99", 4}}}), Contains("no such channel"));
  CHECK_THAT(refusal_of(symmetrize(kSymbolic), {.sizes = {{fifo->name, 4}}}), Contains("--param N="));
}

TEST_CASE("reordering memory holds the tokens that are live together, not the array") {
  ProgramSketch p = image_filter(frame(50, 16));
  p.copy("y", "x");
  p.loops("i, j", "1 <= i <= H and 1 <= j <= W",
          [&] { p.set("y[i, j]", p("x[i, W+1-j]") + p("y[max(i-1, 1), j]")); });
  const TestNetwork kernel(p.finish());
  REQUIRE(kernel.channels_of_type("OOM") == 1);
  for (const Channel& channel : kernel.network.channels) {
    if (channel.window) CHECK(channel.min_size.value <= 2 * 16);
  }
  CHECK(kernel.runs_exactly());
}

TEST_CASE("paths of different rates that meet again buffer little") {
  ProgramSketch p = signal_filter(400);
  p.local("half", "200");
  p.loops("i", "1 <= i <= 200", [&] { p.set("half[i]", p("x[2i - 1]") + p("x[2i]")); });
  p.loops("i", "1 <= i <= N", [&] { p.set("y[i]", p("x[i]") - p("half[ceil(i/2)]")); });
  const TestNetwork kernel(p.finish());
  CHECK(kernel.storage() <= 20);
  CHECK(kernel.runs_exactly());
}

}  // namespace
}  // namespace kpnc::test
