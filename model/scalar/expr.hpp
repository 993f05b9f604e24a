// Typed expression graphs. Nodes are immutable and shared; a shared node is evaluated once.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "model/scalar/op.hpp"
#include "model/scalar/value.hpp"
#include "model/support/diagnostic.hpp"

namespace kpnc {

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;

struct Expr {
  Op op;
  Type type;
  std::vector<ExprPtr> operands;
  size_t slot = 0;
  Value value;  // Of a Constant.
  Location location;
};

// A constant with no bit set, which -0.0 is not.
inline bool is_zero(const ExprPtr& expr) { return expr->op == Op::Constant && expr->value.bits == 0; }

ExprPtr make_constant(const Type& type, const Value& value = {});
ExprPtr make_bool(bool truth);
ExprPtr make_int64(int64_t number);
// The number, converted to the type as Op::Convert does.
ExprPtr make_number(const Type& type, double number);
ExprPtr make_leaf(Op op, const Type& type, size_t slot, const Location& location = {});

// These check the operands' types, and fold constants and decided selections.
ExprPtr make_op(Op op, std::vector<ExprPtr> operands, const Location& location = {});
ExprPtr make_conversion(Op conversion, const Type& to, const ExprPtr& operand, const Location& location = {});

ExprPtr make_element(size_t variable, const Type& type, const ExprPtr& offset, const Location& location = {});
ExprPtr make_load(size_t memory, const Type& type, const ExprPtr& guard, std::vector<ExprPtr> subscripts,
                  const Location& location = {});
ExprPtr make_call(size_t function, const ExprPtr& guard, std::vector<ExprPtr> arguments,
                  const Location& location = {});
ExprPtr make_result(const ExprPtr& call, size_t result, const Type& type);

// Every node that the roots reach, once, operands first and otherwise from left to right.
std::vector<ExprPtr> in_evaluation_order(std::span<const ExprPtr> roots);

// The graphs with each node replaced by what `replace` returns for it, operands first. Sharing is kept.
std::vector<ExprPtr> rewrite(std::span<const ExprPtr> roots,
                             const std::function<ExprPtr(const ExprPtr&)>& replace);

// Whether the graphs compute the same from the same leaves, node for node.
bool is_same_graph(const ExprPtr& a, const ExprPtr& b);

// (a, m), if the node is a - m * floor(a / m), which is how MATLAB's mod is lowered.
std::optional<std::pair<ExprPtr, ExprPtr>> as_modulus(const Expr& node);

// In prefix form, for tests and messages: "add(operand0, 1)".
std::string to_string(const ExprPtr& expr);

}  // namespace kpnc
