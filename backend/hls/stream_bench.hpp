// NAME_testbench.cpp for a design with a Shell: it calls the top function once for each frame.
#pragma once

#include "backend/cxx/stream_data.hpp"
#include "backend/hls/shell.hpp"

namespace kpnc::hls {

std::string print_stream_bench(const Shell& shell, const cxx::StreamRun& run);

}  // namespace kpnc::hls
