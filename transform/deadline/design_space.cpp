#include "transform/deadline/design_space.hpp"

#include <algorithm>
#include <bitset>
#include <numeric>
#include <unordered_set>

#include "model/support/wide_int.hpp"

namespace kpnc {
namespace {

constexpr int64_t kMostStages = 64;
constexpr int64_t kMostSearchedLanes = 32;
// The code of prologues and epilogues grows with the square of stages * lanes.
constexpr int64_t kMostStagesInAllLanes = 128;
constexpr int64_t kMostEffortForEveryFactor = 20'000'000;
constexpr int64_t kLongestOffset = 64;
// Retiming along an outer loop stores a value for each iteration inside that loop, so it pays only if those
// are few.
constexpr int64_t kMostIterationsInRetimedLoop = 128;

bool is_box(const LoopNest& nest) {
  return std::all_of(nest.loops.begin(), nest.loops.end(),
                     [](const Loop& loop) { return loop.first.constant() && loop.last.constant(); });
}

bool has_holes(const LoopNest& nest) {
  return std::any_of(nest.loops.begin(), nest.loops.end(),
                     [](const Loop& loop) { return loop.step != 1 || loop.guard != 1; });
}

isl::set box_around(const isl::set& set) {
  const size_t rank = rank_of(set);
  isl::set box = set.space().universe_set();
  for (size_t at = 0; at < rank; ++at) {
    box = box.intersect(coordinate(rank, at).ge_set(constant_on(rank, to_int(least_of(set, at)))))
              .intersect(coordinate(rank, at).le_set(constant_on(rank, to_int(greatest_of(set, at)))));
  }
  return box;
}

// One retiming stage in one lane. In a firing it works on the iteration scales * firing + base.
struct Worker {
  std::vector<int64_t> base;
  int64_t operations;
  std::vector<int64_t> iteration;
};

using Busy = std::bitset<kMostStagesInAllLanes>;  // By worker.

// Counts firings and phases from the loops' bounds, since asking isl about each design would take minutes.
class PhaseScanner {
 public:
  PhaseScanner(const LoopNest& nest, std::vector<int64_t> scales, std::vector<Worker> workers)
      : nest_(nest), is_box_(is_box(nest)), scales_(std::move(scales)), workers_(std::move(workers)) {}

  Cost scan(int64_t period) {
    Cost cost{period, firings(0, Busy().set())};
    for (const Busy& phase : phases_) {
      for (size_t at = 0; at < workers_.size(); ++at)
        cost.code_size += phase[at] ? workers_[at].operations : 0;
    }
    return cost;
  }

 private:
  // Counts the firings of the loops from `level` inwards in which one of the `busy` workers has an iteration.
  int64_t firings(size_t level, const Busy& busy) {
    // The counter values at which a worker starts, or has just stopped.
    std::vector<std::pair<int64_t, size_t>> changes;
    for (size_t at = 0; at < workers_.size(); ++at) {
      if (!busy[at]) continue;
      const Worker& worker = workers_[at];
      const auto add_after = [&](int64_t iteration) {
        changes.emplace_back(floor_quotient(iteration - worker.base[level], scales_[level]) + 1, at);
      };
      add_after(evaluate(nest_.loops[level].first, worker.iteration) - 1);
      add_after(evaluate(nest_.loops[level].last, worker.iteration));
    }
    std::sort(changes.begin(), changes.end());
    int64_t total = 0;
    Busy inside;
    for (size_t at = 0; at + 1 < changes.size(); ++at) {
      inside.flip(changes[at].second);
      if (inside.any() && changes[at].first < changes[at + 1].first)
        total += run(level, inside, changes[at].first, changes[at + 1].first);
    }
    return total;
  }

  int64_t run(size_t level, const Busy& busy, int64_t first, int64_t end) {
    if (level + 1 == scales_.size()) {
      phases_.insert(busy);
      return end - first;
    }
    const int64_t alike = is_box_ ? end - first : 1;
    int64_t total = 0;
    for (int64_t counter = first; counter < end; counter += alike) {
      for (Worker& worker : workers_) worker.iteration[level] = scales_[level] * counter + worker.base[level];
      total += alike * firings(level + 1, busy);
    }
    return total;
  }

