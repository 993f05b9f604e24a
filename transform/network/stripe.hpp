// Loop striping: one firing runs several iterations side by side, each in a lane.
#pragma once

#include "model/network/prdg.hpp"

namespace kpnc {

// Striped firing -> the iteration in this lane. Stripes are counted from the loop's least value. With loop 0
// starting at 1, factor 2 and offset 3: [r, j] -> [1 + 2r + lane, j - 3 lane].
isl::multi_aff lane_iteration(const isl::set& domain, const Striping& striping, int64_t lane);

// Iteration -> its striped firing
isl::map striped_firing(const isl::set& domain, const Striping& striping);

// The node must have no calls with state. Once striped, it must read only from earlier firings, or from an
// earlier lane of the same firing. Operand k becomes operand k * factor + lane, and values likewise.
void stripe_node(Prdg& graph, size_t number, const Striping& striping);

}  // namespace kpnc
