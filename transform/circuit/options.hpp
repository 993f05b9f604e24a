// The options for building a Circuit.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "model/circuit/circuit.hpp"
#include "model/scalar/expr.hpp"
#include "transform/circuit/netlist/timing.hpp"

namespace kpnc {

// The operations and calls that have no hardware, each with the reason.
using Unbuilt = std::map<const Expr*, Note>;

struct CircuitOptions {
  ParameterValues sizes;
  Timing timing;
  std::map<std::string, int64_t> latencies;  // Of floating-point operators, by the name of the operation.
  std::set<std::string> fixed_channels;      // Those whose size the user chose.
  // If set, the circuit is only good for counting cycles. A plain delay replaces each operation that
  // `latencies` names, and each one without hardware, which is listed here instead of refused.
  Unbuilt* unbuilt = nullptr;
  RegisterMap registers;
  // The valid values of the sizes that registers set.
  isl::set run_time_sizes = all_parameters();
  bool is_video = false;

  // `sizes`, plus the maximum of each size that a register sets.
  ParameterValues largest_sizes() const;
  // An upper bound on the expression, over all values of the size registers.
  int64_t most(const IndexExpr& expr) const;
};

}  // namespace kpnc
