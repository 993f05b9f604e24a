// The data of a test bench that drives a Circuit's ports, frame after frame.
//
// A stream's file holds its elements in the order of transfer, with zeros in empty lanes. A register's holds
// its elements once for each frame.
#pragma once

#include "backend/cxx/test_bench.hpp"
#include "backend/verilog/verilog.hpp"

namespace kpnc::cxx {

// The sizes and the number of frames that a bench is generated for.
struct StreamRun {
  ParameterValues sizes;
  size_t frames = 1;
};

// The stem of a register's file.
std::string register_stem(const Circuit& circuit, size_t port);

// data/STEM.in, and data/STEM.expected if every frame has its results.
GeneratedFiles stream_files(const Circuit& circuit, const std::vector<verilog::Frame>& frames);
// Each frame's array, from the contents of data/STEM.out. The stream must be at the run's sizes.
std::vector<std::vector<std::byte>> arrays_in(const StreamPort& stream, std::string_view file, size_t frames);

// C++ that gets the elements from a kpnc::Bench named `bench`.
std::string stream_elements(const StreamPort& stream, const StreamRun& run);
std::string register_elements(const Circuit& circuit, size_t port, const StreamRun& run);

// The transfers from one TLAST to the next.
int64_t line_of(const StreamPort& stream);

}  // namespace kpnc::cxx
