#include "analysis/resources/net_use.hpp"

#include <algorithm>
#include <climits>

namespace kpnc::logic {
namespace {

// How many low bits of one input are needed for the low `bits` of the cell's result.
int bits_needed(const Cell& cell, size_t input, int bits) {
  switch (cell.gate) {
    case Gate::Operator:
    case Gate::Equal:
    case Gate::Less:
    case Gate::Multiply:  // Yosys does not narrow the factors for the product's sake.
    case Gate::ShiftRightBy: return INT_MAX;
    case Gate::ShiftLeftBy: return input == 0 ? bits : INT_MAX;
    case Gate::ShiftRight: return bits + cell.amount;
    case Gate::ShiftLeft:
    case Gate::Join: return input == 0 ? std::max(bits - cell.amount, 1) : std::clamp(cell.amount, 1, bits);
    default: return bits;
  }
}

}  // namespace

std::vector<NetUse> uses_of(const Module& module) {
  std::vector<NetUse> uses(module.cells.size());
  std::vector<Net> pending;
  const auto need = [&](Net net, int bits) {
    bits = std::min(bits, module.cells[net].range.bits());
    if (bits <= uses[net].bits) return;
    uses[net].bits = bits;
    pending.push_back(net);
  };
  const auto read_by = [&](const std::vector<Port>& ports, bool is_output) {
    for (const Port& port : ports) {
      need(port.net, port.bits);
      if (port.is_output == is_output) ++uses[port.net].readers;
    }
  };
  read_by(module.ports, true);
  for (const Instance& instance : module.instances) read_by(instance.ports, false);
  while (!pending.empty()) {
    const Net net = pending.back();
    pending.pop_back();
    const Cell& cell = module.cells[net];
    for (size_t at = 0; at < cell.inputs.size(); ++at)
      need(cell.inputs[at], bits_needed(cell, at, uses[net].bits));
  }
  for (Net net = 0; net < uses.size(); ++net) {
    if (uses[net].bits == 0) continue;
    for (const Net input : module.cells[net].inputs) ++uses[input].readers;
  }
  for (Net net = uses.size(); net-- > 0;) {
    const Cell& cell = module.cells[net];
    if (uses[net].bits == 0 || cell.inputs.empty() || uses[cell.inputs[0]].readers != 1) continue;
    const bool is_passed_on = cell.gate == Gate::Resize || cell.gate == Gate::Wire;
    uses[cell.inputs[0]].feeds_only_a_register =
        cell.gate == Gate::Register || (is_passed_on && uses[net].feeds_only_a_register);
  }
  return uses;
}

}  // namespace kpnc::logic
