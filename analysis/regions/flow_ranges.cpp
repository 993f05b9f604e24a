#include "analysis/regions/flow_ranges.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "analysis/regions/effects.hpp"
#include "analysis/regions/path_ranges.hpp"
#include "analysis/regions/range_tests.hpp"

namespace kpnc {
namespace {

using Bound = ValueRange::Bound;
using Ranges = std::vector<ValueRange>;
using Caps = std::map<size_t, ValueRange>;

// A loop of at most kMostExactRounds trips is followed trip by trip. In a longer one, a bound that still
// moves after kRoundsBeforeJumps is widened to the next constant that the code compares with, and after
// kMostJumps of those to the limit of its type.
constexpr int kMostExactRounds = 130;
constexpr int kRoundsBeforeJumps = 3;
constexpr int kMostJumps = 24;
constexpr int64_t kMostWork = 60'000;
constexpr int kMostPasses = 4;

// For a store `s = s + x` or `s = s - x`: which operand x is.
std::optional<size_t> added_operand(const Store& store) {
  const Expr& sum = *store.value;
  const bool adds = sum.op == Op::Add || sum.op == Op::AddSat;
  if (!adds && sum.op != Op::Sub && sum.op != Op::SubSat) return std::nullopt;
  for (size_t side = 0; side < (adds ? 2 : 1); ++side) {
    const Expr& old = *sum.operands[side];
    if ((old.op == Op::Variable || old.op == Op::Load) && old.slot == store.memory) return 1 - side;
  }
  return std::nullopt;
}

class RangeWalk {
 public:
  RangeWalk(const RegionTree& tree, const Caps& caps)
      : tree_(tree), caps_(caps), set_values_(tree.memories.size()) {
    for_each_region(tree.body, [&](const Region& region) {
      for (const ExprPtr& node : in_evaluation_order(roots_of(region))) {
        for (size_t side = 0; is_comparison(node->op) && side < 2; ++side) {
          const ValueRange limit = ValueRange::of(node->operands[side]->type, node->operands[side]->value);
          if (node->operands[side]->op == Op::Constant && limit.places == 0)
            thresholds_.insert({limit.low - 1, limit.low, limit.low + 1});
        }
      }
    });
  }

  FlowRanges run() {
    Ranges start;
    for (const Memory& memory : tree_.memories) {
      const bool is_open = comes_from_caller(tree_, memory);
      ValueRange& range = start.emplace_back(is_open ? ValueRange::of(memory.type) : ValueRange());
      if (memory.is_scalar() && !memory.initial.empty())
        range = ValueRange::of(memory.type, memory.initial[0]);
      for (const Value& element : memory.initial) range = hull(range, ValueRange::of(memory.type, element));
    }
    for (const Memory& memory : tree_.memories) {
      for (size_t at = 0; memory.is_resizable && at < memory.extents.size(); ++at)
        start[memory.extents[at]->slot] = {0, INT64_MAX};
    }
    found_.memories = set_values_ = start;
    settle(start, INFINITY, [&](PathRanges& state) {
      walk(tree_.body, state);
      for (size_t at = 0; state && at < start.size(); ++at) {
        if (tree_.memories[at].lifetime != Memory::Lifetime::Persistent) (*state)[at] = start[at];
      }
    });
    return found_;
  }

  // Bounds on the accumulators: in one call, a sum moves no further than all its terms together.
  Caps bounds_of_sums() const {
    Ranges growth(tree_.memories.size());
    MemorySet sums;
    add_growth(tree_.body, 1, growth, sums);
    Caps caps;
    for (const size_t number : sums) {
      const Memory& memory = tree_.memories[number];
      const ValueRange cap{set_values_[number].low + growth[number].low,
                           set_values_[number].high + growth[number].high,
                           std::max(set_values_[number].places, growth[number].places)};
      const bool is_exact = memory.type.is_float() ? std::ldexp(cap.magnitude(), cap.places) <
                                                         (memory.type == Kind::F32 ? 0x1p24L : 0x1p53L)
                                                   : cap.fits(memory.type);
      if (is_exact && memory.lifetime == Memory::Lifetime::Call) caps[number] = cap;
    }
    return caps;
  }

