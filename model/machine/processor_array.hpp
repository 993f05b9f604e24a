// A loop nest on a grid of processing elements that run in lockstep: a systolic array.
//
// Up to two loops become axes of the grid. Such a loop is cut into tiles of the axis's size, so its
// coordinate is tile * size + position. The tiles and all other loops run one after the other. An iteration
// starts in cycle
//
//   sum of counter * stride over the loops + sum of position * skew over the axes,
//
// so whatever one iteration passes to another takes a fixed number of cycles, and needs no handshake.
//
// The counters of an IndexExpr here are one for each loop, which starts at 0, and then the element's position
// on the two axes. An "element" in this file is a processing element.
#pragma once

#include <array>
#include <map>

#include "model/polyhedra/index_expr.hpp"
#include "model/ranges/value_range.hpp"

namespace kpnc {

using Position = std::array<int64_t, 2>;

// An unused axis has no loop. `skew` is the cycles by which an element lags behind its neighbour.
struct Axis {
  std::optional<size_t> loop;
  int64_t size = 1;
  int64_t skew = 0;
};

// A loop that runs in time. For a loop that is an axis, this counts its tiles.
struct TimeLoop {
  size_t loop;
  int64_t trips = 1;
  int64_t stride = 1;  // Cycles per iteration, with any idle cycles that a recurrence needs.
};

// The space-time mapping: which element runs each iteration, and in which cycle.
struct SpaceTime {
  std::optional<size_t> axis_of(size_t loop) const;
  int64_t steps() const;  // The iterations of one element.
  int64_t last_start() const;
  int64_t start_of(const Position& position) const;

  std::array<Axis, 2> axes;
  std::vector<TimeLoop> loops;  // The outermost first.
};

// Where a dependence comes from: the element that ran the source iteration, and how much earlier.
struct Hop {
  Position from{};
  std::vector<int64_t> counters;  // By loop: this iteration's counter less the source's.
};

// For the element at `position`, and a dependence of this distance vector.
Hop hop_back(const SpaceTime& mapping, std::span<const int64_t> distance, const Position& position);
// The time between the two iterations: in cycles, and in iterations of one element.
int64_t cycles_of(const SpaceTime& mapping, const Hop& hop, const Position& position);
int64_t steps_of(const SpaceTime& mapping, const Hop& hop);

// The name, type and range of an operand or a result.
struct Datum {
  std::string name;
  Type type;
  ValueRange values;
};

// What an element computes in one iteration. In the padding of a partial tile, the values mean nothing.
struct ElementCode {
  std::vector<Datum> operands;
  size_t tests = 0;
  std::vector<ValueRange> indices;
  std::vector<ExprPtr> values;
  std::vector<Datum> results;  // One for each of `values`.
};

// How the code simplifies at one position. Elements of one kind share a module.
struct ElementKind {
  std::vector<std::optional<bool>> tests;  // By test: its result, if that is constant at this position.
  std::vector<bool> gives;                 // By value: whether a neighbour or a bank needs it.
  auto operator<=>(const ElementKind&) const = default;
};

struct Element {
  Position position;
  ElementKind kind;
  std::vector<bool> takes;  // By operand: whether it is ever needed.
};

// A loop-carried dependence: the operand is `value` of the iteration that lies `distance` earlier.
struct Carry {
  size_t operand;
  size_t value;
  std::vector<int64_t> distance;
};

// One of the kernel's arrays, spread over RAMs at the edge of the grid. Each RAM is a Buffer.
struct Banks {
  // The key in `buffers` of the bank that serves this element.
  Position owner_of(Position position) const;

  IndexExpr address;                   // Relative to the start of the frame in the bank.
  std::array<bool, 2> is_shared{};     // All elements along such an axis use one bank.
  std::map<Position, size_t> buffers;  // In Machine::buffers.
};

// An operand that is read from banks, and passed from neighbour to neighbour along the shared axes.
struct Feed {
  size_t operand;
  Banks banks;
};

// A result that is written to banks. Along a shared axis it travels to position 0, in the cycles in which the
// elements on its way write nothing.
struct Drain {
  size_t value;
  IndexExpr when;
  Banks banks;
  std::vector<Position> writers;
  int64_t hop_cycles = 1;
};

struct ProcessorArray {
  std::vector<std::string> counters;  // The user's names of the loops.
  SpaceTime mapping;
  ElementCode code;
  std::vector<IndexExpr> tests, indices;
  std::vector<Element> elements;  // A position at which nothing runs has none.
  std::vector<Carry> carries;
  std::vector<Feed> feeds;
  std::vector<Drain> drains;
  int64_t products = 0;     // The multiplications in a frame.
  int64_t multipliers = 0;  // The multipliers in all elements.
  // For HLS, which gets the mapping as loops in Section::frame:
  std::vector<size_t> position_counters;  // The counters of the loops over the elements.
  std::map<size_t, int64_t> partitions;   // By memory: its number of blocks for array_partition.
};

// "8 x 8 elements over row and col"
std::string shape_text(const ProcessorArray& array);

}  // namespace kpnc
