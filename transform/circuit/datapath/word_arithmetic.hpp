// Exact integer arithmetic out of a module's gates.
#pragma once

#include <vector>

#include "transform/circuit/netlist/module_builder.hpp"
#include "transform/circuit/netlist/timing.hpp"

namespace kpnc {

struct Term {
  Net net;
  WideInt factor;
};

// The sum of the terms and the constant, with shifts and adders alone.
Net weighted_sum(ModuleBuilder& builder, const std::vector<Term>& terms, WideInt constant = 0);

// A multiplier, split as `timing` says. Only the low `wanted_bits` of the result need to be right.
Net product(ModuleBuilder& builder, Net a, Net b, const Timing& timing, int wanted_bits = 128);

struct Division {
  Net quotient;
  Net remainder;
};

// A restoring divider, which rounds down. The divisor must not be negative, and must be a constant if the
// dividend can be negative. With a divisor of zero, the result is unspecified.
Division divide(ModuleBuilder& builder, Net dividend, Net divisor);

// Entry k is the AND of all conditions but k, and one more entry is the AND of all. That joins valid/ready
// handshakes with no path from a port's valid to its own ready.
std::vector<Net> all_but_each(ModuleBuilder& builder, const std::vector<Net>& conditions);
// The OR of the conditions, as a balanced tree.
Net any_of(ModuleBuilder& builder, std::vector<Net> conditions);

Net magnitude(ModuleBuilder& builder, Net net);
Net smaller(ModuleBuilder& builder, Net a, Net b);
Net larger(ModuleBuilder& builder, Net a, Net b);
Net clamp(ModuleBuilder& builder, Net net, const Range& limits);

}  // namespace kpnc
