#include "transform/tile/schedule/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "transform/tile/schedule/bounds.hpp"
#include "transform/tile/schedule/fusion.hpp"
#include "transform/tile/schedule/hazards.hpp"
#include "transform/tile/schedule/leaves.hpp"
#include "transform/tile/schedule/slices.hpp"
#include "transform/tile/schedule/sliding.hpp"
#include "transform/tile/schedule/statement_traits.hpp"
#include "transform/tile/schedule/tile_shape.hpp"

namespace kpnc::tile {
namespace {

constexpr int64_t kSlicesInStrip = 1024;
constexpr int64_t kShortestLoop = 24;

void append(TileNodes& nodes, const TileNodes& more) { nodes.insert(nodes.end(), more.begin(), more.end()); }

class Scheduler {
 public:
  Scheduler(Planning& planning, Effort effort)
      : planning_(planning), program_(planning.program), effort_(effort) {}

  // Runs the program's chains of stencils in sliding strips, and schedules the rest as usual.
  TileNodes schedule_all(const Group& group) {
    if (effort_ != Effort::Full || group.local_arrays.empty()) return distribute(group);
    TileNodes nodes;
    Members others;
    const auto run_others = [&] {
      std::ranges::sort(others);
      if (!others.empty()) append(nodes, distribute(subgroup(program_, group, std::exchange(others, {}))));
    };
    for (const Chain& chain : chains_of(planning_, group)) {
      if (chain.stages.empty()) {
        others.insert(others.end(), chain.members.begin(), chain.members.end());
        continue;
      }
      run_others();
      Strips strips =
          in_sliding_strips(planning_, group, chain, [&](const Group& stage) { return distribute(stage); });
      strips.work = work_of(subgroup(program_, group, chain.members), 0);
      nodes.emplace_back(std::move(strips));
    }
    run_others();
    return nodes;
  }

 private:
  TileNodes distribute(const Group& group) {
    if (group.depth() == 0) return in_original_order(planning_, group);
    TileNodes nodes;
    for (const Cluster& cluster : clusters_of(planning_, group)) {
      const Group some = subgroup(program_, group, cluster.members);
      append(nodes, cluster.common_directions.empty() ? schedule_cycle(some)
                                                      : schedule_fused(some, cluster.common_directions));
    }
    return nodes;
  }

  using Body = std::function<TileNodes(const Group&)>;

  Order order_of(const Group& group, size_t part, const std::vector<Dependence>& dependences) const {
    return choose_order(program_, group.parts[part], own_dependences(dependences, part),
                        planning_.least_width());
  }

  // Strips and threads.

  std::vector<std::vector<IndexExpr>> work_of(const Group& group, size_t least_depth) const {
    std::vector<std::vector<IndexExpr>> work;
    for (const Part& part : group.parts) {
      const Statement& statement = planning_.statement(part);
      if (part.depth() < least_depth && !has_call(statement)) continue;
      std::vector<IndexExpr>& product = work.emplace_back(1, cost_of(program_.kernel, statement) + 1);
      for (const size_t counter : part.free_counters())
        product.push_back(extent_of(span_of({{part}}, direction_of_counter(part, counter))));
    }
    return work;
  }

  TileNodes in_strips(const Group& group, std::span<const Side> sides, Sharing sharing, const Body& body) {
    if (sides.empty()) return body(group);
    const auto& [direction, length, quantum, least_length] = sides[0];
    const size_t leader = planning_.leader_of(group);
    const Part& part = group.parts[leader];
    Strips strips{planning_.new_cut(planning_.counter_name(part, direction.counters[leader]),
                                    span_of(group, direction), std::min(quantum, length)),
                  length, sharing};
    strips.least_size = least_length;
    Group inside = within(group, direction, strips.cut);
    if (sharing == Sharing::Independent || sharing == Sharing::Processes) {
      strips.work = work_of(group, group.depth());
      planning_.uses_threads = true;
      inside.is_shared = true;
    }
    if (sharing == Sharing::Processes) {
      const Span across = span_of({{part}}, direction_of_counter(part, *sides[1].direction.counters[leader]));
      strips.tiles_in_row =
          IndexExpr::make(IndexExpr::Kind::FloorDiv, {extent_of(across), sides[1].least_length});
    }
    if (length == 1 && !direction.counters[leader]) {
      // A strip of one residue, such as (i + j) mod 3. Given an equality, isl steps through it by strides.
      // Given two limits, it would test every point.
      for (size_t at = 0; at < inside.parts.size(); ++at) {
        Part& member = inside.parts[at];
        member.limits.pop_back();
        const isl::pw_aff value = extend(parameter_aff(strips.cut.low), member.fixed.size());
        member.domain = member.domain.intersect(value.eq_set(direction.functions[at]));
      }
    }
    planning_.shrink_local_arrays(inside, direction, strips.cut.low, length, sharing);
    strips.body = in_strips(inside, sides.subspan(1),
                            sharing == Sharing::Processes ? Sharing::Tokens : Sharing::Alone, body);
    return {strips};
  }

