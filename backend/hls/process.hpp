// One process of a Network as an HLS function that runs a frame.
#pragma once

#include "backend/hls/network_names.hpp"

namespace kpnc::hls {

// Returns how to call it. For an hls::task, the caller puts the streams `go` and `done` before those
// arguments.
RegionCall print_process(c::Writer& out, const NetworkNames& names, size_t process);

}  // namespace kpnc::hls
