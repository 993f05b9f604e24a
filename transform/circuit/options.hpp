// What the user can ask of hardware.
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
  // If set, the circuit is only good for counting cycles. A plain delay stands in for whatever `latencies`
  // names, and for whatever has no hardware, which is listed here instead of refused.
  Unbuilt* unbuilt = nullptr;
  RegisterMap registers;
  isl::set run_time_sizes =
      all_parameters();  // The values that registers may give the sizes that stay symbolic.
  bool is_video = false;

  // With the greatest value of each of those.
  ParameterValues largest_sizes() const;
  // At any of them, the expression is no larger.
  int64_t most(const IndexExpr& expr) const;
};

}  // namespace kpnc
