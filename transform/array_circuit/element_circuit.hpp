// The pipeline of one processing element. It holds no state: all that it keeps goes round through its ports.
#pragma once

#include "model/machine/processor_array.hpp"
#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

struct ElementPort {
  enum class Purpose : uint8_t { Operand, Test, Index, Result, Check };

  Purpose purpose;
  size_t number;
  int stage;  // Inputs come as late as they can, and from a register. Outputs leave as soon as they are
              // ready.
};

struct ElementCircuit {
  int stage_of(ElementPort::Purpose purpose, size_t number) const;
  // The fewest cycles between the starts of the two iterations.
  int64_t latency_of(const Carry& carry) const;

  Module module;
  std::map<std::string, ElementPort> ports;  // By name.
  std::vector<Note> checks;
  int depth = 0;
  double longest_delay = 0;
};

// Throws UserError, at its line, for whatever has no hardware.
ElementCircuit element_circuit(const ElementCode& code, const Kernel& kernel, const CircuitOptions& options);

// Without the logic and the ports that this kind has no use for. The stages stay as they are.
Module specialised(const ElementCircuit& element, const ElementKind& kind);

}  // namespace kpnc