  TileNodes in_tiles(const Group& group, const Band& band, const Order& order, const Body& body) {
    const size_t leader = planning_.leader_of(group);
    const Part& part = group.parts[leader];
    const std::vector<Side> sides = tile_shape(planning_, group, band, leader, order);
    if (group.is_shared) return in_strips(group, sides, Sharing::Alone, body);

    std::string shape;
    for (const Side& side : sides) {
      shape += fmt::format("{}{} {}{}", shape.empty() ? "" : " by ", side.length,
                           planning_.counter_name(part, side.direction.counters[leader]),
                           side.direction.skew != 0 ? " (skewed)" : "");
    }
    const std::string first = planning_.counter_name(part, sides[0].direction.counters[leader]);
    const bool is_parallel = sides[0].direction.is_parallel;
    planning_.explain(
        part,
        fmt::format(
            "tiles of {}{}; {}", shape,
            group.parts.size() > 1 ? fmt::format(" over {} statements", group.parts.size()) : "",
            is_parallel
                ? fmt::format("threads take independent strips of {}", first)
                : fmt::format("no loop is parallel, so threads take strips of {} as a wavefront", first)));
    return in_strips(group, sides, is_parallel ? Sharing::Independent : Sharing::Processes, body);
  }

  TileNodes schedule_fused(const Group& group, const Band& directions) {
    return in_tiles(group, directions, order_of(group, planning_.leader_of(group), group.dependences),
                    [&](const Group& tile) {
                      return effort_ == Effort::Full ? distribute(tile) : in_original_order(planning_, tile);
                    });
  }

  std::optional<TileNodes> in_slices(const Group& group, const Band& band) {
    const std::optional<Slicing> slicing = find_slicing(group);
    if (!slicing) return std::nullopt;
    const Part& part = group.parts[planning_.leader_of(group)];
    const Statement& statement = planning_.statement(part);
    std::string sum;
    bool share_cache_lines = false;
    for (size_t at = 0; at < slicing->weights.size(); ++at) {
      const int64_t weight = slicing->weights[at];
      if (weight == 0) continue;
      sum += fmt::format("{}{}{}",
                         weight < 0    ? " - "
                         : sum.empty() ? ""
                                       : " + ",
                         std::abs(weight) == 1 ? "" : fmt::format("{}*", std::abs(weight)),
                         planning_.counter_name(part, at));
      for (const Access& write : statement.writes)
        share_cache_lines =
            share_cache_lines || strides_of(program_.kernel, statement, write)[at] != Stride::Far;
    }
    if (slicing->modulus != 0) {
      sum = fmt::format("({}) mod {}", sum, slicing->modulus);
      const bool is_light = cost_of(program_.kernel, statement) < kHeavyCost;
      if (!planning_.options.always_uses_threads && (band.size() > 1 || (share_cache_lines && is_light))) {
        planning_.explain(
            part,
            fmt::format(
                "iterations that differ in {} are independent, but threads do not divide them that way: {}",
                sum, share_cache_lines ? "they share cache lines" : "tiles keep more threads busy"));
        return std::nullopt;
      }
    }
    planning_.explain(
        part, fmt::format("iterations that differ in {} are independent, and threads share them", sum));
    const Side side{slicing->direction, slicing->modulus != 0 ? 1 : planning_.at_most_tile(kSlicesInStrip),
                    1};
    return in_strips(group, {&side, 1}, Sharing::Independent, [&](const Group& slice) {
      return slice.parts.size() == 1 ? in_order(planning_, slice, order_of(slice, 0, slice.dependences))
                                     : in_original_order(planning_, slice);
    });
  }

