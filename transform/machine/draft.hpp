// The tree of regions that the passes of plan_machine work on, and helpers that build regions and
// expressions.
#pragma once

#include "analysis/regions/effects.hpp"
#include "model/machine/machine.hpp"

namespace kpnc::machine_plan {

// Arrays up to this long are always registers.
constexpr int64_t kShortArray = 16;

struct Draft {
  const Memory& operator[](size_t memory) const { return tree.memories[memory]; }
  ExprPtr read(size_t scalar) const { return read_scalar(tree, scalar); }
  ExprPtr load(size_t array, const ExprPtr& offset) const;
  // An element at a constant offset, or the scalar itself.
  ExprPtr element(size_t memory, int64_t offset) const;
  Store store(size_t memory, int64_t offset, const ExprPtr& value) const;

  // These add a memory, and return its number. It has the name, type and range of `model`, and is a scalar
  // without a length.
  size_t add_like(size_t model, std::optional<int64_t> length = {});
  size_t add_counter(const std::string& name, int64_t least, int64_t most);
  size_t add_table(size_t model, const std::vector<Value>& contents);

  // Whether the memory is an argument, or a result.
  bool is_input(size_t memory) const;
  bool is_output(size_t memory) const;
  // Whether it keeps its value from call to call.
  bool lasts(size_t memory) const { return (*this)[memory].lifetime == Memory::Lifetime::Persistent; }
  bool holds_state(size_t memory) const { return lasts(memory) || state_copies.contains(memory); }

  RegionTree tree;
  // Local arrays that are copied whole from or to persistent ones, as when state is passed to a function.
  MemorySet state_copies;
  std::vector<ValueRange> ranges;  // Of each memory, once they have been found.
  // The memories that AXI4-Lite sets.
  std::set<size_t> registers;
  std::optional<int64_t> cycles;  // The most cycles that a frame may take.
  std::vector<Note> notes;
};

std::optional<int64_t> constant_value(const ExprPtr& expr);
// The trip count, if the region is a For with constant bounds.
std::optional<int64_t> trips_of(const Region& loop);
ExprPtr plus(const ExprPtr& number, int64_t amount);
ExprPtr times(const ExprPtr& number, int64_t factor);
ExprPtr compared(Op op, const ExprPtr& number, int64_t constant);

Region assignment(std::vector<Store> stores, const Location& location);
// Wraps the regions in an If, unless the condition is a constant.
Regions only_if(const ExprPtr& condition, Regions regions, const Location& location);
// A For from `first` to `last`, both included.
Region counting(size_t counter, int64_t first, int64_t last, Regions body, const Location& location);
void append(Regions& regions, Regions more);

// Visits every region, the inner ones first.
void edit_each(Regions& regions, const std::function<void(Region&)>& edit);
void rewrite_all(Regions& regions, const std::function<ExprPtr(const ExprPtr&)>& replace);
MemorySet memories_read_in(RegionSpan regions);
bool holds_loop(RegionSpan regions);

}  // namespace kpnc::machine_plan
