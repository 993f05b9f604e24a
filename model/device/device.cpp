#include "model/device/device.hpp"

#include <algorithm>

#include "model/support/diagnostic.hpp"

namespace kpnc {
namespace {

constexpr Device kDevices[] = {
    {"ice40-hx8k", Family::Ice40, 1, {}, Resources{7680, 0, 32}},
    {"ecp5", Family::Ecp5, 1.2, 18, Resources{83640, 156, 208}, 3, 1.4},
    // The capacity is the most LUTs, DSP blocks and RAM that any 7-series part has.
    {"xc7", Family::Xilinx7, 2, 25, Resources{1221600, 3600, 3760}},
};

}  // namespace

std::vector<std::string> device_names() {
  std::vector<std::string> names;
  for (const Device& device : kDevices) names.emplace_back(device.name);
  return names;
}

const Device& device_named(std::string_view name) {
  const Device* found = std::ranges::find(kDevices, name, &Device::name);
  ensure(found != std::end(kDevices), "the command line checks the device");
  return *found;
}

}  // namespace kpnc
