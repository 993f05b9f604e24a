// --budget: the fastest of a kernel's designs that fits.
#pragma once

#include <functional>

#include "transform/array/array_designs.hpp"

namespace kpnc {

// The ways in which a kernel can be built. Each throws UserError if it cannot.
struct DesignSources {
  std::function<Circuit()> plain;  // As without a budget.
  std::function<std::unique_ptr<ArrayDesigns>(const Budget&)> arrays;
  // As under --rate STREAM=1/CYCLES. Null if the user gave a rate.
  std::function<Circuit(const std::string& stream, int64_t cycles)> at_rate;
  double longest_delay = 0;            // Of a stage that still meets the clock.
  std::optional<int64_t> most_cycles;  // That the user's rate allows a frame.
};

// Throws UserError, with the least budget, if none fits.
Circuit fastest_within(Budget budget, const Device& device, const DesignSources& sources);

}  // namespace kpnc
