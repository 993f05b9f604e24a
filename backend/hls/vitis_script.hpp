// run_hls.tcl: simulates and synthesizes the design in Vitis.
#pragma once

#include "backend/cxx/test_bench.hpp"

namespace kpnc::hls {

std::string print_vitis_script(const std::string& top, const cxx::Setup& setup);

}  // namespace kpnc::hls