 private:
  void add_growth(const Regions& regions, Bound runs, Ranges& growth, MemorySet& sums) const {
    for (const Region& region : regions) {
      for (const Store& store : region.stores) {
        const auto term = terms_.find(&store);
        if (term == terms_.end()) continue;
        sums.insert(store.memory);
        ValueRange& total = growth[store.memory];
        if (term->second.low < 0) total.low += runs * term->second.low;
        if (term->second.high > 0) total.high += runs * term->second.high;
        total.places = std::max(total.places, term->second.places);
      }
      const Bound trips = region.kind == Region::Kind::For      ? std::max(found_.most_trips(region), 1.0L)
                          : region.kind == Region::Kind::Repeat ? INFINITY
                                                                : 1;
      add_growth(region.body, runs * trips, growth, sums);
      add_growth(region.otherwise, runs, growth, sums);
    }
  }

  ValueRange capped(size_t memory, ValueRange range) const {
    const auto cap = caps_.find(memory);
    if (cap == caps_.end()) return range;
    range.low = std::clamp(range.low, cap->second.low, cap->second.high);
    range.high = std::clamp(range.high, cap->second.low, cap->second.high);
    range.places = std::min(range.places, cap->second.places);
    return range;
  }

  void widen(const Ranges& before, Ranges& after, bool has_thresholds) const {
    for (size_t at = 0; at < after.size(); ++at) {
      if (after[at] == before[at]) continue;
      const ValueRange widest = ValueRange::of(tree_.memories[at].type);
      ValueRange& range = after[at];
      const auto above = thresholds_.lower_bound(range.high), below = thresholds_.upper_bound(range.low);
      if (range.high > before[at].high)
        range.high =
            has_thresholds && above != thresholds_.end() ? std::min(*above, widest.high) : widest.high;
      if (range.low < before[at].low)
        range.low = has_thresholds && below != thresholds_.begin() ? std::max(*std::prev(below), widest.low)
                                                                   : widest.low;
      if (range.places > before[at].places) range.places = widest.places;
      range = capped(at, range);
    }
  }

  // The hull of the states after 0 to `rounds` rounds.
  Ranges settle(Ranges state, Bound rounds, const std::function<void(PathRanges&)>& round) {
    for (int done = 0; done < rounds; ++done) {
      PathRanges next = state;
      round(next);
      join(next, state);
      if (*next == state) break;
      const bool has_time = work_ < kMostWork;
      if (!has_time || (rounds > kMostExactRounds && done >= kRoundsBeforeJumps))
        widen(state, *next, done < kRoundsBeforeJumps + (has_time ? kMostJumps : 0));
      state = *std::move(next);
    }
    return state;
  }

  void write(size_t memory, const ValueRange& range, Ranges& state) {
    state[memory] = tree_.memories[memory].is_scalar() ? range : hull(state[memory], range);
    found_.memories[memory] = hull(found_.memories[memory], range);
  }

  void assign(const Region& region, GraphRanges& graph, Ranges& state) {
    Ranges values;
    for (const Store& store : region.stores) {
      values.push_back(capped(store.memory, graph.of(store.value)));
      if (const std::optional<size_t> side = added_operand(store)) {
        ValueRange term = graph.of(store.value->operands[*side]);
        if (store.value->op == Op::Sub || store.value->op == Op::SubSat)
          term = {-term.high, -term.low, term.places};
        terms_[&store] = hull(terms_[&store], term);
      } else {
        set_values_[store.memory] = hull(set_values_[store.memory], values.back());
      }
    }
    for (size_t at = 0; at < values.size(); ++at) write(region.stores[at].memory, values[at], state);
  }

  void branch(const Region& region, GraphRanges& graph, PathRanges& state) {
    graph.of(region.values[0]);
    PathRanges other = state;
    if (!assume_outcome(region.values[0], false, graph, *other)) other.reset();
    if (!assume_outcome(region.values[0], true, graph, *state)) state.reset();
    FlowRanges::Outcomes& seen = found_.outcomes[&region];
    seen = {seen.may_hold || state, seen.may_fail || other};
    walk(region.body, state);
    walk(region.otherwise, other);
    join(state, other);
  }

