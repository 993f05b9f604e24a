// Deadlines on MATLAB text: nests with calls, messages that name the user's lines, and random nests.
#include <fmt/format.h>

#include "tests/support/deadline_checks.hpp"
#include "tests/support/derived.hpp"

namespace kpnc::test {
namespace {

using Catch::Matchers::Contains;

constexpr int64_t kNever = INT64_MAX;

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

TEST_CASE("the wave filter of examples/ takes 1764 as written, and meets 924") {
  const Derived kernel(read_source(KPNC_SOURCE_DIR "/examples/wave_filter.m")->text,
                       {array("b", 22, 23, Kind::F64), array("c", 22, 23, Kind::F64)},
                       {.delays = {{"add", 2}, {"mul", 1}}, .deadline = 924});
  check_design(kernel);
  CHECK(plan_of(kernel).original == Cost{4, 441, 4});
  CHECK(plan_of(kernel).emitted == Cost{2, 462, 8});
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
