// Retiming and striping to a deadline: the figures, what is refused, and the bits of every design.
#include <fmt/format.h>

#include "analysis/timing/process_timing.hpp"
#include "model/network/deadline_plan.hpp"
#include "model/polyhedra/loop_nest.hpp"
#include "tests/network/derived.hpp"

namespace kpnc::test {
namespace {

using Catch::Matchers::Contains;
using Delays = std::map<std::string, int64_t>;
using Vectors = std::vector<std::vector<int64_t>>;

constexpr int64_t kNever = INT64_MAX;
const Delays kSlowAdders = {{"add", 2}, {"mul", 1}};
const std::vector<ArgumentSpec> kWaveArguments = {array("b", 22, 23, Kind::F64),
                                                  array("c", 22, 23, Kind::F64)};

std::string wave_filter() { return read_source(KPNC_SOURCE_DIR "/examples/wave_filter.m")->text; }

const DeadlinePlan& plan_of(const Derived& kernel) { return *kernel.network.deadline_plan; }

const Alternative& by(Technique technique, const Derived& kernel) {
  return plan_of(kernel).alternatives.at(static_cast<size_t>(technique));
}

// One by one, as a target steps through them.
int64_t firings_of_nests(const Derived& kernel) {
  int64_t firings = 0;
  for (const NestPlan& nest : plan_of(kernel).nests) {
    const Process& process = *std::ranges::find(kernel.network.processes, nest.process, &Process::name);
    for (NestWalker walker(loop_nest(process.domain, all_parameters())); !walker.is_done(); walker.advance())
      ++firings;
  }
  return firings;
}

// The design is right, costs what the search foresaw, and is no larger than the greedy one.
void check_design(const Derived& kernel) {
  const DeadlinePlan& plan = plan_of(kernel);
  const Cost& foreseen = by(Technique::Both, kernel).best;
  CAPTURE(*plan.deadline);
  CHECK(kernel.runs_exactly());
  CHECK(plan.emitted.time() <= *plan.deadline);
  CHECK(plan.emitted.cycles == firings_of_nests(kernel));
  CHECK(plan.emitted.cycles == foreseen.cycles);
  CHECK(plan.emitted.code_size == foreseen.code_size);
  CHECK(plan.emitted.period <= foreseen.period);
  for (const Cost& other :
       {plan.greedy, by(Technique::Retiming, kernel).best, by(Technique::Striping, kernel).best})
    CHECK((other.time() > *plan.deadline || other.code_size >= foreseen.code_size));
}

// Checks the first few designs that are worth having. Returns the last of them.
Derived check_designs(const std::string& source, const std::vector<ArgumentSpec>& arguments,
                      NetworkOptions options, size_t count) {
  INFO(source);
  options.deadline = kNever;
  Derived kernel(source, arguments, options);
  const std::vector<Cost> designs = by(Technique::Both, kernel).designs;
  for (size_t at = 1; at <= count && at < designs.size(); ++at) {
    options.deadline = designs[at].time();
    kernel = Derived(source, arguments, options);
    check_design(kernel);
  }
  return kernel;
}

TEST_CASE("the wave filter takes 1764 as written, and 924 when retimed by (0,1)") {
  const bool is_plain = GENERATE(false, true);
  const Derived written(wave_filter(), kWaveArguments, {.is_plain = is_plain, .delays = kSlowAdders});
  CHECK(plan_of(written).emitted == Cost{4, 441, 4});
  CHECK(firings_of_nests(written) == 441);
  if (!is_plain) CHECK(written.channels_of_type("OOM") == 0);
  CHECK(plan_of(written).nests.at(0).as_written->distances == Vectors{{1, -1}, {1, 1}});
  CHECK(plan_of(written).nests.at(0).as_written->schedule == std::vector<int64_t>{1, 0});

  const Derived retimed(wave_filter(), kWaveArguments,
                        {.is_plain = is_plain, .delays = kSlowAdders, .deadline = 924});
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
  const Derived kernel(wave_filter(), kWaveArguments, {.delays = kSlowAdders, .deadline = 924});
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
  const Derived kernel(wave_filter(), kWaveArguments,
                       {.delays = {{"add", adder}, {"mul", multiplier}}, .deadline = deadline});
  check_design(kernel);
  CHECK(plan_of(kernel).emitted.code_size <= code_size);
}

TEST_CASE("a given factor is timed as it is emitted, and fixes the lanes for a deadline") {
  const Derived striped(wave_filter(), kWaveArguments, {.delays = kSlowAdders, .stripe = 3});
  CHECK(plan_of(striped).emitted == Cost{4, 147, 12});
  CHECK(firings_of_nests(striped) == 147);
  const Derived both(wave_filter(), kWaveArguments, {.delays = kSlowAdders, .deadline = 800, .stripe = 2});
  CHECK(both.runs_exactly());
  CHECK(plan_of(both).nests.at(0).shift.steps == 2);
  CHECK(plan_of(both).emitted.period == 2);
  CHECK(plan_of(both).emitted.cycles == 21 * 12);
}

TEST_CASE("an operation that --delay does not name has its usual delay") {
  const auto period = [](const std::string& body, const Delays& delays) {
    const std::string source = "function y = f(x)\ny = x;\nfor i = 1:8, y(i) = " + body + "; end\nend\n" +
                               "function r = g(a)\nr = a;\nwhile r > 9, r = r / 2 - 1; end\nend\n";
    return plan_of(Derived(source, {array("x", 1, 8, Kind::F64)}, {.delays = delays})).emitted.period;
  };
  CHECK(period("x(i) * 3 - 1", {{"add", 5}}) == 6);
  CHECK(period("x(i) * 3 - 1", {{"add", 5}, {"sub", 2}}) == 3);
  CHECK(period("double(int8(x(i) * 3))", {{"mul", 4}}) == 4);
  CHECK(period("g(x(i)) * 3", {{"g", 20}}) == 21);
  CHECK(period("g(x(i)) * 3", {{"div", 30}}) > 30);
}

TEST_CASE("a recurrence is retimed down to its iteration bound, and no further") {
  const std::string filter =
      "function y = f(x)\ny = x;\nfor n = 3:60, y(n) = (y(n-2) * 3 + x(n)) * 5 - 1; end\n";
  const Derived kernel(filter, {array("x", 1, 60)}, {.delays = {{"add", 1}, {"mul", 3}}, .deadline = 240});
  CHECK(plan_of(kernel).original == Cost{8, 58, 4});
  CHECK(by(Technique::Retiming, kernel).designs.back() == Cost{4, 59, 8});
  check_design(kernel);
}

TEST_CASE("a deadline that cannot be met is refused with the best time, which can") {
  const auto message = [](int64_t deadline) {
    return refusal(wave_filter(), {array("b", 6, 7), array("c", 6, 7)},
                   {.delays = kSlowAdders, .deadline = deadline});
  };
  CHECK_THAT(message(19), Contains("the deadline of 19 cannot be met: the best time possible is 20"));
  CHECK(message(20) == "accepted");
}

TEST_CASE("a large space is searched greedily") {
  const Derived kernel(R"(function u = f(u)
for i = 2:size(u,1), for j = 2:i, for k = 1:j
  u(i,j,k) = (u(i-1,j,k) * 3 + u(i,j-1,k)) * 5 + 1;
end, end, end
)",
                       {{.name = "u", .type = Kind::I32, .shape = {100, 100, 100}}}, {.deadline = 200'000});
  const DeadlinePlan& plan = plan_of(kernel);
  CHECK_FALSE(plan.is_exhaustive);
  CHECK(plan.original.time() > 600'000);
  CHECK(plan.emitted == plan.greedy);
  CHECK(plan.emitted.time() <= 200'000);
  CHECK(plan.emitted.cycles == firings_of_nests(kernel));
}

TEST_CASE("timing needs fixed sizes and known names") {
  CHECK_THAT(refusal(wave_filter(), {array("b", "H", 9), array("c", "H", 9)}, {.deadline = 100}),
             Contains("--deadline needs fixed sizes") && Contains("--param H="));
  CHECK_THAT(refusal(wave_filter(), kWaveArguments, {.delays = {{"plus", 1}}}),
             Contains("--delay: plus is neither an operation nor a function"));
}

TEST_CASE("a nest that is not uniform is named, and stays as it is while the others change") {
  const std::string source = R"(function [y, z] = f(x)
y = x;
for i = 2:4
  for j = 1:4
    y(i,j) = y(i-1,5-j) + 1;
  end
end
z = x * 3 + 2;
)";
  CHECK_THAT(refusal(source, {array("x", 12, 12)}, {.deadline = 10}),
             Contains("kernel.m:5:") && Contains("the nest at line 5 is not uniform") &&
                 Contains("takes y from line 5") && Contains("(1,-3) and (1,-1)") &&
                 Contains("the best time possible is"));
  const Derived kernel = check_designs(source, {array("x", 12, 12)}, {}, 2);
  CHECK(plan_of(kernel).nests.at(0).cost == Cost{1, 12, 1});
  CHECK(plan_of(kernel).nests.at(1).cost.cycles < 144);
  CHECK_THAT(kernel.network.kernel.notes.at(0).text, Contains("not uniform"));
}

TEST_CASE("nests that take turns in an outer loop change only inside it") {
  const Derived kernel = check_designs(R"(function a = f(a)
b = a;
g = (a(1) * 3 + a(2)) * a(3) - 7;
for t = 1:3
  for i = 2:13, b(i) = (a(i-1) + a(i+1)) * 2 - g; end
  for i = 2:13, a(i) = b(i) * 3 - b(i-1) + t; end
end
)",
                                       {array("a", 1, 14)}, {}, 4);
  REQUIRE(plan_of(kernel).nests.size() == 3);
  CHECK(plan_of(kernel).nests[0].stages.size() > 1);
  CHECK_THAT(plan_of(kernel).nests[1].obstacle->text, Contains("not uniform over t"));
  CHECK(plan_of(kernel).emitted.time() < plan_of(kernel).original.time() / 2);
}

TEST_CASE("a nest changes inside a shared loop whose steps are not those of the others") {
  const auto [loop, test] = GENERATE(table<std::string, std::string>(
      {{"1:6", "mod(t, 2) == 0"}, {"9:-2:1", "t < 8"}, {"1:3:16", "mod(t, 2) == 0"}}));
  const std::string source = fmt::format(R"(function a = f(a)
b = a;
for t = {}
  if {}, for i = 2:2:13, b(i) = (a(i-1) + a(i+1)) * 2 - t; end, end
  for i = 2:13, a(i) = b(i) * 3 - b(i-1) + t; end
end
)",
                                         loop, test);
  const Derived kernel = check_designs(source, {array("a", 1, 14)}, {}, 4);
  CHECK(plan_of(kernel).emitted.time() < plan_of(kernel).original.time() / 2);
  CHECK(plan_of(kernel).nests.at(0).counters.at(1).name == "i_step");
}

TEST_CASE("retimed calls run once each, in order, and only under their guards") {
  const Derived kernel =
      check_designs(R"(function y = f(x)
y = x;
for i = 1:4
  for j = 2:9
    if x(i,j) > 20, t = checked(x(i,j) * 2 + 1); else, t = 4; end
    y(i,j) = t * 3 + x(i,j-1);
  end
end
for j = 1:2, y(1,j) = tally(y * 5 + 1) * 2 - 1; end
end
function r = checked(a)
if a < 41, error('called without its guard'); end
r = a;
while r > 30, r = r - 7; end
end
function total = tally(v)
% Its argument is so long that it passes through the function's state.
total = 1;
for k = 1:3, total = v(mod(total, 36) + 1); end
end
)",
                    {array("x", 4, 9, Kind::F64)}, {.delays = {{"tally", 1}, {"checked", 2}}}, 3);
  CHECK(plan_of(kernel).emitted.period < plan_of(kernel).original.period);
}

// A nest of one to three loops, which may count down, stride, or end at the counter around them.
class RandomNest {
 public:
  explicit RandomNest(unsigned seed) : random_(seed), depth_(1 + seed % 3) {}

