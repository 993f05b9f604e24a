// Questions about the ports of a Circuit's top module that several back ends and the driver ask.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/circuit/circuit.hpp"

namespace kpnc {

// The stream with the most transfers, which no frame can be shorter than. Without streams, a port of no
// transfers.
StreamPort longest_stream(const Circuit& circuit);

// For each lane of each transfer: the byte offset of its element in the array, or nothing if the lane is
// empty.
std::vector<std::optional<size_t>> lane_offsets(const StreamPort& stream);

// Whether registers set any size, as under --max.
bool has_size_registers(const Circuit& circuit);

// Whether two checks share a bit of the port `error`.
bool is_same_check(const Note& a, const Note& b);

// The message of a check with "?" for each "{}", since hardware does not keep the values that would go there.
std::string without_values(std::string message);

}  // namespace kpnc
