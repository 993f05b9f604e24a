#include "frontend/matlab/lowering/calls/recursion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/support/limits.hpp"

namespace kpnc::matlab {
namespace {

// What is known of the arguments at compile time. Calls that differ in this may take different paths.
std::string known_of(const Values& arguments) {
  std::string known;
  for (const Tensor& leaf : leaves_in(arguments)) {
    known += fmt::format(";{} {} {} {}", leaf.kind.name(), leaf.kind.is_complex, shape_text(leaf.shape),
                         leaf.text().value_or(""));
    constexpr int64_t kLongestList = 8;
    for (const Scalar& element : leaf.constants(kLongestList).value_or(std::vector<Scalar>()))
      known += fmt::format(" {:x}", element.real->value.bits);
  }
  return known;
}

}  // namespace

void check_recursion(Session& session, const Routine& routine, const Values& arguments) {
  const std::vector<Caller>& callers = session.callers;
  const auto outer = std::find_if(callers.rbegin(), callers.rend(),
                                  [&](const Caller& caller) { return caller.routine == &routine; });
  if (outer == callers.rend()) return;
  const std::optional<int64_t> elements = elements_in(arguments);
  const std::string way_out = "Write it with a loop.";
  constexpr ptrdiff_t kMostOpenCalls = 16;
  const std::string known = known_of(arguments);
  const bool is_new = std::ranges::count(callers, &routine, &Caller::routine) < kMostOpenCalls &&
                      std::ranges::none_of(callers, [&](const Caller& caller) {
                        return caller.routine == &routine && known_of(caller.arguments) == known;
                      });
  if (!is_new && (!elements || !outer->elements || *elements >= *outer->elements)) {
    refuse("too-deep",
           fmt::format("{} calls itself, and recursion is static only if fixed sizes or constants end it",
                       routine.name),
           elements && outer->elements ? way_out : "Fix the sizes with --param or --input. " + way_out);
  }
  if (callers.size() > limits::kCallDepth || ++session.recursive_calls > limits::kRecursiveCalls)
    refuse("too-deep", fmt::format("{} calls itself too often to be inlined", routine.name), way_out);
}

std::optional<int64_t> elements_in(const Values& values) {
  int64_t total = 0;
  for (const Tensor& value : leaves_in(values)) {
    int64_t count = 1;
    for (const Index& extent : value.shape) {
      if (!extent.constant()) return std::nullopt;
      count *= *extent.constant();
    }
    total += count;
  }
  return total;
}

Values leaves_in(const Values& values) {
  Values all;
  for (const Tensor& value : values) {
    for (Tensor& leaf : leaves_of(value)) all.push_back(std::move(leaf));
  }
  return all;
}

}  // namespace kpnc::matlab