  const LoopNest& nest_;
  bool is_box_;
  std::vector<int64_t> scales_;
  std::vector<Worker> workers_;
  std::unordered_set<Busy> phases_;
};

}  // namespace

DesignSpace::DesignSpace(NestGraph nest, const isl::set& domain, const Cost& as_written,
                         size_t first_free_loop, std::optional<int64_t> factor)
    : nest_(std::move(nest)),
      iterations_(domain),
      as_written_(as_written),
      first_free_loop_(first_free_loop),
      has_given_factor_(factor.has_value()),
      retimings_{{{}, std::vector<int64_t>(nest_.vertices.size())}},
      periods_{as_written.period},
      factors_{1} {
  if (first_free_loop >= nest_.depth) return;
  iterations_ = simple_hull(domain);
  if (isl_set_is_bounded(iterations_.get()) != isl_bool_true ||
      has_holes(loop_nest(iterations_, all_parameters())))
    iterations_ = box_around(domain);
  loops_ = loop_nest(iterations_, all_parameters());
  for (size_t loop = 0; loop < nest_.depth; ++loop) {
    lowest_.push_back(to_int(least_of(iterations_, loop)));
    extents_.push_back(to_int(greatest_of(iterations_, loop)) - lowest_.back() + 1);
  }
  int64_t inside = 1;
  for (size_t loop = nest_.depth; loop-- > first_free_loop && inside <= kMostIterationsInRetimedLoop;
       inside *= extents_[loop]) {
    for (const Retiming& retiming : retimings_along(nest_, loop, kMostStages)) {
      retimings_.push_back(retiming);
      periods_.push_back(cycle_period(retimed(nest_, retiming)));
    }
  }
  // Striping would call a function with state out of order.
  if (!nest_.in_step.empty()) return;
  factors_.resize(factor ? 1 : kMostSearchedLanes);
  std::iota(factors_.begin(), factors_.end(), factor.value_or(1));
  if (!factor && effort() > kMostEffortForEveryFactor) factors_ = {1, 2, 3, 4, 6, 8, 16, kMostSearchedLanes};
}

bool DesignSpace::is_too_large(const Retiming& retiming, int64_t factor) const {
  return retiming.stages * factor > kMostStagesInAllLanes;
}

const std::vector<Design>& DesignSpace::designs(size_t number, int64_t factor) {
  const auto [entry, is_new] = designs_.try_emplace({number, factor});
  std::vector<Design>& found = entry->second;
  const Retiming& retiming = retimings_[number];
  if (!is_new || is_too_large(retiming, factor)) return found;
  const Design unstriped{number, {}, as_written_};
  if (factor == 1) {
    found = {unstriped};
    if (number != 0) found[0].cost = cost_of(retiming, {}, periods_[number]);
    return found;
  }
  for (size_t loop = nest_.depth; loop-- > first_free_loop_;) {
    const int64_t lanes = std::min(factor, extents_[loop]);
    if (lanes == 1 || (lanes < factor && !has_given_factor_)) continue;
    add_striped(found, {number, {loop, lanes}});
    // Stages one iteration apart along the striped loop would share a firing, and so not shorten the period.
    // Also try them a whole stripe apart.
    if (number != 0 && retiming.shift.loop == loop) add_striped(found, {number, {loop, lanes}, {}, lanes});
  }
  if (found.empty() && has_given_factor_) found = designs(number, 1);
  return found;
}

// Adds the design at the least legal offset, and at the next offset too if that shortens the period.
void DesignSpace::add_striped(std::vector<Design>& designs, Design design) const {
  const Retiming retiming = retiming_of(design);
  if (!is_legal(nest_, retiming)) return;
  const NestGraph moved = retimed(nest_, retiming);
  Striping& striping = design.striping;
  const std::optional<int64_t> offset = least_offset(moved, striping.loop, striping.factor, kLongestOffset);
  if (!offset) return;
  striping.offset = *offset;
  design.cost = cost_of(retiming, striping, cycle_period(moved, striping));
  designs.push_back(design);
  if (striping.loop + 1 == nest_.depth) return;
  ++striping.offset;
  if (const int64_t period = cycle_period(moved, striping); period < design.cost.period) {
    design.cost = cost_of(retiming, striping, period);
    designs.push_back(design);
  }
}

Retiming DesignSpace::retiming_of(const Design& design) const {
  Retiming retiming = retimings_[design.retiming];
  retiming.shift.steps = design.steps;
  return retiming;
}

Cost DesignSpace::cost_of(const Retiming& retiming, const Striping& striping, int64_t period) const {
  std::vector<int64_t> operations(static_cast<size_t>(retiming.stages));
  for (size_t vertex = 0; vertex < nest_.vertices.size(); ++vertex) {
    if (nest_.vertices[vertex].is_operation) ++operations[static_cast<size_t>(retiming.stage_of[vertex])];
  }
  std::vector<int64_t> scales(nest_.depth, 1);
  scales[striping.loop] = striping.factor;
  std::vector<Worker> workers;
  for (int64_t lane = 0; lane < striping.factor; ++lane) {
    for (size_t stage = 0; stage < operations.size(); ++stage) {
      std::vector<int64_t> base(nest_.depth);
      base[striping.loop] = lowest_[striping.loop] + lane;
      if (striping.offset != 0) base[striping.loop + 1] = -striping.offset * lane;
      base[retiming.shift.loop] -= retiming.shift.steps * static_cast<int64_t>(stage);
      workers.push_back({base, operations[stage], base});
    }
  }
  return PhaseScanner(loops_, scales, std::move(workers)).scan(period);
}

int64_t DesignSpace::effort() const {
  if (first_free_loop_ >= nest_.depth) return 1;
  const int64_t rows =
      is_box(loops_) ? 1 : count_points(first_coordinates(iterations_, nest_.depth - 1)).value_or(INT32_MAX);
  int64_t steps = 0;
  for (const Retiming& retiming : retimings_) {
    for (const int64_t factor : factors_) {
      if (!is_too_large(retiming, factor))
        steps += factor * (retiming.stages * rows + static_cast<int64_t>(nest_.arcs.size()));
    }
  }
  return steps * static_cast<int64_t>(nest_.depth - first_free_loop_);
}

}  // namespace kpnc
