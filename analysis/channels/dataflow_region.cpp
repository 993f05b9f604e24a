#include "analysis/channels/dataflow_region.hpp"

#include "analysis/math/graph.hpp"

namespace kpnc {

DataflowRegion dataflow_region(const Network& network) {
  const size_t count = network.processes.size();
  const std::vector<Arc> arcs = arcs_of(network.channels);
  const Components components = strong_components(count, arcs);
  DataflowRegion region{.is_bridge = std::vector<bool>(arcs.size())};
  for (const std::vector<size_t>& members : components.members)
    region.order.insert(region.order.end(), members.begin(), members.end());
  for (size_t at = 0; at < count; ++at) region.is_task.push_back(components.is_in_cycle(at));
  for (const std::vector<size_t>& block : biconnected_blocks(count, arcs))
    region.is_bridge[block[0]] = block.size() == 1;
  return region;
}

}  // namespace kpnc
