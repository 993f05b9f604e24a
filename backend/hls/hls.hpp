// A Network or a Circuit as dataflow C++ in the style of Vitis HLS, with a test bench, a Tcl script and a
// CMake file.
#pragma once

#include "backend/cxx/stream_data.hpp"
#include "backend/hls/shell.hpp"
#include "model/network/dataflow_region.hpp"
#include "model/network/hls_storage.hpp"

namespace kpnc::hls {

// NAME, the name of the top function. The design is in NAME.cpp and NAME.hpp, and the bench in
// NAME_testbench.cpp.
std::string top_name(const Kernel& kernel);

// The setup's sizes fix every parameter. Throws UserError for a channel that is too large for a stream.
GeneratedFiles generate(const Network& network, const DataflowRegion& region, const HlsStorage& storage,
                        const cxx::Setup& setup);

// The setup's sizes are those that no register sets. `region` is that of the circuit's network, if it has
// one. Without a run there is no test bench.
GeneratedFiles generate(const Circuit& circuit, const DataflowRegion& region, const HlsStorage& storage,
                        Control control, const cxx::Setup& setup, const std::optional<cxx::StreamRun>& run);

}  // namespace kpnc::hls
