// States the invariants of a Program, and those of its pieces that other forms share.
// All of these throw InternalError if one is broken.
#pragma once

#include <span>

#include "model/passes/invariants.hpp"
#include "model/program/program.hpp"

namespace kpnc {

void verify(const Program& program, std::string_view after_pass);

// Its sizes, arrays, interface and functions.
void verify_kernel(const Invariants& check, const Kernel& kernel);
void verify_function(const Invariants& check, const Kernel& kernel, size_t number);
// Checks the types in its graph and the ranks of its accesses, but neither their bounds nor its position.
void verify_statement(const Invariants& check, const Kernel& kernel, const Statement& statement);
// Checks that every firing writes, and that no access leaves its array.
void verify_accesses(const Invariants& check, const Kernel& kernel, const Statement& statement);
// `operands` are the types of what a firing reads.
void verify_computation(const Invariants& check, const Kernel& kernel, const Computation& computation,
                        std::span<const Type> operands);

// What the leaves of a graph may name.
struct ExprScope {
  std::span<const Type> operands;
  size_t indices = 0;
  size_t tests = 0;
  std::span<const Variable> variables;
  std::span<const Function> functions;
};

void verify_expressions(const Invariants& check, std::span<const ExprPtr> roots, const ExprScope& scope);

}  // namespace kpnc
