// Times the loop nests of a graph, and retimes and stripes them to meet a deadline.
#pragma once

#include <map>
#include <string>

#include "model/network/deadline_plan.hpp"
#include "transform/network/derive_network.hpp"

namespace kpnc {

struct TimedNests {
  DeadlinePlan plan;                          // Without the figures that count_costs adds.
  std::map<std::string, Striping> stripings;  // For each nest, by its name, if there is a deadline.
};

// Each node with an operation is a nest. With a deadline, chooses the smallest design that meets it, and does
// the retiming; no later pass but striping may change a nest's firings or operations. Throws UserError for
// symbolic sizes, an unknown name among the delays, and a deadline that cannot be met.
TimedNests plan_deadline(Prdg& graph, const NetworkOptions& options);

// Stripes the nests as planned or as --stripe asks, stripes the other nodes to match, and counts the costs.
// Returns nothing if edges added since the plan forbid its lanes or make it miss the deadline. The graph must
// then be discarded.
std::optional<DeadlinePlan> stripe_as_planned(Prdg& graph, const TimedNests& nests,
                                              const NetworkOptions& options);

}  // namespace kpnc
