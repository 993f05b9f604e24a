// Runs regions without their data: on the constants, the counters, and whatever follows from those.
#pragma once

#include "transform/machine/draft.hpp"

namespace kpnc::machine_plan {

// Value::bits, where they are known. Copies share the elements of arrays until they change.
struct Knowledge {
  // Of the constant memories alone.
  explicit Knowledge(const RegionTree& tree);
  void learn_start(const Memory& memory, size_t number);
  void forget(const MemorySet& memories);

  std::map<size_t, uint64_t> scalars;
  std::map<size_t, std::shared_ptr<std::vector<uint64_t>>> arrays;
};

// What is known afterwards, if the regions need no data, do not fail, and end in good time.
std::optional<Knowledge> run_exactly(const RegionTree& tree, RegionSpan regions, Knowledge known);

struct OpenLoop {
  const Region* region;
  std::optional<int64_t> counter;
  int64_t ordinal;  // Its earlier iterations in the whole run.
};

// A Load, or a Store, in its region.
using Site = std::pair<const Region*, const void*>;

struct TracedAccess {
  Site site;
  size_t memory;
  std::optional<int64_t> offset;
  bool is_write;
  bool is_certain;  // It takes place whatever the data.
  std::span<const OpenLoop> loops;
};

// A trace takes both branches of a test on data, and goes once or twice through a loop that data end.
struct TraceObserver {
  virtual ~TraceObserver() = default;
  virtual void access(const TracedAccess&) {}  // Of an array.
  virtual void write_scalar(size_t) {}
  virtual void discard(size_t, bool /*is_certain*/) {}
  virtual void test(const Region&, std::optional<bool>) {}
  virtual void iteration(bool /*is_first*/) {}
  // With the iterations that it has made, unless the data decide that.
  virtual void end_loop(const Region&, std::optional<int64_t> /*trips*/, bool /*is_certain*/) {}
};

// Returns false if it was too long to finish. Then the observer has seen only a part.
bool trace(const RegionTree& tree, RegionSpan regions, TraceObserver& observer);

}  // namespace kpnc::machine_plan
