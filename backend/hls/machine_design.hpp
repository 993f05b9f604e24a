// NAME.hpp and NAME.cpp of a Machine: a function for each section, and the dataflow region that joins them.
#pragma once

#include "backend/hls/design.hpp"
#include "model/machine/machine.hpp"

namespace kpnc::hls {

DesignText print_design(const Machine& machine, const HlsStorage& storage, Shell& shell);

}  // namespace kpnc::hls
