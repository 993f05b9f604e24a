// Partial evaluation: runs regions at compile time, when only constants, loop counters and what follows from
// those are known.
#pragma once

#include "transform/machine/draft.hpp"

namespace kpnc::machine_plan {

// The known values, as Value::bits, by memory. Arrays are copied on write.
struct Knowledge {
  // Knows only the constant memories.
  explicit Knowledge(const RegionTree& tree);
  // Takes the memory to hold its initial values.
  void learn_start(const Memory& memory, size_t number);
  void forget(const MemorySet& memories);

  std::map<size_t, uint64_t> scalars;
  std::map<size_t, std::shared_ptr<std::vector<uint64_t>>> arrays;
};

// What is known after the regions have run. Nothing if they need an unknown value, fail, or take too long.
std::optional<Knowledge> run_exactly(const RegionTree& tree, RegionSpan regions, Knowledge known);

struct OpenLoop {
  const Region* region;
  std::optional<int64_t> counter;
  int64_t ordinal;  // How many iterations it has made before this one, in the whole run.
};

// A place in the code that accesses an array: the region, and its Load node or Store.
using Site = std::pair<const Region*, const void*>;

struct TracedAccess {
  Site site;
  size_t memory;
  std::optional<int64_t> offset;
  bool is_write;
  bool is_certain;  // The access takes place whatever the data are.
  std::span<const OpenLoop> loops;
};

// Is told of each event of `trace`. Where a test depends on data, the trace takes both branches. Where data
// end a loop, it makes only one or two iterations.
struct TraceObserver {
  virtual ~TraceObserver() = default;
  virtual void access(const TracedAccess&) {}  // Only for arrays.
  virtual void write_scalar(size_t) {}
  virtual void discard(size_t, bool /*is_certain*/) {}
  virtual void test(const Region&, std::optional<bool>) {}
  virtual void iteration(bool /*is_first*/) {}
  // `trips` is empty if data decide the trip count.
  virtual void end_loop(const Region&, std::optional<int64_t> /*trips*/, bool /*is_certain*/) {}
};

// Returns false if the run was too long to finish. The observer has then seen only a part.
bool trace(const RegionTree& tree, RegionSpan regions, TraceObserver& observer);

}  // namespace kpnc::machine_plan
