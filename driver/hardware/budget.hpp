// --budget: the fastest of a kernel's designs that fits.
#pragma once

#include <functional>

#include "transform/array/array_designs.hpp"

namespace kpnc {

// The ways to build a kernel. Each function throws UserError if its way does not work.
struct DesignSources {
  std::function<Circuit()> plain;  // As without a budget.
  std::function<std::unique_ptr<ArrayDesigns>(const Budget&)> arrays;
  // As under --rate STREAM=1/CYCLES. Null if the user gave a rate.
  std::function<Circuit(const std::string& stream, int64_t cycles)> at_rate;
  double longest_delay = 0;            // The longest critical path that counts as meeting the clock.
  std::optional<int64_t> most_cycles;  // The most cycles that the user's --rate allows a frame.
};

// Throws UserError, which names the smallest budget that would do, if no design fits.
Circuit fastest_within(Budget budget, const Device& device, const DesignSources& sources);

}  // namespace kpnc
