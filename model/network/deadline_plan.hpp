// What the loop nests of a network cost in time and code, and how they were made to meet a deadline.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/network/prdg.hpp"
#include "model/polyhedra/index_expr.hpp"

namespace kpnc {

struct Cost {
  int64_t period = 1;     // The longest chain of delays within one firing.
  int64_t cycles = 0;     // Firings.
  int64_t code_size = 0;  // Operations, in the kernel and in each prologue and epilogue.

  int64_t time() const { return cycles > INT64_MAX / period ? INT64_MAX : period * cycles; }
  bool operator==(const Cost&) const = default;
};

// The cost of two nests that share a clock and run one after the other.
inline Cost operator+(const Cost& a, const Cost& b) {
  return {std::max(a.period, b.period), a.cycles + b.cycles, a.code_size + b.code_size};
}

// A part of a retimed or striped nest in which the same stages are active in the same lanes: the steady state
// (called the kernel), a prologue or an epilogue.
struct Phase {
  std::string name;
  isl::set firings;
  std::vector<std::vector<int64_t>> lanes;  // For each stage, its active lanes.
  int64_t operations = 0;
};

// A retiming vector along one loop. The operations of stage k run k * steps iterations late.
struct Shift {
  size_t loop = 0;
  int64_t steps = 1;
};

struct Recurrences {
  std::vector<std::vector<int64_t>> distances;  // The dependence distances, other than zero.
  std::vector<int64_t> schedule;                // The shortest vector s with s . d > 0 for every distance d.
};

struct NestPlan {
  std::string process;
  Location location;
  std::vector<Counter> counters;
  isl::set iterations;
  std::optional<Note> obstacle;  // Why some of its loops, or all, must stay as they are.
  // Both are set if the nest is uniform: its dependence distances are constant.
  std::optional<Recurrences> as_written;
  std::optional<Recurrences> as_retimed;
  std::vector<std::vector<ExprPtr>> stages;  // The operations of each retiming stage.
  Shift shift;

  // From here on, the figures are counted on the final process.
  Cost cost;
  std::vector<Phase> phases;
  // The loop counters of an iteration, as functions of the firing's counters, then the lane, then the stage.
  std::vector<IndexExpr> iteration;
};

enum class Technique : uint8_t { Retiming, Striping, Both };

struct Alternative {
  Technique technique;
  std::vector<Cost> designs;  // Each is faster than the one before.
  Cost best;                  // The first that meets the deadline, or else the fastest.
};

struct DeadlinePlan {
  std::vector<NestPlan> nests;
  Cost original;
  Cost emitted;

  std::optional<int64_t> deadline;  // This and the members below are set only with --deadline.
  bool is_exhaustive = false;
  std::vector<Alternative> alternatives;  // By Technique.
  Cost greedy;                            // Where the greedy search ends.
};

}  // namespace kpnc
