#include "transform/derive_network.hpp"

#include <fmt/core.h>

#include <numeric>

#include "analysis/reason.hpp"
#include "analysis/sizing.hpp"
#include "transform/size_overrides.hpp"

namespace kpnc {
namespace {

std::vector<Channel> classified_channels(const Prdg& graph, Classifier classifier) {
  std::vector<Channel> channels;
  for (const Edge& edge : graph.edges) {
    const std::vector<Type>& operands = graph.nodes[edge.consumer].operands;
    Channel channel{edge, edge.operand < operands.size() ? operands[edge.operand] : Type(Kind::I32),
                    classify(edge.mapping, classifier)};
    channel.reason = explain(graph, edge, channel.classification);
    if (channel.name.empty()) channel.name = fmt::format("c{}", channels.size());
    channels.push_back(channel);
  }
  return channels;
}

FusedSchedule one_schedule(const Prdg& graph) {
  std::vector<size_t> nodes(graph.nodes.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  const std::optional<FusedSchedule> schedule = fuse_schedules(graph, nodes);
  if (!schedule)
    throw UserError(graph.kernel.location, "the processes' loops do not fuse into one sequential schedule");
  return *schedule;
}

}  // namespace

Network derive_network(const Prdg& dataflow, const NetworkOptions& options) {
  Prdg graph = dataflow;
  Network network{graph.kernel};

  network.channels = classified_channels(graph, options.classifier);
  const std::optional<FusedSchedule> schedule =
      options.wants_one_schedule ? std::optional(one_schedule(graph)) : std::nullopt;
  size_channels(graph, network.channels, schedule);
  for (const Node& node : graph.nodes) {
    network.processes.push_back(
        {node, schedule ? std::optional(schedule->at(network.processes.size())) : std::nullopt});
  }
  for (Channel& channel : network.channels) {
    if (channel.declared_size) channel.size = *channel.declared_size;
  }
  override_sizes(network, options.sizes);
  return network;
}

}  // namespace kpnc
