// Retiming and striping to a deadline: the figures, what is refused, and the bits of every design.
#include "analysis/timing/process_timing.hpp"
#include "tests/network/program_sketch.hpp"
#include "tests/support/deadline_checks.hpp"

namespace kpnc::test {
namespace {

using Catch::Matchers::Contains;
using Vectors = std::vector<std::vector<int64_t>>;

const Delays kSlowAdders = {{"add", 2}, {"mul", 1}};

// The two-dimensional wave digital filter: two multipliers and two adders.
Program wave_filter(const Sizes& sizes = {{"H", 22}, {"W", 23}}) {
  ProgramSketch p(sizes, Kind::F64);
  p.input_and_output("b", "H, W");
  p.input_and_output("c", "H, W");
  p.local("a", "H, W");
  p.local("d", "H, W");
  p.loops("i, j", "2 <= i <= H and 2 <= j < W", [&] {
    p.set("d[i, j]", p("b[i-1, j+1]") * p("c[i-1, j-1]"));
    p.set("a[i, j]", p("d[i, j]") * make_number(Kind::F64, 0.125));
    p.set("b[i, j]", p("a[i, j]") + 1);
    p.set("c[i, j]", p("a[i, j]") + 2);
  });
  return p.finish();
}

TEST_CASE("the wave filter takes 1764 as written, and 924 when retimed by (0,1)") {
  const bool is_plain = GENERATE(false, true);
  const TestNetwork written(wave_filter(), {.is_plain = is_plain, .delays = kSlowAdders});
  CHECK(plan_of(written).emitted == Cost{4, 441, 4});
  CHECK(firings_of_nests(written) == 441);
  if (!is_plain) CHECK(written.channels_of_type("OOM") == 0);
  CHECK(plan_of(written).nests.at(0).as_written->distances == Vectors{{1, -1}, {1, 1}});
  CHECK(plan_of(written).nests.at(0).as_written->schedule == std::vector<int64_t>{1, 0});

  const TestNetwork retimed(wave_filter(), {.is_plain = is_plain, .delays = kSlowAdders, .deadline = 924});
  check_design(retimed);
  CHECK(plan_of(retimed).emitted == Cost{2, 462, 8});
  const NestPlan& nest = plan_of(retimed).nests.at(0);
  CHECK(nest.as_retimed->distances == Vectors{{0, 1}, {1, -2}, {1, 0}});
  CHECK(nest.as_retimed->schedule == std::vector<int64_t>{3, 1});
  std::vector<std::pair<std::string, int64_t>> phases;
  for (const Phase& phase : nest.phases) phases.emplace_back(phase.name, *count_points(phase.firings));
  CHECK(phases == decltype(phases){{"prologue1", 21}, {"kernel", 420}, {"epilogue1", 21}});
}

TEST_CASE("a pipeline with latencies does not wait between the stages of a retimed nest") {
  const TestNetwork kernel(wave_filter(), {.delays = kSlowAdders, .deadline = 924});
  std::vector<int64_t> waits;
  for (const ProcessTiming& timing : time_processes(kernel.network, {{"add", 2}, {"mul", 3}})) {
    for (const auto& [channel, loop] : timing.forwarding) waits.push_back(loop.cycles);
  }
  // b and c come back a row later, after all three operations. The product goes straight on.
  CHECK(waits == std::vector<int64_t>{8, 8, 1});
}

TEST_CASE("the wave filter meets the paper's deadlines in no more code than the paper's") {
  const auto [adder, multiplier, deadline, code_size] =
      GENERATE(table<int64_t, int64_t, int64_t, int64_t>({{1, 1, 800, 12},
                                                          {1, 1, 550, 16},
                                                          {1, 1, 450, 28},
                                                          {1, 2, 1500, 12},
                                                          {1, 2, 1200, 12},
                                                          {1, 2, 700, 28},
                                                          {2, 1, 1100, 12},
                                                          {2, 1, 700, 24},
                                                          {2, 1, 550, 24}}));
  const TestNetwork kernel(wave_filter(),
                           {.delays = {{"add", adder}, {"mul", multiplier}}, .deadline = deadline});
  check_design(kernel);
  CHECK(plan_of(kernel).emitted.code_size <= code_size);
}

TEST_CASE("a given factor is timed as it is emitted, and fixes the lanes for a deadline") {
  const TestNetwork striped(wave_filter(), {.delays = kSlowAdders, .stripe = 3});
  CHECK(plan_of(striped).emitted == Cost{4, 147, 12});
  CHECK(firings_of_nests(striped) == 147);
  const TestNetwork both(wave_filter(), {.delays = kSlowAdders, .deadline = 800, .stripe = 2});
  CHECK(both.runs_exactly());
  CHECK(plan_of(both).nests.at(0).shift.steps == 2);
  CHECK(plan_of(both).emitted.period == 2);
  CHECK(plan_of(both).emitted.cycles == 21 * 12);
}

TEST_CASE("a recurrence is retimed down to its iteration bound, and no further") {
  ProgramSketch p;
  p.input("x", "60");
  p.output("y", "60");
  p.copy("y", "x");
  p.loops("n", "3 <= n <= 60", [&] { p.set("y[n]", (p("y[n-2]") * 3 + p("x[n]")) * 5 - 1); });
  const TestNetwork kernel(p.finish(), {.delays = {{"add", 1}, {"mul", 3}}, .deadline = 240});
  CHECK(plan_of(kernel).original == Cost{8, 58, 4});
  CHECK(by(Technique::Retiming, kernel).designs.back() == Cost{4, 59, 8});
  check_design(kernel);
}

TEST_CASE("a deadline that cannot be met is refused with the best time, which can") {
  const auto message = [](int64_t deadline) {
    return refusal_of(wave_filter({{"H", 6}, {"W", 7}}), {.delays = kSlowAdders, .deadline = deadline});
  };
  CHECK_THAT(message(19), Contains("the deadline of 19 cannot be met: the best time possible is 20"));
  CHECK(message(20) == "accepted");
}

TEST_CASE("a large space is searched greedily") {
  ProgramSketch p;
  p.input_and_output("u", "100, 100, 100");
  p.loops("i, j, k", "2 <= j <= i <= 100 and 1 <= k <= j",
          [&] { p.set("u[i, j, k]", (p("u[i-1, j, k]") * 3 + p("u[i, j-1, k]")) * 5 + 1); });
  const TestNetwork kernel(p.finish(), {.deadline = 200'000});
  const DeadlinePlan& plan = plan_of(kernel);
  CHECK_FALSE(plan.is_exhaustive);
  CHECK(plan.original.time() > 600'000);
  CHECK(plan.emitted == plan.greedy);
  CHECK(plan.emitted.time() <= 200'000);
  CHECK(plan.emitted.cycles == firings_of_nests(kernel));
}

TEST_CASE("timing needs fixed sizes and known names") {
  CHECK_THAT(refusal_of(wave_filter({{"H", kSymbolic}, {"W", 9}}), {.deadline = 100}),
             Contains("--deadline needs fixed sizes") && Contains("--param H="));
  CHECK_THAT(refusal_of(wave_filter(), {.delays = {{"plus", 1}}}),
             Contains("--delay: plus is neither an operation nor a function"));
}

}  // namespace
}  // namespace kpnc::test
