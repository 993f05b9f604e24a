// A common view of a Program and a RegionTree, as variables ("storages") and the expression graphs that read
// and write them.
#pragma once

#include <functional>

#include "model/region/region_tree.hpp"

namespace kpnc::fix {

// The memories of a tree. For a Program, a Memory without extents for each array.
std::vector<Memory> storages_of(const LoweredKernel& form);

// What one statement or region evaluates.
struct Graph {
  // The storage that the node reads, if it is such a leaf.
  std::optional<size_t> source_of(const Expr& node) const;

  Location location;
  std::vector<ExprPtr> roots;
  std::vector<std::optional<size_t>> targets;  // The storage that each root is written to.
  const Statement* statement = nullptr;
  std::vector<ExprPtr> added_calls;  // Calls that the editor adds. They run before anything is written.
};

// Visits every graph, always in the same order, and keeps what `edit` leaves in `roots` and `added_calls`.
void edit_graphs(LoweredKernel& form, const std::function<void(Graph&)>& edit);

}  // namespace kpnc::fix
