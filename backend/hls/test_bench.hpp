// NAME_testbench.cpp: sends the arguments through the top function, and takes its results.
#pragma once

#include "backend/hls/declarations.hpp"

namespace kpnc::hls {

std::string print_test_bench(const Network& network, const Declarations& declared,
                             const ParameterValues& sizes);

}  // namespace kpnc::hls
