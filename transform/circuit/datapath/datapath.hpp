// A firing's expression graph as combinational logic, with the functions that it calls unrolled into it.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "model/program/kernel.hpp"
#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

// What stands for the leaves of a graph, and for what it reads and reports.
struct DatapathLeaves {
  std::vector<Number> operands;
  std::vector<Net> indices;
  std::vector<Net> tests;
  std::function<Number(size_t memory)> variable;             // Outside any function.
  std::function<Number(const Expr& load, Net offset)> load;  // Whatever its guard.
  std::function<void(const Note& check, Net fails)> fail;    // May be null.
};

// The values of the roots. Throws UserError, at its line, for whatever has no hardware.
std::vector<Number> build_datapath(Numbers& numbers, const Kernel& kernel, std::span<const ExprPtr> roots,
                                   const DatapathLeaves& leaves);

}  // namespace kpnc
