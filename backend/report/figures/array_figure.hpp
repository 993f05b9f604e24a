// A systolic array as a picture: its elements, what they pass to each other, and the banks at its edges.
#pragma once

#include <string>

#include "model/machine/processor_array.hpp"

namespace kpnc {

// An <svg> element.
std::string draw_array(const ProcessorArray& array, const std::string& name);

}  // namespace kpnc
