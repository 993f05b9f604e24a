#include "model/circuit/ports.hpp"

#include <algorithm>

namespace kpnc {

StreamPort longest_stream(const Circuit& circuit) {
  return circuit.streams.empty() ? StreamPort()
                                 : std::ranges::max(circuit.streams, {}, &StreamPort::transfers);
}

std::vector<std::optional<size_t>> lane_offsets(const StreamPort& stream) {
  std::vector<std::optional<size_t>> offsets;
  for (NestWalker at(stream.nest); !at.is_done(); at.advance()) {
    for (const StreamLane& lane : stream.lanes) {
      offsets.emplace_back();
      if (evaluate(lane.when, at.point()) != 0)
        offsets.back() = static_cast<size_t>(evaluate(lane.offset, at.point()) * stream.type.bytes());
    }
  }
  return offsets;
}

bool has_size_registers(const Circuit& circuit) {
  return std::ranges::any_of(circuit.registers.ports, [](const RegisterPort& port) { return !port.array; });
}

bool is_same_check(const Note& a, const Note& b) {
  return a.location.line == b.location.line && a.text == b.text;
}

std::string without_values(std::string message) {
  for (size_t at = 0; (at = message.find("{}", at)) != std::string::npos;) message.replace(at, 2, "?");
  return message;
}

}  // namespace kpnc
