// Lowers a Module, and all that it instantiates, from word-level cells to a graph of single bits.
#pragma once

#include <deque>
#include <map>
#include <string>

#include "analysis/resources/logic/graph.hpp"
#include "model/circuit/circuit_module.hpp"

namespace kpnc::logic {

// The modules that instances may refer to, by name.
struct Submodules {
  std::map<std::string, const Module*> parts;     // Processes and channels, which are inlined.
  std::map<std::string, const Module*> elements;  // Processing elements, whose instances share a graph.
};

// The last graph is the top module. Each of the others is a processing element or a floating-point operator,
// and stands for all its equal instances. It comes before the graphs that use it as a Block.
using FlatDesign = std::deque<Graph>;

// An instance that is neither of hw/ nor one of the submodules is left empty.
FlatDesign flatten(const Module& top, const Submodules& submodules, const Device& device);

}  // namespace kpnc::logic
