// Uniformisation: puts the statements of each recurrence in one loop nest, in which every dependence has a
// constant distance.
#pragma once

#include "model/network/prdg.hpp"

namespace kpnc::array_plan {

// Nodes of a Prdg that share one iteration space.
using Group = std::vector<size_t>;

// Whether the edge carries a constant, which its reader can make itself.
bool is_constant(const Prdg& graph, const Edge& edge);

// Returns the nests. A broadcast within a nest becomes a new node that passes the value from each iteration
// to the next. Afterwards no edge leads directly from one nest to another. Throws UserError for a recurrence
// that cannot be made uniform.
std::vector<Group> make_uniform_nests(Prdg& graph);

}  // namespace kpnc::array_plan
