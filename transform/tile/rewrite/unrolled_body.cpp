#include "transform/tile/rewrite/unrolled_body.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/dependences/dependences.hpp"
#include "model/program/access.hpp"
#include "transform/tile/rewrite/merging.hpp"
#include "transform/tile/rewrite/reshape.hpp"

namespace kpnc::tile {
namespace {

using Point = std::vector<int64_t>;

// The values of the counters from `depth` on: all the points of their bounding box. Nothing if that is past
// the limits.
std::optional<std::vector<Point>> inner_points(const Statement& statement, size_t depth,
                                               const UnrollLimits& limits) {
  std::vector<Point> points(1);
  for (size_t counter = depth; counter < statement.counters.size(); ++counter) {
    const isl::val least = least_of(statement.domain, counter), most = greatest_of(statement.domain, counter);
    if (!least.is_int() || !most.is_int() || most.sub(least).ge(limits.longest_loop)) return std::nullopt;
    std::vector<Point> longer;
    for (const Point& point : points) {
      for (int64_t value = to_int(least); value <= to_int(most); ++value)
        longer.emplace_back(point).push_back(value);
    }
    points = longer;
    if (std::ssize(points) > limits.copies_of_one) return std::nullopt;
  }
  return points;
}

Statement copy_at(Statement statement, size_t depth, const Point& point) {
  isl::multi_aff counters =
      isl::multi_aff::zero(tuple_space(depth).add_unnamed_tuple(static_cast<unsigned>(depth + point.size())));
  for (size_t at = 0; at < depth + point.size(); ++at)
    counters = counters.set_at(static_cast<int>(at),
                               at < depth ? coordinate(depth, at) : constant_on(depth, point[at - depth]));
  change_counters(statement, counters);
  statement.counters.resize(depth);
  statement.position.resize(depth + 1);
  statement.implicit_rank -= std::min(statement.implicit_rank, point.size());
  return restricted(statement, statement.domain.coalesce());
}

// Drops writes to arrays that nothing reads any more, since their values now pass within one statement.
void drop_unread_writes(Program& program) {
  std::set<size_t> read;
  for (const Statement& statement : program.statements) {
    for (const Read& one : statement.reads) read.insert(one.array);
  }
  for (Statement& statement : program.statements) {
    const size_t count = statement.writes.size();
    for (size_t at = count; at-- > 0;) {
      const size_t array = statement.writes[at].array;
      if (read.contains(array) || program.kernel.arrays[array].is_output) continue;
      statement.writes.erase(statement.writes.begin() + static_cast<ptrdiff_t>(at));
      statement.values.erase(statement.values.begin() + static_cast<ptrdiff_t>(at));
    }
    if (statement.writes.size() < count) drop_unused_reads(statement);
  }
  std::erase_if(program.statements, [](const Statement& statement) {
    return statement.writes.empty() && statement.calls.empty();
  });
}

}  // namespace

std::optional<Statement> unrolled_body(Body body, size_t depth, const UnrollLimits& limits) {
  std::map<Point, std::pair<const Statement*, Point>> in_order;
  for (const Statement& statement : body) {
    const std::optional<std::vector<Point>> points = inner_points(statement, depth, limits);
    if (!points || !statement.calls.empty()) return std::nullopt;
    for (const Point& point : *points) {
      Point time = {statement.position[depth]};
      for (size_t at = 0; at < point.size(); ++at)
        time.insert(time.end(), {point[at], statement.position[depth + at + 1]});
      in_order.emplace(time, std::pair(&statement, point));
    }
    if (std::ssize(in_order) > limits.copies_in_all) return std::nullopt;
  }
  std::optional<Statement> all;
  for (const auto& [time, copy] : in_order) {
    const Statement next = copy_at(*copy.first, depth, copy.second);
    if (next.domain.is_empty()) continue;
    all = all ? merged(*all, next) : next;
    if (!all) return std::nullopt;
  }
  return all;
}

void unroll_bodies(Program& program,
                   const std::function<std::optional<Statement>(Body, size_t depth)>& unroll) {
  std::vector<Statement>& all = program.statements;
  bool has_unrolled = false;
  for (size_t depth = 1; depth < loop_depth(program); ++depth) {
    for (auto first = all.begin(); first != all.end();) {
      const auto last = std::find_if(
          first + 1, all.end(), [&](const Statement& other) { return common_loops(*first, other) < depth; });
      const Body body(first, last);
      const bool holds_loops =
          std::ranges::any_of(body, [&](const Statement& one) { return one.counters.size() > depth; });
      const std::optional<Statement> one = holds_loops ? unroll(body, depth) : std::nullopt;
      has_unrolled |= one.has_value();
      first = one ? all.insert(all.erase(first, last), *one) + 1 : last;
    }
  }
  if (has_unrolled) drop_unread_writes(program);
}

}  // namespace kpnc::tile