  Ranges note_values(const Region& region, GraphRanges& graph) {
    Ranges values;
    for (const ExprPtr& value : region.values) values.push_back(graph.of(value));
    Ranges& all = found_.values.try_emplace(&region, values).first->second;
    for (size_t at = 0; at < all.size(); ++at) all[at] = hull(all[at], values[at]);
    return values;
  }

  void count(const Region& loop, const Ranges& bounds, PathRanges& state) {
    const bool rises = loop.step > 0;
    ValueRange counter =
        rises ? ValueRange{bounds[0].low, bounds[1].high} : ValueRange{bounds[1].low, bounds[0].high};
    if (counter.low > counter.high) return;
    const Bound steps = std::floor((counter.high - counter.low) / std::abs(loop.step));
    if (bounds[0].low == bounds[0].high)
      (rises ? counter.high : counter.low) = bounds[0].low + steps * loop.step;
    PathRanges after =
        (rises ? bounds[0].high > bounds[1].low : bounds[0].low < bounds[1].high) ? state : std::nullopt;
    write(loop.memory, counter, *state);
    settle(*state, steps + 1, [&](PathRanges& inside) {
      (*inside)[loop.memory] = counter;
      walk(loop.body, inside);
      join(after, inside);
    });
    state = std::move(after);
  }

  void walk(const Region& region, PathRanges& state) {
    work_ += 1 + std::ssize(region.stores) + std::ssize(*state) / 100;
    GraphRanges graph([&](const Expr& leaf) {
      if (leaf.op == Op::Result) return ValueRange::of(leaf.type);
      return leaf.op == Op::Load ? hull((*state)[leaf.slot], {}) : (*state)[leaf.slot];
    });
    switch (region.kind) {
      case Region::Kind::Assign: return assign(region, graph, *state);
      case Region::Kind::Discard:
        note_values(region, graph);
        if (!tree_.memories[region.memory].is_scalar()) (*state)[region.memory] = {};
        return;
      case Region::Kind::Reserve: return void(note_values(region, graph));
      case Region::Kind::If: return branch(region, graph, state);
      case Region::Kind::Leave: join(left_[*region.label], state); [[fallthrough]];
      case Region::Kind::Fail: return state.reset();
      case Region::Kind::For: count(region, note_values(region, graph), state); break;
      case Region::Kind::Repeat:
        settle(*state, INFINITY, [&](PathRanges& inside) { walk(region.body, inside); });
        state.reset();
        break;
      case Region::Kind::Call:
        for (const size_t array : region.arrays)
          write(array, ValueRange::of(tree_.memories[array].type), *state);
        return;
      default: walk(region.body, state);
    }
    if (region.label) join(state, std::exchange(left_[*region.label], std::nullopt));
  }

  void walk(const Regions& regions, PathRanges& state) {
    for (size_t at = 0; state && at < regions.size(); ++at) walk(regions[at], state);
  }

  const RegionTree& tree_;
  const Caps& caps_;
  std::set<Bound> thresholds_ = {0};
  FlowRanges found_;
  std::map<size_t, PathRanges> left_;  // By label: the paths that have jumped to its end.
  std::map<const Store*, ValueRange> terms_;
  Ranges set_values_;  // By memory: the values that it gets other than by accumulating.
  int64_t work_ = 0;
};

}  // namespace

Bound FlowRanges::most_trips(const Region& loop) const {
  const auto found = values.find(&loop);
  if (found == values.end()) return 0;
  const std::vector<ValueRange>& bounds = found->second;
  const Bound span = loop.step > 0 ? bounds[1].high - bounds[0].low : bounds[0].high - bounds[1].low;
  return std::max(std::floor(span / std::abs(loop.step)) + 1, 0.0L);
}

FlowRanges flow_ranges(const RegionTree& tree) {
  Caps caps;
  for (int pass = 1;; ++pass) {
    RangeWalk walk(tree, caps);
    FlowRanges found = walk.run();
    bool is_tighter = false;
    for (const auto& [memory, cap] : walk.bounds_of_sums()) {
      if (found.memories[memory].lies_in(cap)) continue;
      is_tighter = true;
      caps[memory] = cap;
    }
    if (!is_tighter || pass == kMostPasses) return found;
  }
}

}  // namespace kpnc
