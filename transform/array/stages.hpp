// A static kernel as a coarse pipeline of "stages", each of which is one rectangular loop nest. Whole frames
// pass between the stages, in RAMs.
#pragma once

#include "model/machine/processor_array.hpp"
#include "transform/network/order.hpp"

namespace kpnc::array_plan {

// One subscript of a RAM between two stages.
struct Key {
  IndexExpr written, read;  // As a function of the writer's counters, and of the reader's.
  int64_t first, last;
  // Set if the subscript is just this loop's counter, on the side that is a systolic array.
  std::optional<size_t> loop;
};

// Where an Op::Operand comes from.
struct Input {
  size_t stage;
  size_t value;
  isl::map mapping;  // Reading iteration -> writing one
  // If it comes from another stage:
  std::vector<Key> keys;
  std::vector<IndexExpr> origin;  // The writing iteration, as functions of the reading one.
  int64_t frames = 2;             // The frames that the RAM must hold so that neither side waits.
};

// The iterations in which an Op::Test holds. Outside `known`, its result does not matter.
struct StageTest {
  isl::set holds, known;
};

// An argument or a result that the stage streams. The code reads an argument as an Op::Variable, whose slot
// indexes Stage::ports.
struct StagePort {
  size_t array;
  StreamOrder order;
  std::optional<size_t> value;  // Set for a result.
  IndexExpr offset;             // The element's offset, in the source language's order.
};

// One statement of a stage, with its `count` iterations.
struct Member {
  isl::set firings;
  int64_t count = 0;
  int64_t products = 0;  // The multiplications in each iteration.
};

// Either a recurrence, which becomes a systolic array, or element-wise work, which streams at one element a
// cycle.
struct Stage {
  int64_t iterations() const;

  bool is_array = false;
  Location location;
  std::vector<std::string> counters;
  std::vector<int64_t> extents;
  ElementCode code;
  std::vector<Input> inputs;
  std::vector<StageTest> tests;
  std::vector<IndexExpr> indices;
  std::vector<StagePort> ports;
  std::vector<Member> members;
};

struct StageGraph {
  Kernel kernel;  // Without parameters.
  std::vector<Stage> stages;
};

// Throws UserError, with the line and the cause, for a kernel that has no such form or no recurrence.
StageGraph find_stages(Prdg graph, const ParameterValues& sizes, const PinnedOrders& pinned);

isl::set box_of(std::span<const int64_t> extents);

}  // namespace kpnc::array_plan
