#include "backend/report/drawing_plan.hpp"

#include <fmt/core.h>

#include <map>
#include <set>
#include <tuple>

#include "backend/report/channel_kinds.hpp"
#include "backend/report/markup.hpp"

namespace kpnc {
namespace {

// A box with more rows than this would dwarf the other processes.
constexpr size_t kMostRowsInBox = 12;

std::string unique_id(std::string_view name, std::set<std::string>& taken) {
  std::string id;
  for (const char byte : name)
    id +=
        is_name_byte(byte) ? std::string(1, byte) : fmt::format("~{:02X}", static_cast<unsigned char>(byte));
  // In a network file, a node and an edge may have one name.
  while (id.empty() || !taken.insert(id).second) id += '~';
  return id;
}

}  // namespace

DrawingPlan plan_drawing(const Network& network) {
  DrawingPlan plan;
  std::set<std::string> taken;
  std::vector<size_t> channels_to_itself(network.processes.size());
  for (const Channel& channel : network.channels) {
    plan.channel_ids.push_back(unique_id(channel.name, taken));
    plan.channel_kinds.push_back(kind_of(network.kernel, channel));
    if (channel.is_self()) ++channels_to_itself[channel.producer];
  }
  for (const Process& process : network.processes) plan.process_ids.push_back(unique_id(process.name, taken));

  std::map<std::tuple<size_t, size_t, std::string_view>, size_t> group_of_like_channels;
  for (size_t at = 0; at < network.channels.size(); ++at) {
    const Channel& channel = network.channels[at];
    const bool is_crowded = network.channels.size() > kMostArrows ||
                            (channel.is_self() && channels_to_itself[channel.producer] > kMostRowsInBox);
    size_t group = plan.groups.size();
    if (is_crowded) {
      group = group_of_like_channels
                  .try_emplace({channel.producer, channel.consumer, plan.channel_kinds[at]}, group)
                  .first->second;
    }
    if (group == plan.groups.size()) {
      plan.groups.push_back({plan.channel_ids[at], {at}});
    } else {
      plan.groups[group].id = "group-" + plan.channel_ids[plan.groups[group].channels[0]];
      plan.groups[group].channels.push_back(at);
    }
  }
  return plan;
}

}  // namespace kpnc
