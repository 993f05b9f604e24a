#include "model/scalar/expr.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "model/scalar/arithmetic.hpp"

namespace kpnc {
namespace {

bool is_constant(const ExprPtr& expr) { return expr->op == Op::Constant; }

size_t arity(Op op) {
  if (op == Op::Select) return 3;
  const bool unary =
      op == Op::Neg || op == Op::Abs || op == Op::Not || (is_library_function(op) && op < Op::Pow);
  return unary ? 1 : 2;
}

bool accepts(Op op, const Type& type) {
  const bool is_bool = type.kind == Kind::Bool;
  if (op == Op::Select) return type.kind != Kind::Tuple;
  if (is_library_function(op)) return type.is_float();
  if (is_comparison(op)) return type.is_float() || type.is_integer() || is_bool;
  if (op >= Op::And && op <= Op::Not) return type.is_integer() || is_bool;
  return type.is_integer() || (type.is_float() && op >= Op::Add && op <= Op::Max);
}

// The type of the operation's result.
Type check_operands(Op op, const std::vector<ExprPtr>& operands) {
  bool fit = op >= Op::Select && operands.size() == arity(op);
  if (fit) {
    const Type& type = operands[op == Op::Select ? 1 : 0]->type;
    const Type& last = operands.back()->type;
    fit = accepts(op, type) && (op == Op::Shl || op == Op::Shr ? last.is_integer() : last == type) &&
          (op != Op::Select || operands[0]->type == Kind::Bool);
    if (fit) return is_comparison(op) ? Kind::Bool : type;
  }
  std::string types;
  for (const ExprPtr& operand : operands) types += " " + operand->type.name();
  throw InternalError(fmt::format("{} does not take the operands{}", name_of(op), types));
}

// What the node simplifies to if a constant decides it, as in `true ? a : b` or `x && false`. Otherwise null.
ExprPtr deciding_operand(const Expr& expr) {
  const std::vector<ExprPtr>& operands = expr.operands;
  if (expr.op == Op::Select) {
    if (is_constant(operands[0])) return operands[operands[0]->value.as_bool() ? 1 : 2];
    return operands[1] == operands[2] ? operands[1] : nullptr;
  }
  if ((expr.op == Op::And || expr.op == Op::Or) && expr.type == Kind::Bool) {
    for (size_t side = 0; side < 2; ++side) {
      if (!is_constant(operands[side])) continue;
      return operands[operands[side]->value.as_bool() == (expr.op == Op::Or) ? side : 1 - side];
    }
  }
  return nullptr;
}

ExprPtr fold(Expr expr) {
  if (expr.op >= Op::Select) {
    if (ExprPtr decided = deciding_operand(expr)) return decided;
    if (std::all_of(expr.operands.begin(), expr.operands.end(), is_constant)) {
      std::vector<Value> values;
      for (const ExprPtr& operand : expr.operands) values.push_back(operand->value);
      return make_constant(expr.type, apply(expr.op, expr.type, expr.operands[0]->type, values));
    }
  }
  return std::make_shared<Expr>(std::move(expr));
}

}  // namespace

ExprPtr make_constant(const Type& type, const Value& value) {
  return std::make_shared<Expr>(Expr{.op = Op::Constant, .type = type, .value = value});
}

ExprPtr make_bool(bool truth) { return make_constant(Kind::Bool, Value::of_int(truth)); }

ExprPtr make_int64(int64_t number) { return make_constant(Kind::I64, Value::of_int(number)); }

ExprPtr make_number(const Type& type, double number) {
  return make_conversion(Op::Convert, type, make_constant(Kind::F64, Value::of_float(number)));
}

ExprPtr make_leaf(Op op, const Type& type, size_t slot, const Location& location) {
  return std::make_shared<Expr>(Expr{.op = op, .type = type, .slot = slot, .location = location});
}

ExprPtr make_op(Op op, std::vector<ExprPtr> operands, const Location& location) {
  const Type type = check_operands(op, operands);
  return fold({.op = op, .type = type, .operands = std::move(operands), .location = location});
}

ExprPtr make_conversion(Op conversion, const Type& to, const ExprPtr& operand, const Location& location) {
  if (operand->type == to) return operand;
  ensure(to.kind <= Kind::F64 && operand->type.kind <= Kind::F64, "only numbers are converted");
  ensure(conversion != Op::Saturate || to.is_integer(), "only integers saturate");
  return fold({.op = conversion, .type = to, .operands = {operand}, .location = location});
}

ExprPtr make_element(size_t variable, const Type& type, const ExprPtr& offset, const Location& location) {
  ensure(offset->type == Kind::I64, "an offset is an int64");
  return fold(
      {.op = Op::Element, .type = type, .operands = {offset}, .slot = variable, .location = location});
}

ExprPtr make_load(size_t memory, const Type& type, const ExprPtr& guard, std::vector<ExprPtr> subscripts,
                  const Location& location) {
  if (is_zero(guard)) return make_constant(type);
  subscripts.insert(subscripts.begin(), guard);
  return fold({.op = Op::Load,
               .type = type,
               .operands = std::move(subscripts),
               .slot = memory,
               .location = location});
}

ExprPtr make_call(size_t function, const ExprPtr& guard, std::vector<ExprPtr> arguments,
                  const Location& location) {
  ensure(guard->type == Kind::Bool, "a guard is logical");
  arguments.insert(arguments.begin(), guard);
  return fold({.op = Op::Call,
               .type = Kind::Tuple,
               .operands = std::move(arguments),
               .slot = function,
               .location = location});
}

ExprPtr make_result(const ExprPtr& call, size_t result, const Type& type) {
  ensure(call->op == Op::Call, "only a call has results");
  return fold(
      {.op = Op::Result, .type = type, .operands = {call}, .slot = result, .location = call->location});
}

std::vector<ExprPtr> in_evaluation_order(std::span<const ExprPtr> roots) {
  std::vector<ExprPtr> order;
  std::unordered_set<const Expr*> seen;
  // An explicit stack, because an unrolled sum makes a graph as deep as it is long.
  std::vector<std::pair<ExprPtr, size_t>> stack;
  for (const ExprPtr& root : roots) {
    if (seen.insert(root.get()).second) stack.emplace_back(root, 0);
    while (!stack.empty()) {
      auto& [node, next] = stack.back();
      if (next == node->operands.size()) {
        order.push_back(node);
        stack.pop_back();
      } else if (const ExprPtr operand = node->operands[next++]; seen.insert(operand.get()).second) {
        stack.emplace_back(operand, 0);
      }
    }
  }
  return order;
}

std::vector<ExprPtr> rewrite(std::span<const ExprPtr> roots,
                             const std::function<ExprPtr(const ExprPtr&)>& replace) {
  std::unordered_map<const Expr*, ExprPtr> replaced;
  for (const ExprPtr& node : in_evaluation_order(roots)) {
    Expr copy = *node;
    for (ExprPtr& operand : copy.operands) operand = replaced.at(operand.get());
    if (copy.operands == node->operands) {
      replaced[node.get()] = replace(node);
      continue;
    }
    // If the node folds to one of its operands, that operand has been through `replace` already.
    const ExprPtr decided = deciding_operand(copy);
    replaced[node.get()] = decided ? decided : replace(fold(std::move(copy)));
  }
  std::vector<ExprPtr> results;
  for (const ExprPtr& root : roots) results.push_back(replaced.at(root.get()));
  return results;
}

bool is_same_graph(const ExprPtr& a, const ExprPtr& b) {
  std::set<std::pair<const Expr*, const Expr*>> compared;
  std::vector<std::pair<const Expr*, const Expr*>> left = {{a.get(), b.get()}};
  while (!left.empty()) {
    const auto [x, y] = left.back();
    left.pop_back();
    if (x == y || !compared.emplace(x, y).second) continue;
    if (x->op != y->op || x->type != y->type || x->slot != y->slot || x->value.bits != y->value.bits ||
        x->operands.size() != y->operands.size())
      return false;
    for (size_t at = 0; at < x->operands.size(); ++at)
      left.emplace_back(x->operands[at].get(), y->operands[at].get());
  }
  return true;
}

std::optional<std::pair<ExprPtr, ExprPtr>> as_modulus(const Expr& node) {
  if (node.op != Op::Sub || node.operands[1]->op != Op::Mul) return std::nullopt;
  const std::vector<ExprPtr>& factors = node.operands[1]->operands;
  if (factors[1]->op != Op::Floor || factors[1]->operands[0]->op != Op::Div) return std::nullopt;
  const std::vector<ExprPtr>& divided = factors[1]->operands[0]->operands;
  if (!is_same_graph(divided[0], node.operands[0]) || !is_same_graph(divided[1], factors[0]))
    return std::nullopt;
  return std::pair(node.operands[0], factors[0]);
}

std::string to_string(const ExprPtr& expr) {
  if (is_constant(expr)) return to_string(expr->type, expr->value);
  std::string text(name_of(expr->op));
  if (expr->op <= Op::Result) text += std::to_string(expr->slot);
  if (is_conversion(expr->op)) text += "_" + expr->type.name();
  for (const ExprPtr& operand : expr->operands) {
    text += (&operand == expr->operands.data() ? "(" : ", ") + to_string(operand);
  }
  return expr->operands.empty() ? text : text + ")";
}

}  // namespace kpnc
