// unroll_windows of windows.hpp.
#include "transform/tile/rewrite/unrolled_body.hpp"
#include "transform/tile/rewrite/windows.hpp"
#include "transform/tile/schedule/order.hpp"

namespace kpnc::tile {
namespace {

constexpr UnrollLimits kLimits{11, 100, 100};
constexpr int64_t kLeastLanes = 8;
constexpr unsigned long kBudgetPerBody = 1'500'000;

// Whether every long loop carries a dependence. No loop could then be vectorised, and unrolling would put the
// window's work on the recurrence.
bool carries_values(const Statement& statement) {
  const size_t rank = statement.counters.size();
  isl::set steps = isl::set::empty(tuple_space(rank));
  for (const Read& read : statement.reads) {
    for (const Access& write : statement.writes) {
      if (write.array == read.array)
        steps = steps.unite(write.element.as_map().apply_range(read.element.as_map().reverse()).deltas());
    }
  }
  for (size_t counter = 0; counter < rank; ++counter) {
    if (steps.is_subset(coordinate(rank, counter).eq_set(constant_on(rank, 0))) &&
        !is_narrow(statement.domain, counter, kLeastLanes))
      return false;
  }
  return true;
}

bool has_lanes(const Statement& statement, size_t depth) {
  for (size_t counter = 0; counter < depth; ++counter) {
    if (!is_narrow(statement.domain, counter, kLeastLanes)) return true;
  }
  return false;
}

}  // namespace

void unroll_windows(Program& program, std::vector<Note>& explanation) {
  unroll_bodies(program, [&](Body body, size_t depth) -> std::optional<Statement> {
    if (!has_lanes(body[0], depth)) return std::nullopt;
    std::optional<Statement> one = within_budget(kBudgetPerBody, [&] {
      std::optional<Statement> all = unrolled_body(body, depth, kLimits);
      return all && !carries_values(*all) ? all : std::nullopt;
    });
    if (one) explanation.push_back({one->location, "the short loops here are unrolled"});
    return one;
  });
}

}  // namespace kpnc::tile
