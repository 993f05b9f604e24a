// Runs the implementations of custom operators by themselves, and compares them with their definitions.
#pragma once

#include <span>

#include "driver/tools/compilers.hpp"
#include "model/circuit/circuit.hpp"
#include "model/scalar/custom_operator.hpp"

namespace kpnc {

// An implementation that does not build, or does not give its definition's bits.
class WrongOperator : public UserError {
 public:
  using UserError::UserError;
};

// Both checks throw WrongOperator. Every operator given here must have a C function.
void check_c_functions(std::span<const OperatorPtr> operators, Dialect dialect);
// Simulates each distinct instance in the circuit, with stalls.
void check_verilog_modules(const Circuit& circuit);

}  // namespace kpnc
