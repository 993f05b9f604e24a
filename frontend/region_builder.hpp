// Builds a RegionTree from a walk over source code. Both languages' front ends use it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/region/region_tree.hpp"

namespace kpnc {

class RegionBuilder {
 public:
  using Action = std::function<void()>;

  explicit RegionBuilder(Kernel kernel) : tree_{std::move(kernel)} {}

  Kernel& kernel() { return tree_.kernel; }
  const Kernel& kernel() const { return tree_.kernel; }
  Regions& body() { return blocks_.front(); }
  std::vector<Memory>& memories() { return tree_.memories; }

  // Returns the memory's number. For a resizable one, only the count of `extents` matters: each is replaced
  // by a new scalar memory that holds that extent.
  size_t add_memory(Memory memory);
  ExprPtr scalar(size_t memory) const { return read_scalar(tree_, memory); }
  // The value of a symbolic size, which is added to the kernel if it is new.
  ExprPtr size(const std::string& name);
  size_t new_label() { return labels_++; }

  void add(Region region);
  // Runs `action`, and returns the regions that it adds instead of appending them to the present block.
  Regions block_of(const Action& action);
  // Adds an If, unless the condition is constant or both sides are empty.
  void branch(const ExprPtr& condition, const Location& location, const Action& then,
              const Action& otherwise = {});
  // Stores the value in a new scalar, which later assignments do not change, and returns a read of it.
  ExprPtr held(const ExprPtr& value, const Location& location);

  // Returns an action that undoes everything added after this call, other than changes to the kernel.
  Action checkpoint();

  RegionTree finish() &&;

 private:
  RegionTree tree_;
  std::vector<Regions> blocks_ = {{}};  // The open blocks, from the outermost.
  size_t labels_ = 0;
  size_t region_count_ = 0;
};

}  // namespace kpnc
