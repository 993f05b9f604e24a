// A channel's order of writing against its order of reading.
#pragma once

#include <string>
#include <vector>

#include "model/network/network.hpp"

namespace kpnc {

struct OrderPlot {
  ParameterValues sizes;  // At which it was sampled, if the channel is symbolic.
  // For each read in turn, its token's rank in the order of writing, among the tokens of these reads.
  std::vector<size_t> tokens;
  // Otherwise it holds the first turns of each loop, and the reads that prove the channel's type.
  bool has_every_read = true;
};

// Takes a bounded time, whatever the sizes.
OrderPlot sample_order(const Channel& channel, const isl::set& context);

// An <svg> element in the current colour, with reads to the right and tokens upwards.
std::string draw_plot(const OrderPlot& plot);

}  // namespace kpnc
