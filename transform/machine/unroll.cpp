#include "transform/machine/unroll.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/regions/flow_ranges.hpp"
#include "transform/machine/definitions.hpp"
#include "transform/machine/partial_run.hpp"
#include "transform/machine/simplify.hpp"

namespace kpnc::machine_plan {
namespace {

constexpr int64_t kMostCopies = 4096;
constexpr int64_t kMostRegions = 60'000;
constexpr int64_t kMostStages = 32;
constexpr int64_t kLongestMove = 1024;
constexpr int kMostRounds = 16;

struct TripCounter : TraceObserver {
  void end_loop(const Region& loop, std::optional<int64_t> made, bool) override {
    std::optional<int64_t>& most = trips.try_emplace(&loop, 0).first->second;
    most = most && made ? std::max(most, made) : std::nullopt;
  }

  std::map<const Region*, std::optional<int64_t>> trips;
};

int64_t size_of(RegionSpan regions) {
  int64_t size = 0;
  for_each_region(regions, [&](const Region& region) { size += 1 + std::ssize(region.stores); });
  return size;
}

// Whether the pragma is for this loop. A line of MATLAB also holds the loops of its whole-array operations,
// which have nameless counters and are not meant.
bool is_meant(const Draft& draft, const LoopHint& hint, const Region& loop) {
  return is_loop(loop) && loop.location.line == hint.loop.line &&
         (loop.kind != Region::Kind::For || draft.tree.kernel.notation == Notation::C ||
          !draft[loop.memory].name.empty());
}

// One round of unrolling. It works from the outside in, and leaves the inside of an unrolled loop to the next
// round, when the inner bounds may have become constants.
class Unroller {
 public:
  Unroller(Draft& draft, std::set<size_t>& hinted)
      : draft_(draft), hinted_(hinted), ranges_(flow_ranges(draft.tree)) {
    if (!trace(draft.tree, draft.tree.body, counter_)) counter_.trips.clear();
  }

  bool run(std::optional<int64_t> firings) {
    for (const Region& region : draft_.tree.body) {
      if (as_definition(draft_, region)) continue;
      if (moves_state(region) || (firings && is_loop_of_stages(region, *firings))) {
        factors_[&region] = *trips(region);
      } else {
        plan({&region, 1}, firings);
      }
    }
    room_ -= size_of(draft_.tree.body);
    edit_each(draft_.tree.body, [&](Region& region) {
      if (factors_.contains(&region)) unroll(region, factors_.at(&region));
    });
    return has_unrolled_;
  }

 private:
  std::optional<int64_t> trips(const Region& loop) const {
    if (!is_loop(loop)) return std::nullopt;
    if (const auto seen = counter_.trips.find(&loop); seen != counter_.trips.end() && seen->second)
      return seen->second;
    if (loop.kind == Region::Kind::Repeat || ranges_.most_trips(loop) > INT32_MAX) return std::nullopt;
    return static_cast<int64_t>(ranges_.most_trips(loop));
  }

  double firings_of(RegionSpan regions) const {
    double total = 0;
    for (const Region& region : regions) {
      const double inside = firings_of(region.body) + firings_of(region.otherwise);
      total += is_loop(region)
                   ? static_cast<double>(trips(region).value_or(kMostCopies)) * std::max(inside, 1.0)
                   : inside;
    }
    return total;
  }

  // Whether the loop copies to or from the state, as in `past = line(n + 1:end)`. Unrolled, such a copy
  // between registers is only wires.
  bool moves_state(const Region& loop) const {
    if (trips_of(loop).value_or(INT64_MAX) > kLongestMove || loop.body.size() != 1 ||
        loop.body[0].stores.size() != 1)
      return false;
    const Store& store = loop.body[0].stores[0];
    if (store.value->op != Op::Load || store.subscripts.empty()) return false;
    const auto may_be_state = [&](size_t array) {
      return draft_.holds_state(array) || length_of(draft_[array]) > *trips(loop);
    };
    const size_t source = store.value->slot;
    return (draft_.holds_state(store.memory) || draft_.holds_state(source)) &&
           (trips(loop) <= kShortArray ||
            (may_be_state(store.memory) && may_be_state(source) && store.memory != source));
  }

  // Whether each iteration sweeps over a whole frame, as the stages of an FFT do. Unrolled, each gets a
  // section of its own.
  bool is_loop_of_stages(const Region& loop, int64_t firings) const {
    if (trips_of(loop).value_or(INT64_MAX) > kMostStages ||
        firings_of({&loop, 1}) <= static_cast<double>(firings))
      return false;
    const MemorySet read = memories_read_in(loop.body);
    return std::ranges::any_of(memories_written(draft_.tree, loop.body), [&](size_t memory) {
      const int64_t length = length_of(draft_[memory]);
      return !draft_.lasts(memory) && read.contains(memory) && length > kShortArray &&
             2 * length >= firings && 4 * firings_of(loop.body) >= static_cast<double>(length);
    });
  }

  const LoopHint* hint_for(const Region& loop, LoopHint::Wish wish) const {
    if (wish == LoopHint::Wish::Unroll && loop.kind == Region::Kind::For && hinted_.contains(loop.memory))
      return nullptr;
    const std::vector<LoopHint>& hints = draft_.tree.kernel.loop_hints;
    const auto found = std::ranges::find_if(
        hints, [&](const LoopHint& hint) { return hint.wish == wish && is_meant(draft_, hint, loop); });
    return found == hints.end() ? nullptr : &*found;
  }