  ArgumentSpec argument() const {
    return {
        .name = "x", .type = Kind::F64, .shape = {side(), depth_ > 1 ? side() : 1, depth_ > 2 ? side() : 1}};
  }

  std::string source() {
    std::string text = "function [y, z] = f(x)\ny = x;\nz = x;\n";
    for (size_t loop = 0; loop < depth_; ++loop) {
      const std::string last = loop > 0 && below(5) == 0 ? kCounters[loop - 1] : std::to_string(side() - 2);
      const size_t kind = below(6);
      text += kind == 0 ? fmt::format("for {} = {}:-1:3\n", kCounters[loop], last)
                        : fmt::format("for {} = 3:{}:{}\n", kCounters[loop], kind == 1 ? 2 : 1, last);
    }
    text += fmt::format("t = {};\n", value(2));
    text += fmt::format("y({}) = t * 0.25 + {};\n", element(0), value(1));
    text += fmt::format(
        below(3) == 0 ? fmt::runtime("if t > 20, z({}) = {} - t; end\n") : fmt::runtime("z({}) = {} - t;\n"),
        element(0), value(1));
    for (size_t loop = 0; loop < depth_; ++loop) text += "end\n";
    return text;
  }

  Delays delays() { return {{"add", 1 + below(3)}, {"mul", 1 + below(4)}}; }

