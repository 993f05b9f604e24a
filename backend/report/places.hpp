// How reports name a place in the source. A bare line number always means the kernel's own file.
#pragma once

#include <string>

#include "model/program/kernel.hpp"

namespace kpnc {

// Whether the location is in a helper's file or a header.
bool is_in_other_file(const Kernel& kernel, const Location& location);
// "line 3", or "helper.m:3".
std::string place_in(const Kernel& kernel, const Location& location);
// The same for a table's column of lines: "3", or "helper.m:3".
std::string line_cell(const Kernel& kernel, const Location& location);

}  // namespace kpnc