  void plan_loop(const Region& loop, std::optional<int64_t> firings) {
    const std::optional<int64_t> count = trips(loop);
    if (const LoopHint* hint = hint_for(loop, LoopHint::Wish::Unroll); hint != nullptr && count) {
      factors_[&loop] = hint->number == 0 || loop.kind == Region::Kind::Repeat ? *count : hint->number;
      if (loop.kind == Region::Kind::For && factors_[&loop] < *count) newly_hinted_.insert(loop.memory);
      return;
    }
    std::optional<int64_t> each =
        firings && count ? std::optional(*firings / std::max<int64_t>(*count, 1)) : std::nullopt;
    if (const LoopHint* hint = hint_for(loop, LoopHint::Wish::Pipeline))
      each = std::min(each.value_or(INT64_MAX), hint->number);
    if (each != 0) return plan(loop.body, each, true);
    if (firings > 1 && holds_loop(loop.body)) return plan(loop.body, 1, true);
    factors_[&loop] =
        loop.kind == Region::Kind::Repeat ? *count : (*count + *firings - 1) / std::max<int64_t>(*firings, 1);
  }

  static void outermost_loops(RegionSpan regions, std::vector<const Region*>& loops) {
    for (const Region& region : regions) {
      if (is_loop(region)) loops.push_back(&region);
      if (!is_loop(region)) outermost_loops(region.body, loops);
      outermost_loops(region.otherwise, loops);
    }
  }

  // Moving on from one inner loop to the next drains the pipeline. So under a rate, all but the longest are
  // fully unrolled.
  void plan(RegionSpan regions, std::optional<int64_t> firings, bool is_inner = false) {
    std::vector<const Region*> loops;
    outermost_loops(regions, loops);
    const auto longest = std::ranges::max_element(loops, {}, [&](const Region* loop) {
      return firings_of({loop, 1});
    });
    for (const Region* loop : loops)
      plan_loop(*loop, firings && is_inner && loop != *longest ? std::optional<int64_t>(1) : firings);
  }

  void unroll(Region& loop, int64_t factor) {
    const int64_t count = *trips(loop);
    const bool is_whole = factor >= count;
    factor = std::min(factor, count);
    if (factor > kMostCopies || factor * size_of(loop.body) > room_ || (factor == 1 && !is_whole)) return;
    room_ -= factor * size_of(loop.body);
    has_unrolled_ = true;
    Regions made;
    const bool is_for = loop.kind == Region::Kind::For;
    const bool is_even = !is_for || (trips_of(loop) && count % std::max<int64_t>(factor, 1) == 0);
    for (ExprPtr& bound : loop.values) {
      if (bound->op == Op::Constant) continue;
      const size_t held = draft_.add_counter("", INT64_MIN, INT64_MAX);
      made.push_back(assignment({{held, {}, std::exchange(bound, draft_.read(held))}}, loop.location));
    }
    Regions copies;
    for (int64_t copy = 0; copy < factor; ++copy) {
      Regions body = loop.body;
      const ExprPtr counter =
          is_for ? plus(is_whole ? loop.values[0] : draft_.read(loop.memory), copy * loop.step) : nullptr;
      if (is_for)
        rewrite_all(body, [&](const ExprPtr& node) {
          return node->op == Op::Variable && node->slot == loop.memory ? counter : node;
        });
      const bool is_sure = is_even || (!is_whole && (copy == 0 || (trips_of(loop) && copy < count % factor)));
      append(copies, only_if(is_sure ? make_bool(true)
                                     : make_op(loop.step > 0 ? Op::Le : Op::Ge, {counter, loop.values[1]}),
                             std::move(body), loop.location));
    }
    if (is_whole) {
      made.push_back({.kind = Region::Kind::Block,
                      .location = loop.location,
                      .label = loop.label,
                      .body = std::move(copies)});
    } else {
      if (newly_hinted_.contains(loop.memory)) hinted_.insert(loop.memory);
      loop.step *= factor;
      loop.body = std::move(copies);
      made.push_back(loop);
    }
    loop = {.kind = Region::Kind::Block, .location = loop.location, .body = std::move(made)};
  }

  Draft& draft_;
  std::set<size_t>& hinted_;  // The counters of the loops that their pragma has already unrolled.
  std::set<size_t> newly_hinted_;
  const FlowRanges ranges_;
  TripCounter counter_;
  std::map<const Region*, int64_t> factors_;
  int64_t room_ = kMostRegions;
  bool has_unrolled_ = false;
};

void note_missed_hints(Draft& draft, const std::set<size_t>& hinted) {
  for (const LoopHint& hint : draft.tree.kernel.loop_hints) {
    std::string cause;
    for_each_region(draft.tree.body, [&](const Region& loop) {
      const bool is_for = loop.kind == Region::Kind::For;
      if (!is_meant(draft, hint, loop)) return;
      if (hint.wish == LoopHint::Wish::Pipeline && holds_loop(loop.body))
        cause = "a loop inside this one cannot be unrolled, so only that one is pipelined";
      if (hint.wish == LoopHint::Wish::Unroll && hint.number != 1 &&
          !(is_for && hinted.contains(loop.memory)))
        cause = fmt::format(
            "this loop is not unrolled, since {}",
            trips_of(loop) ? "the copies would be too many" : "its iterations have no small bound");
    });
    if (!cause.empty()) draft.notes.push_back({hint.loop, cause, "hint-not-followed"});
  }
}

}  // namespace

void unroll_loops(Draft& draft, std::optional<int64_t> firings) {
  std::set<size_t> hinted;
  for (int round = 0; round < kMostRounds && Unroller(draft, hinted).run(firings); ++round) {
    specialise(draft);
    simplify(draft);
  }
  note_missed_hints(draft, hinted);
}

}  // namespace kpnc::machine_plan
