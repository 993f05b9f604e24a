// The pipeline of one processing element. It keeps no state: even an accumulator leaves by a port, and comes
// back through a delay line.
#pragma once

#include "model/machine/processor_array.hpp"
#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

struct ElementPort {
  enum class Purpose : uint8_t { Operand, Test, Index, Result, Check };

  Purpose purpose;
  size_t number;
  int stage;  // Inputs come as late as they can, from a register. Outputs leave as soon as they are ready.
};

struct ElementCircuit {
  int stage_of(ElementPort::Purpose purpose, size_t number) const;
  // The fewest cycles from the iteration that makes the carried value to the one that uses it.
  int64_t latency_of(const Carry& carry) const;

  Module module;
  std::map<std::string, ElementPort> ports;  // By name.
  std::vector<Note> checks;
  int depth = 0;
  double longest_delay = 0;
};

// Throws UserError, at its line, for whatever has no hardware.
ElementCircuit element_circuit(const ElementCode& code, const Kernel& kernel, const CircuitOptions& options);

// The module without the logic and the ports that this kind of element does not need. No port changes its
// stage.
Module specialised(const ElementCircuit& element, const ElementKind& kind);

}  // namespace kpnc
