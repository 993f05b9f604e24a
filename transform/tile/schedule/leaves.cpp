#include "transform/tile/schedule/leaves.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "transform/tile/schedule/bounds.hpp"
#include "transform/tile/schedule/statement_traits.hpp"

namespace kpnc::tile {
namespace {

constexpr int64_t kWidestVectorBytes = 64;
constexpr int64_t kRowsQuantum = 8;

void number_statements(Control& control, const Group& group) {
  if (control.kind == Control::Kind::Fire) control.computation = group.parts[control.computation].statement;
  for (Control& child : control.body) number_statements(child, group);
  for (Control& child : control.otherwise) number_statements(child, group);
}

Scan scan(Planning& planning, const Group& group, const std::vector<isl::multi_aff>& times) {
  std::vector<isl::map> firings;
  for (size_t at = 0; at < times.size(); ++at) {
    const Statement& statement = planning.statement(group.parts[at]);
    firings.push_back(times[at].as_map().intersect_domain(group.parts[at].firings()));
    if (group.is_shared || statement.counters.empty()) continue;
    if (!group.parts[at].free_counters().empty()) {
      for (const Access& write : statement.writes) planning.serial_arrays.insert(write.array);
    }
    if (has_call(statement) && cost_of(planning.program.kernel, statement) >= kHeavyCost)
      planning.leaves_heavy_calls_unshared = true;
  }
  if (planning.options.only_explains) return {};
  // For a context of several pieces, isl would write the loops once for each.
  Scan made{scan_in_order(firings, simple_hull(planning.program.kernel.context))};
  number_statements(made.control, group);
  return made;
}

std::optional<int> repeatable_bytes(const Statement& statement) {
  const bool updates = std::ranges::any_of(statement.reads, [&](const Read& read) {
    return std::ranges::count(statement.writes, read.array, &Access::array) > 0;
  });
  return updates || has_call(statement) ? std::nullopt : std::optional(narrowest_bytes(statement));
}

TileNodes as_loops(Planning& planning, const Group& alone, const Order& order) {
  const Part& part = alone.parts[0];
  std::vector<size_t> nesting = order.outer;
  if (order.inner) nesting.push_back(*order.inner);
  Scan made = scan(planning, alone, {pick(part.fixed.size(), nesting)});
  if (order.kind != Order::Kind::Lanes) return {made};
  made.independent = nesting.size() - 1;
  made.repeatable_bytes = repeatable_bytes(planning.statement(part));
  return {made};
}

// The corner of the box at which the inequality is hardest to meet, or with a sign of -1 easiest.
std::vector<IndexExpr> corner(const Inequality& inequality, const std::vector<Span>& box, int64_t sign) {
  std::vector<IndexExpr> point;
  for (size_t at = 0; at < box.size(); ++at)
    point.push_back(inequality.weights[at] * sign > 0 ? box[at].first : box[at].last);
  return point;
}

bool is_slanted(const Inequality& inequality) {
  return std::ranges::count_if(inequality.weights, [](int64_t weight) { return weight != 0; }) > 1;
}

// A block can only run a whole box. Where the firings have a slanted edge, as a triangle does, boxes are
// halved until they lie on one side of it. The smallest that still cross it run as plain loops.
TileNodes around_slanted_edges(Planning& planning, const Group& alone, const Order& order, Block block,
                               const std::vector<Inequality>& slanted) {
  const Part& part = alone.parts[0];
  Halving halving;
  Group inside = alone;
  const std::vector<size_t> free = part.free_counters();
  for (const size_t counter : free) {
    const Direction direction = direction_of_counter(part, counter);
    const Cut cut =
        planning.new_cut(planning.counter_name(part, counter), block.box[counter],
                         std::min(kWidestVectorBytes, quantum_for(planning, part, order, counter)));
    inside = within(inside, direction, cut);
    block.box[counter] = {IndexExpr::parameter(cut.low), IndexExpr::parameter(cut.high)};
    halving.cuts.push_back(cut);
  }
  std::vector<IndexExpr> is_touched, is_cleared;
  for (const Inequality& edge : slanted) {
    is_touched.push_back(edge.holds(corner(edge, block.box, -1)));
    is_cleared.push_back(edge.holds(corner(edge, block.box, 1)));
  }
  for (size_t number = 0; number < slanted.size(); ++number) {
    const IndexExpr is_crossed = IndexExpr::make(IndexExpr::Kind::Eq, {is_cleared[number], 0});
    Hazard& hazard = halving.hazards.emplace_back(Hazard{all_of({all_of(is_touched), is_crossed})});
    for (size_t at = 0; at < free.size(); ++at) {
      // Only the outermost of several reduction loops may be cut.
      const auto place = std::ranges::find(order.reduction, free[at]);
      if (slanted[number].weights[free[at]] != 0 &&
          (place == order.reduction.end() || place == order.reduction.begin()))
        hazard.cuts.push_back(at);
    }
  }
  block.guard = all_of({block.guard, all_of(is_cleared)});
  halving.fast = {block};
  halving.safe = in_original_order(planning, inside);
  return {halving};
}

// The counters in order.outer must all be fixed by now.
TileNodes as_block(Planning& planning, const Group& alone, const Order& order) {
  const Part& part = alone.parts[0];
  // Drop the constraints on fixed counters. The box gives each of them its one value below.
  isl::set firings = part.firings();
  for (unsigned at = 0; at < part.fixed.size(); ++at) {
    if (part.fixed[at]) firings = own(isl_set_eliminate(firings.release(), isl_dim_set, at, 1));
  }
  const std::vector<std::vector<Inequality>> pieces = relaxed_pieces(firings);
  if (pieces.empty()) return {};
  Block block{.kind = order.kind == Order::Kind::Stripe ? Block::Kind::Stripe : Block::Kind::RegisterTile,
              .statement = part.statement,
              .inner = *order.inner,
              .rows = order.rows,
              .reduction = order.reduction,
              .height = std::min(kRowsQuantum, planning.at_most_tile(kRowsQuantum)),
              .offset = order.offset,
              .reads = order.reads,
              .writes = order.writes};
  std::vector<Inequality> slanted;
  std::vector<IndexExpr> conditions;
  for (const Inequality& inequality : pieces[0]) {
    if (is_slanted(inequality)) slanted.push_back(inequality);
    if (inequality.weights == std::vector<int64_t>(part.fixed.size()))
      conditions.push_back(inequality.holds());
  }
  block.guard = all_of(conditions);
  for (size_t at = 0; at < part.fixed.size(); ++at) {
    if (part.fixed[at]) {
      block.box.push_back({*part.fixed[at], *part.fixed[at]});
    } else if (slanted.empty()) {
      block.box.push_back(span_from(pieces[0], at));
    } else {
      // Bound the box by the set's projection too, since the inequalities that are not slanted may leave it
      // open.
      std::vector<Inequality> bounds = pieces[0];
      for (const auto& piece : relaxed_pieces(firings.apply(coordinate(part.fixed.size(), at).as_map()))) {
        for (Inequality bound : piece) {
          const int64_t weight = bound.weights[0];
          bound.weights.assign(part.fixed.size(), 0);
          bound.weights[at] = weight;
          bounds.push_back(bound);
        }
      }
      block.box.push_back(span_from(bounds, at));
    }
  }
  if (slanted.empty()) return {block};
  return order.offset == 0 ? around_slanted_edges(planning, alone, order, block, slanted)
                           : in_original_order(planning, alone);
}

TileNodes in_outer_loops(Planning& planning, const Group& alone, const Order& order, size_t level) {
  if (level == order.outer.size()) return as_block(planning, alone, order);
  const Part& part = alone.parts[0];
  const Direction direction = direction_of_counter(part, order.outer[level]);
  Steps steps{planning.new_variable(planning.counter_name(part, order.outer[level])),
              span_of(alone, direction)};
  steps.body = in_outer_loops(planning, at_value(alone, direction, steps.variable), order, level + 1);
  return {steps};
}

std::string description(const Planning& planning, const Part& part, const Order& order) {
  const std::string inner = planning.counter_name(part, order.inner);
  const std::string rows = planning.counter_name(part, order.rows);
  if (order.kind == Order::Kind::Lanes) return fmt::format("vectors along {}", inner);
  if (order.kind == Order::Kind::Stripe) {
    return fmt::format(
        "a recurrence along {} rules out vectors, so several iterations of {} are interleaved{}", inner, rows,
        order.offset == 0 ? "" : fmt::format(", at an offset of {}", order.offset));
  }
  if (order.reduction.empty())
    return fmt::format("vectors along {}, converted to a wider type as they are read", inner);
  std::string text = fmt::format("accumulators for {}vectors along {} stay in registers throughout",
                                 order.rows ? "several " + rows + " and " : "", inner);
  for (const size_t counter : order.reduction) text += " " + planning.counter_name(part, counter);
  for (size_t at = 0; at < order.reads.size(); ++at) {
    if (order.reads[at].holding == Holding::Packed)
      text += fmt::format("; {} is read from a contiguous copy",
                          planning.program.kernel.arrays[planning.statement(part).reads[at].array].name);
  }
  return text;
}

}  // namespace

TileNodes in_original_order(Planning& planning, const Group& group) {
  size_t depth = 0;
  for (const Part& part : group.parts) depth = std::max(depth, part.fixed.size());
  std::vector<isl::multi_aff> times;
  for (const Part& part : group.parts)
    times.push_back(original_time(planning.statement(part).position, depth));
  return {scan(planning, group, times)};
}

TileNodes in_order(Planning& planning, const Group& alone, const Order& order) {
  if (order.kind != Order::Kind::Plain)
    planning.explain(alone.parts[0], description(planning, alone.parts[0], order));
  return order.is_block() ? in_outer_loops(planning, alone, order, 0) : as_loops(planning, alone, order);
}

int64_t quantum_for(const Planning& planning, const Part& part, const Order& order,
                    std::optional<size_t> counter) {
  const Statement& statement = planning.statement(part);
  if (counter != order.inner || order.kind == Order::Kind::Stripe || statement.values.empty() ||
      statement.values[0]->type.kind == Kind::Opaque)
    return kRowsQuantum;
  return kWidestVectorBytes / statement.values[0]->type.bytes();
}

}  // namespace kpnc::tile
