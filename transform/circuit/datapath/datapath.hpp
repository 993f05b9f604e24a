// Builds an expression graph as combinational logic. Called functions are inlined, and their loops unrolled.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "model/program/kernel.hpp"
#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

// The caller's nets for the leaves of a graph, and its callbacks for memory reads and run-time checks.
struct DatapathLeaves {
  std::vector<Number> operands;
  std::vector<Net> indices;
  std::vector<Net> tests;
  std::function<Number(size_t memory)> variable;             // A scalar of a Machine.
  std::function<Number(const Expr& load, Net offset)> load;  // It need not heed the load's guard.
  std::function<void(const Note& check, Net fails)> fail;    // May be null.
};

// The values of the roots. Throws UserError, at its line, for whatever has no hardware.
std::vector<Number> build_datapath(Numbers& numbers, const Kernel& kernel, std::span<const ExprPtr> roots,
                                   const DatapathLeaves& leaves);

}  // namespace kpnc
