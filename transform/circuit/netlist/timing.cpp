#include "transform/circuit/netlist/timing.hpp"

#include <algorithm>
#include <cmath>

namespace kpnc {

double adder_delay(int bits) { return bits <= 2 ? kLutDelay : 1.5 + 0.15 * bits; }

double rom_delay(int address_bits) { return kLutDelay * (1 + std::max(address_bits - 3, 0) / 2.0); }

double multiplier_delay(int a_bits, int b_bits, const Timing& timing) {
  if (timing.products == Products::InBlocks) return timing.block_delay;
  if (timing.products == Products::Whole)
    return timing.block_delay + (std::max(a_bits, b_bits) > kBlockBits ? adder_delay(a_bits + b_bits) : 0);
  // One LUT level for the partial products, a tree of 3:2 compressors, and a final adder.
  const double levels = std::ceil(std::log(std::min(a_bits, b_bits) / 2.0) / std::log(1.5));
  return kLutDelay * (1 + std::max(levels, 0.0)) + adder_delay(a_bits + b_bits);
}

double delay_of(const Module& module, Net net, const Timing& timing) {
  const Cell& cell = module.cells[net];
  const auto bits = [&](size_t input) { return module.cells[cell.inputs[input]].range.bits(); };
  const auto is_constant = [&](size_t input) {
    return module.cells[cell.inputs[input]].gate == Gate::Constant;
  };
  const int width = cell.range.bits();
  switch (cell.gate) {
    case Gate::Operator: return cell.unit->delay;
    case Gate::Add: return adder_delay(width);
    // A variable subtrahend needs a LUT before the carry chain, to invert it.
    case Gate::Subtract: return adder_delay(width) + (is_constant(1) ? 0 : kLutDelay);
    case Gate::Less: return adder_delay(std::max(bits(0), bits(1))) + kLutDelay;
    case Gate::Multiply: return multiplier_delay(bits(0), bits(1), timing);
    // Two gates fit in one look-up table.
    case Gate::And:
    case Gate::Or:
    case Gate::Xor: return kLutDelay / 2;
    case Gate::Equal: return kLutDelay * std::ceil(std::log2(bits(0) + (is_constant(1) ? 1 : bits(1))) / 2);
    case Gate::Mux: return kLutDelay * (width > 8 ? 1.5 : 1);
    case Gate::ShiftLeftBy:
    case Gate::ShiftRightBy: return kLutDelay * (bits(1) + 0.5);
    default: return 0;
  }
}

}  // namespace kpnc
