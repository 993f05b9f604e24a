// The name of a design's top module.
#pragma once

#include <string>

#include "model/program/kernel.hpp"

namespace kpnc {

// The kernel's name, with "_top" added if that is a SystemVerilog keyword or a module of a custom operator.
std::string top_name(const Kernel& kernel);

}  // namespace kpnc
