// Questions about regions that have been lowered, and edits that keep their meaning.
#pragma once

#include <set>

#include "model/region/region_tree.hpp"

namespace kpnc::c_source {

using Memories = std::set<size_t>;

Memories read_by(std::span<const ExprPtr> expressions);
Memories read_in(const Regions& regions);
Memories written_in(const Regions& regions);
// An If whose only work is to fail.
bool is_check(const Region& region);
bool leaves(const Region& region, size_t label);

void rewrite_all(Regions& regions, const std::function<ExprPtr(const ExprPtr&)>& replace);

// Makes each Leave of the label jump to the end of these regions, by a Block with that label. Where it can,
// it needs no jump: `if (c) leave; rest` becomes `if (!c) rest`.
Regions ended_at(size_t label, Regions regions);

// Removes the stores that nothing reads, then the memories that nothing uses, and numbers the rest anew.
void remove_unused(RegionTree& tree);

}  // namespace kpnc::c_source
