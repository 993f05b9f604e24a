// A static nested-loop program, in no particular language: what front ends make.
#pragma once

#include <vector>

#include "model/program/computation.hpp"
#include "model/program/kernel.hpp"

namespace kpnc {

struct Read : Access {
  // The read supplies the old value for a write under a test on data: `if c, y = v` becomes `y = c ? v : y`.
  // If the element has no old value, that is no fault, and the operand is zero.
  bool keeps_old_value = false;
};

// A firing reads, computes, then writes in order.
struct Statement : Computation {
  std::vector<Read> reads;     // Op::Operand. Outside the read's domain the operand is not used.
  std::vector<Access> writes;  // writes[k] receives values[k], in every firing.
  // The schedule tree, as the path to this statement: it is child position[0] of the program, child
  // position[1] of the outermost loop, and so on. Two statements share loop k if they agree up to
  // position[k].
  std::vector<int> position;
};

struct Program {
  Kernel kernel;
  std::vector<Statement> statements;  // In the order of their positions.
};

// Firing -> [position[0], x0, position[1], x1, ...], padded with zeros for a program `depth` loops deep.
isl::multi_aff original_time(const std::vector<int>& position, size_t depth);
size_t loop_depth(const Program& program);

}  // namespace kpnc
