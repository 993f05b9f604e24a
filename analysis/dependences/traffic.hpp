// How much a graph would read, write and store if its values were kept in arrays.
#pragma once

#include <optional>

#include "model/network/network.hpp"

namespace kpnc {

// Nothing if a size is symbolic.
std::optional<Traffic> count_traffic(const Prdg& graph);

}  // namespace kpnc
