#include "model/polyhedra/loop_nest.hpp"

#include <algorithm>

namespace kpnc {
namespace {

// Counting a set that is not a box gives up after stepping through this many loop iterations.
constexpr int64_t kMostRowsCounted = 1 << 21;

bool involves_counter(const IndexExpr& expr, size_t counter) {
  if (expr == IndexExpr::counter(counter)) return true;
  return std::any_of(expr.operands.begin(), expr.operands.end(),
                     [&](const IndexExpr& operand) { return involves_counter(operand, counter); });
}

// Groups the loop levels so that no loop depends on a counter of another group. Their counts multiply.
std::vector<std::vector<size_t>> independent_groups(const LoopNest& nest) {
  std::vector<std::vector<size_t>> groups;
  for (size_t level = 0; level < nest.loops.size(); ++level) {
    std::vector<size_t> joined{level};
    std::erase_if(groups, [&](const std::vector<size_t>& group) {
      if (std::ranges::none_of(group, [&](size_t outer) { return depends_on(nest.loops[level], outer); }))
        return false;
      joined.insert(joined.end(), group.begin(), group.end());
      return true;
    });
    std::ranges::sort(joined);
    groups.push_back(joined);
  }
  return groups;
}

class PointCounter {
 public:
  explicit PointCounter(const LoopNest& nest) : nest_(nest), point_(nest.loops.size()) {
    for (size_t level = 0; level < nest.loops.size(); ++level) {
      is_uniform_.push_back(nest.loops[level].guard == 1 &&
                            std::none_of(nest.loops.begin() + static_cast<ptrdiff_t>(level) + 1,
                                         nest.loops.end(),
                                         [&](const Loop& inner) { return depends_on(inner, level); }));
    }
  }

  std::optional<int64_t> count() {
    int64_t total = 1;
    for (const std::vector<size_t>& group : independent_groups(nest_)) {
      const std::optional<int64_t> factor = count(group);
      if (!factor || __builtin_mul_overflow(total, *factor, &total)) return std::nullopt;
    }
    return total;
  }

 private:
  std::optional<int64_t> count(std::span<const size_t> levels) {
    if (levels.empty()) return 1;
    const size_t level = levels[0];
    const Loop& loop = nest_.loops[level];
    const int64_t last = evaluate(loop.last, point_);
    point_[level] = evaluate(loop.first, point_);
    int64_t total = 0;
    if (is_uniform_[level]) {
      const std::optional<int64_t> each = count(levels.subspan(1));
      if (!each || __builtin_mul_overflow(*each, (last - point_[level]) / loop.step + 1, &total))
        return std::nullopt;
      return total;
    }
    for (; point_[level] <= last; point_[level] += loop.step) {
      const std::optional<int64_t> inside = evaluate(loop.guard, point_) != 0 ? count(levels.subspan(1)) : 0;
      if (!inside || ++rows_ > kMostRowsCounted || __builtin_add_overflow(total, *inside, &total))
        return std::nullopt;
    }
    return total;
  }

  const LoopNest& nest_;
  std::vector<int64_t> point_;
  std::vector<bool> is_uniform_;  // Whether every iteration of the loop holds the same number of points.
  int64_t rows_ = 0;
};

}  // namespace

bool depends_on(const Loop& loop, size_t level) {
  return involves_counter(loop.first, level) || involves_counter(loop.last, level) ||
         involves_counter(loop.guard, level);
}

LoopNest loop_nest(const isl::set& set, const isl::set& context) {
  const isl::set points = set.intersect_params(context);
  LoopNest nest{.guard = index_test(points.params(), context)};
  if (nest.guard == 0) {
    nest.loops.resize(rank_of(set));
    return nest;
  }
  isl::set outer = first_coordinates(points, 0);
  for (size_t level = 0; level < rank_of(set); ++level) {
    const isl::set rows = with_known_divisions(first_coordinates(points, level + 1)).coalesce();
    const isl::pw_aff first = last_by_prefix(rows).lexmin_pw_multi_aff().at(0);
    const isl::pw_aff last = last_by_prefix(rows).lexmax_pw_multi_aff().at(0);
    const isl::val step = rows.stride(static_cast<int>(level));

    const isl::pw_aff counter = coordinate(level + 1, level);
    const isl::pw_aff travelled = counter.sub(extend(first, level + 1));
    const isl::pw_aff zero = constant_on(level + 1, 0);
    isl::set visited = travelled.ge_set(zero).intersect(counter.le_set(extend(last, level + 1)));
    if (!step.is_one()) visited = visited.intersect(travelled.mod(step).eq_set(zero));
    nest.loops.push_back({index_value(first, outer), index_value(last, outer), to_int(step),
                          index_test(rows, visited.coalesce())});
    outer = rows;
  }
  return nest;
}

LoopNest at_sizes(const LoopNest& nest, const ParameterValues& values) {
  LoopNest bound{.guard = at_sizes(nest.guard, values)};
  for (const Loop& loop : nest.loops) {
    bound.loops.push_back(
        {at_sizes(loop.first, values), at_sizes(loop.last, values), loop.step, at_sizes(loop.guard, values)});
  }
  return bound;
}

NestWalker::NestWalker(LoopNest nest)
    : nest_(std::move(nest)),
      point_(nest_.loops.size()),
      last_(nest_.loops.size()),
      is_done_(evaluate(nest_.guard) == 0) {
  if (!is_done_) restart_from(0);
}

void NestWalker::restart_from(size_t level) {
  for (; level < point_.size(); ++level) {
    point_[level] = evaluate(nest_.loops[level].first, point_);
    last_[level] = evaluate(nest_.loops[level].last, point_);
  }
}

void NestWalker::advance() {
  for (size_t level = point_.size(); level-- > 0;) {
    if (point_[level] >= last_[level]) continue;
    const Loop& loop = nest_.loops[level];
    do {
      point_[level] += loop.step;
    } while (evaluate(loop.guard, point_) == 0);
    restart_from(level + 1);
    return;
  }
  is_done_ = true;
}

std::optional<int64_t> count_points(const isl::set& set) {
  if (!parameter_names(own(isl_set_drop_unused_params(set.copy()))).empty()) return std::nullopt;
  int64_t total = 0;
  for (const isl::basic_set& piece :
       basic_sets(own(isl_set_make_disjoint(with_known_divisions(set).release())))) {
    const LoopNest nest = loop_nest(piece, all_parameters());
    const std::optional<int64_t> inside = nest.guard == 0 ? 0 : PointCounter(nest).count();
    if (!inside || __builtin_add_overflow(total, *inside, &total)) return std::nullopt;
  }
  return total;
}

}  // namespace kpnc
