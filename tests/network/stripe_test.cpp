// Striping: which loop gets the lanes, at what offset, and what is left alone.
#include "model/polyhedra/loop_nest.hpp"
#include "tests/network/kernels.hpp"
#include "tests/support/test_network.hpp"

namespace kpnc::test {
namespace {

const Process& busiest(const Network& network) {
  return *std::max_element(
      network.processes.begin(), network.processes.end(), [](const auto& a, const auto& b) {
        return std::pair(!a.stream, count_points(a.domain)) < std::pair(!b.stream, count_points(b.domain));
      });
}

bool has_note(const Network& network, const std::string& words) {
  return std::any_of(network.kernel.notes.begin(), network.kernel.notes.end(),
                     [&](const Note& note) { return note.text.find(words) != std::string::npos; });
}

Program blur(const Sizes& sizes) {
  ProgramSketch p = image_filter(sizes);
  p.fill("y", 0);
  p.loops("i, j", kInterior,
          [&] { p.set("y[i, j]", p("x[i-1, j]") + p("x[i, j-1]") + p("x[i, j+1]") + p("x[i+1, j]")); });
  return p.finish();
}

TEST_CASE("a striped stencil fires less often, and stores its lines once") {
  const TestNetwork plain(blur(frame(12, 64)));
  const TestNetwork striped(blur(frame(12, 64)), {.stripe = 4});
  CHECK(count_points(busiest(striped.network).domain) == 12 * 16);
  CHECK(striped.storage() <= plain.storage() + 20);
  CHECK(striped.channels_of_type("OOM") == 0);
  CHECK(striped.runs_exactly());
}

TEST_CASE("rows need not be a whole number of stripes") {
  const TestNetwork striped(blur(frame(kSymbolic, kSymbolic)), {.stripe = 3});
  for (const int64_t width : {3, 4, 5, 6, 10}) CHECK(striped.runs_exactly({{"H", 4}, {"W", width}}));
}

TEST_CASE("a stream is no wider than its rows") {
  const TestNetwork striped(blur(frame(5, 3)), {.orders = {{"x", StreamOrder::Rows}}, .stripe = 8});
  CHECK(striped.network.processes[0].stream->lanes.size() == 3);
  CHECK(striped.runs_exactly());
}

TEST_CASE("a source keeps the lanes that nothing reads") {
  ProgramSketch p;
  p.input("x", "16");
  p.output("y", "8");
  p.over_elements("y", [&] { p.set("y[i]", p("x[2i - 1]") + 1); });
  const TestNetwork striped(p.finish(), {.stripe = 4});
  CHECK(striped.network.processes[0].stream->lanes.size() == 4);
  CHECK(striped.runs_exactly());
}

TEST_CASE("running sums are striped across, and share what all lanes read") {
  const TestNetwork striped(matrix_product(4, 5, 8), {.stripe = 4});
  CHECK(busiest(striped.network).striping.loop == 1);
  CHECK(count_points(busiest(striped.network).domain) == 4 * 2 * 5);
  CHECK(striped.network.kernel.notes.empty());
  CHECK(striped.runs_exactly());
}

TEST_CASE("rows that depend on each other are striped at the least offset") {
  ProgramSketch p;
  p.input_and_output("x", "9, 40");
  p.loops("i, j", "2 <= i <= 9 and 2 <= j <= 39",
          [&] { p.set("x[i, j]", p("x[i, j]") + p("x[i, j-1]") - p("x[i-1, j+1]")); });
  const TestNetwork striped(p.finish(), {.stripe = 2});
  CHECK(busiest(striped.network).striping.loop == 0);
  CHECK(busiest(striped.network).striping.offset == 2);
  CHECK(striped.runs_exactly());
}

TEST_CASE("a single loop with a recurrence is unrolled, with a note") {
  ProgramSketch p;
  p.input_and_output("x", "21");
  // The domain of `for i = 19:-2:1`, whose coordinate is the counter negated.
  p.loops("m", "-19 <= m <= -1 and m mod 2 = 1", [&] { p.set("x[-m]", p("x[-m]") + p("x[2 - m]")); });
  const TestNetwork striped(p.finish(), {.stripe = 5});
  CHECK(has_note(striped.network, "recurrence through all its lanes"));
  CHECK(striped.runs_exactly());
}

TEST_CASE("processes that take turns are not striped") {
  ProgramSketch p;
  p.input_and_output("x", "12");
  p.input_and_output("y", "12");
  p.loops("i", "2 <= i <= 12", [&] {
    p.set("x[i]", p("y[i-1]") + 1);
    p.set("y[i]", p("x[i]") - p("y[i]"));
  });
  const TestNetwork striped(p.finish(), {.is_plain = true, .stripe = 4});
  CHECK(has_note(striped.network, "is not striped"));
  CHECK(striped.runs_exactly());
}

}  // namespace
}  // namespace kpnc::test
