// What `kpnc fix` has found, as text and as a page.
#pragma once

#include "model/device/device.hpp"
#include "model/fix/type_choice.hpp"
#include "model/program/kernel.hpp"

namespace kpnc {

struct HardwareCost {
  std::optional<Resources> resources;
  std::string obstacle;  // Why there is no hardware.
};

struct HardwareCosts {
  std::string device;
  HardwareCost in_floats;
  HardwareCost in_fixed_point;
};

std::string types_text(const Kernel& kernel, const fix::TypeChoice& choice);

// A page that loads nothing. It shows `command`, the command line that made it.
std::string types_page(const Kernel& kernel, const fix::TypeChoice& choice, const HardwareCosts& costs,
                       const std::string& command);

}  // namespace kpnc
