// One section of a Machine as an HLS function that runs a frame.
#pragma once

#include "backend/hls/machine_names.hpp"

namespace kpnc::hls {

// `failures` is how many entries of failures_of come before this section's.
RegionCall print_section(c::Writer& out, const MachineNames& names, Shell& shell, size_t section,
                         size_t failures);

}  // namespace kpnc::hls
