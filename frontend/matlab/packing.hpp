// The structs and cell arrays among a kernel's arguments, as the names on the command line describe them.
#pragma once

#include "frontend/options.hpp"
#include "model/program/kernel.hpp"

namespace kpnc::matlab {

// The structure of the argument `name`. Nothing if neither it nor any member of it is described. Throws
// UserError if a cell is left out, or the descriptions contradict each other.
std::optional<Packing> packing_of(const std::vector<ArgumentSpec>& specs, const std::string& name);

void allow_more_fields(std::vector<Packing>& packings);

}  // namespace kpnc::matlab
