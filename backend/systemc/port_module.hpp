// A Circuit as a SystemC module with the RTL's own ports, behind which runs the Verilated RTL.
#pragma once

#include <optional>

#include "backend/cxx/stream_data.hpp"

namespace kpnc::systemc {

// The class that Verilator must make of rtl/.
std::string verilated_class(const Circuit& circuit);

// NAME_module.hpp, the RTL in rtl/, and a CMake file. With a run, also testbench.cpp.
GeneratedFiles generate(const Circuit& circuit, const cxx::Setup& setup,
                        const std::optional<cxx::StreamRun>& run);

}  // namespace kpnc::systemc