  // Scheduling one cycle of dependences.

  // The condition that, at one value of the direction, every loop is too short to repay the calls that lead
  // to it.
  IndexExpr has_tiny_steps(const Group& group, const Direction& direction) const {
    std::vector<IndexExpr> conditions;
    for (size_t at = 0; at < group.parts.size(); ++at) {
      const Part& part = group.parts[at];
      for (const size_t counter : part.free_counters()) {
        if (counter == direction.counters[at]) continue;
        const IndexExpr extent = extent_of(span_of({{part}}, direction_of_counter(part, counter)));
        conditions.push_back(IndexExpr::make(IndexExpr::Kind::Lt, {extent, kShortestLoop}));
      }
      if (cost_of(program_.kernel, planning_.statement(part)) >= kHeavyCost) return 0;
    }
    return all_of(conditions);
  }

  TileNodes in_steps_if_worthwhile(const Group& group, const Direction& direction) {
    const IndexExpr is_tiny = planning_.options.always_uses_threads ? 0 : has_tiny_steps(group, direction);
    if (is_tiny == 1 || group.depth() == 1) return in_original_order(planning_, group);
    const size_t shrinkings = planning_.shrinkings;
    TileNodes stepped = step_by_step(group, direction);
    // An array that has shrunk for these steps is too small for the original order, so there can be no
    // fallback.
    if (is_tiny == 0 || planning_.shrinkings != shrinkings) return stepped;
    return {Branch{is_tiny, in_original_order(planning_, group), stepped}};
  }

  TileNodes step_by_step(const Group& group, const Direction& direction) {
    if (group.depth() == 1) return in_original_order(planning_, group);
    const size_t leader = planning_.leader_of(group);
    Steps steps{
        planning_.new_variable(planning_.counter_name(group.parts[leader], direction.counters[leader])),
        span_of(group, direction)};
    Group inside = at_value(group, direction, steps.variable);
    planning_.shrink_local_arrays(inside, direction, steps.variable, 1, Sharing::Alone);
    steps.body = distribute(inside);
    return {steps};
  }

  void explain_serial(const Group& group, const std::string& what) {
    std::set<std::string> names;
    for (const Dependence& dependence : group.dependences) {
      if (dependence.is_flow)
        names.insert(dependence.array ? program_.kernel.arrays[*dependence.array].name
                                      : "a function's state");
    }
    std::string text;
    for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
    planning_.explain(group.parts[planning_.leader_of(group)],
                      fmt::format("{} in order, because of a recurrence through {}", what,
                                  text.empty() ? "reused memory" : text));
  }

  TileNodes without_tiles(const Group& group, const Band& band) {
    const size_t leader = planning_.leader_of(group);
    if (!group.is_shared) {
      explain_serial(group,
                     band.empty()
                         ? "the loops run"
                         : planning_.counter_name(group.parts[leader], band[0].counters[leader]) + " runs");
    }
    if (group.parts.size() == 1 && (group.is_shared || band.empty()))
      return in_order(planning_, group, order_of(group, 0, group.dependences));
    return band.empty() ? in_original_order(planning_, group) : in_steps_if_worthwhile(group, band[0]);
  }

