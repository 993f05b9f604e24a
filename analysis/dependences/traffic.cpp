#include "analysis/dependences/traffic.hpp"

#include <algorithm>

#include "model/polyhedra/loop_nest.hpp"

namespace kpnc {

std::optional<Traffic> count_traffic(const Prdg& graph) {
  if (!graph.kernel.parameters.empty()) return std::nullopt;
  Traffic traffic;
  for (const Node& node : graph.nodes) {
    if (node.stream) continue;
    const std::optional<int64_t> firings = count_points(node.domain);
    if (!firings) return std::nullopt;
    traffic.memory += *firings * std::count_if(node.labels.begin(), node.labels.end(),
                                               [](const auto& label) { return label.has_value(); });
  }
  traffic.accesses = traffic.memory;
  for (const Edge& edge : graph.edges) {
    if (edge.is_order_only || graph.nodes[edge.consumer].stream) continue;
    const std::optional<int64_t> reads = count_points(edge.mapping.domain());
    if (!reads) return std::nullopt;
    traffic.accesses += *reads;
  }
  return traffic;
}

}  // namespace kpnc
