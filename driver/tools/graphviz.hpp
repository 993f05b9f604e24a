// Graphviz, which lays out the drawing of a network.
#pragma once

#include <string>

#include "model/network/network.hpp"

namespace kpnc {

// Returns an SVG document.
std::string drawing_of(const Network& network);

}  // namespace kpnc