  TileNodes schedule_cycle(const Group& group) {
    if (group.depth() == 0) return in_original_order(planning_, group);
    if (effort_ == Effort::ParallelLoops) {
      const Band directions = find_common_parallel_directions(group);
      return directions.empty() ? in_original_order(planning_, group) : schedule_fused(group, directions);
    }
    if (const std::optional<Group> split = split_at_pivot(group)) return distribute(*split);
    const Band band = find_band(group);
    const bool has_parallel_direction = !band.empty() && band[0].is_parallel;
    if (!has_parallel_direction && !group.is_shared) {
      if (std::optional<TileNodes> sliced = in_slices(group, band)) return *sliced;
    }
    if (!has_parallel_direction &&
        (band.size() < 2 || (!group.is_shared && wide_directions(planning_, group, band) < 2)))
      return without_tiles(group, band);

    const size_t leader = planning_.leader_of(group);
    const std::vector<Dependence> ubiquitous = ubiquitous_dependences(group, band);
    const auto serial = std::ranges::find(band, false, &Direction::is_parallel);
    if (ordered_components(group.parts.size(), ubiquitous).size() < group.parts.size()) {
      if (serial == band.end()) {
        return in_tiles(group, band, {},
                        [&](const Group& tile) { return in_original_order(planning_, tile); });
      }
      const Group step = at_value(group, *serial, planning_.new_variable("any"));
      return in_tiles(group, band, order_of(step, leader, step.dependences),
                      [&](const Group& tile) { return step_by_step(tile, *serial); });
    }
    const Order order = order_of(group, leader, ubiquitous);
    if (group.parts.size() == 1 && order.kind == Order::Kind::Stripe && serial != band.end() &&
        serial->counters[0] == order.rows && band.back().skew != 0) {
      // Skewed tiles are not boxes, and a stripe needs one. So use stripes without tiles.
      return in_order(planning_, group, order_of(group, 0, group.dependences));
    }
    return in_tiles(group, band, order,
                    [&](const Group& tile) { return one_part_at_a_time(tile, band, ubiquitous); });
  }

  // Runs a tile part after part, each in the best order that the `ubiquitous` dependences allow. Those must
  // have no cycle between parts. A tile that holds one of the other dependences is halved.
  TileNodes one_part_at_a_time(Group tile, const Band& band, const std::vector<Dependence>& ubiquitous) {
    std::vector<size_t> sequence, place(tile.parts.size());
    for (const Members& alone : ordered_components(tile.parts.size(), ubiquitous)) {
      place[alone[0]] = sequence.size();
      sequence.push_back(alone[0]);
    }
    std::vector<Order> orders;
    for (size_t at = 0; at < tile.parts.size(); ++at) orders.push_back(order_of(tile, at, ubiquitous));
    std::vector<Dependence> wrong;
    for (Dependence dependence : tile.dependences) {
      const size_t source = dependence.source;
      if (source == dependence.target)
        dependence.pairs = violations(planning_.statement(tile.parts[source]), orders[source], dependence);
      if (place[source] >= place[dependence.target] && !dependence.pairs.is_empty())
        wrong.push_back(dependence);
    }
    const auto in_sequence = [&](const Group& box) {
      TileNodes nodes;
      for (const size_t at : sequence)
        append(nodes, in_order(planning_, subgroup(program_, box, {at}), orders[at]));
      return nodes;
    };
    if (wrong.empty()) return in_sequence(tile);

    const size_t leader = planning_.leader_of(tile);
    const auto serial = std::ranges::find(band, false, &Direction::is_parallel);
    if (serial != band.end() && std::ranges::count(orders[leader].outer, serial->counters[leader]) > 0)
      return step_by_step(tile, *serial);
    Halving halving;
    Group box = tile;
    for (const Direction& direction : band) {
      const std::optional<size_t> counter = direction.counters[leader];
      halving.cuts.push_back(
          planning_.new_cut(planning_.counter_name(tile.parts[leader], counter), span_of(tile, direction),
                            quantum_for(planning_, tile.parts[leader], orders[leader], counter)));
      box = within(box, direction, halving.cuts.back());
    }
    planning_.explain(
        tile.parts[leader],
        "tiles that read their own results are split, so that most parts can use the faster loop order");
    halving.hazards = hazards_of(box, halving.cuts, wrong, program_.kernel.context);
    halving.fast = in_sequence(box);
    halving.safe = in_original_order(planning_, box);
    return {halving};
  }

  Planning& planning_;
  const Program& program_;
  Effort effort_;
};

}  // namespace

TileNodes schedule(Planning& planning, const Group& group, Effort effort) {
  return Scheduler(planning, effort).schedule_all(group);
}

}  // namespace kpnc::tile
