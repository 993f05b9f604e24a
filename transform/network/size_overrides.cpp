#include "transform/network/size_overrides.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/run/simulator.hpp"

namespace kpnc {

void override_sizes(Network& network, const std::map<std::string, int64_t>& sizes) {
  std::vector<Channel*> below_the_bound;
  for (const auto& [name, size] : sizes) {
    const auto channel =
        std::find_if(network.channels.begin(), network.channels.end(),
                     [&name = name](const Channel& candidate) { return candidate.name == name; });
    if (channel == network.channels.end()) {
      throw UserError("no-such-name", {}, fmt::format("--size names {}, and there is no such channel", name),
                      "kpnc analyze, with the same options, lists the channels.");
    }
    if (size < 1)
      throw UserError("unsafe-size", {}, fmt::format("{} cannot have size {}", name, size),
                      "A channel holds at least 1 token.");
    const std::optional<int64_t> bound = channel->min_size.constant();
    if ((!bound || size < *bound) && !network.kernel.parameters.empty()) {
      throw UserError("unsafe-size", channel->read_at,
                      fmt::format("size {} is not known to be safe for {}, which may need {}", size, name,
                                  to_string(channel->min_size)),
                      fmt::format("Fix the kernel's sizes, as in --param {}=64, so that it can be checked.",
                                  network.kernel.parameters[0]));
    }
    channel->size = size;
    if (size < bound) below_the_bound.push_back(&*channel);
  }
  if (below_the_bound.empty()) return;

  const std::vector<Wait> cycle = find_deadlock(network, {});
  if (cycle.empty()) {
    for (Channel* channel : below_the_bound) channel->min_size = channel->size;
    return;
  }
  const Channel* culprit = below_the_bound[0];
  for (const Wait& wait : cycle) {
    const Channel* channel = &network.channels[wait.channel];
    if (wait.is_for_room && std::count(below_the_bound.begin(), below_the_bound.end(), channel) > 0)
      culprit = channel;
  }
  throw UserError("unsafe-size", culprit->read_at,
                  fmt::format("with {} at size {} the network deadlocks: {}", culprit->name,
                              culprit->size.value, describe(network, cycle)),
                  fmt::format("--size {}={} is safe.", culprit->name, culprit->min_size.value));
}

}  // namespace kpnc
