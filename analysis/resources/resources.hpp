// What Yosys will make of a design, worked out without running it.
#pragma once

#include "model/circuit/circuit.hpp"
#include "model/device/device.hpp"

namespace kpnc {

// Counts the module's live cells, and its instances of the modules in hw/. Other instances count as nothing.
Resources estimate(const Module& module, const Device& device);
// The top module with its processes and channels, flattened.
Resources estimate(const Circuit& circuit, const Device& device);

// These two are cheap enough for the inner loop of a search.

// One kpnc_ram without forwarding.
Resources ram_resources(int width, int64_t depth, const Device& device);
// One kpnc_delay.
Resources delay_resources(int width, int64_t cycles, bool is_in_ram, const Device& device);

}  // namespace kpnc