 private:
  static constexpr std::array<const char*, 3> kCounters = {"i", "j", "k"};

  size_t below(size_t limit) { return random_() % limit; }
  int64_t side() const { return depth_ == 1 ? 30 : depth_ == 2 ? 13 : 9; }

  std::string element(size_t reach) {
    std::vector<std::string> subscripts;
    for (size_t loop = 0; loop < depth_; ++loop) {
      const int shift = static_cast<int>(below(2 * reach + 1)) - static_cast<int>(reach);
      subscripts.push_back(fmt::format("{}{:+}", kCounters[loop], shift));
    }
    return fmt::format("{}", fmt::join(subscripts, ","));
  }

  std::string value(int height) {
    if (height == 0 && below(8) == 0) return kCounters[below(depth_)];
    if (height == 0) {
      const char name = "xyyz"[below(4)];
      return fmt::format("{}({})", name, element(1 + below(2)));
    }
    const std::string left = value(height - 1);
    if (below(3) == 0) return fmt::format("({} * 0.5)", left);
    const char sign = "+-"[below(2)];
    return fmt::format("({} {} {})", left, sign, value(height - 1));
  }

  std::mt19937 random_;
  size_t depth_;
};

TEST_CASE("random uniform nests keep their bits in every design") {
  const char* const wanted = std::getenv("KPNC_RANDOM_COUNT");
  int64_t retimed = 0;
  int64_t striped = 0;
  for (unsigned seed = 0; seed < (wanted != nullptr ? std::stoul(wanted) : 5); ++seed) {
    CAPTURE(seed);
    RandomNest nest(seed);
    const std::string source = nest.source();
    const Derived kernel =
        check_designs(source, {nest.argument()}, {.is_plain = seed % 4 == 3, .delays = nest.delays()}, 3);
    for (const NestPlan& plan : plan_of(kernel).nests) retimed += plan.stages.size() > 1 ? 1 : 0;
    for (const Process& process : kernel.network.processes) striped += process.striping.factor > 1 ? 1 : 0;
  }
  CHECK(retimed > 0);
  CHECK(striped > 0);
}

}  // namespace
}  // namespace kpnc::test
