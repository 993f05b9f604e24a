#include "backend/c/operations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

namespace kpnc::c {
namespace {

// "i32", "u8" or "f64", as in the names of kpnc_math.h.
std::string suffix(const Type& type) {
  return fmt::format("{}{}", type.is_float() ? 'f' : type.is_signed() ? 'i' : 'u', type.bits());
}

std::string float_literal(const Type& type, const Value& value) {
  const double number = value.as_float();
  if (!std::isfinite(number)) {
    return fmt::format("{}{}{}", std::signbit(number) ? "-" : "", type == Kind::F64 ? "(double)" : "",
                       std::isnan(number) ? "NAN" : "INFINITY");
  }
  std::string text = to_string(type, value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return type == Kind::F32 ? text + "f" : text;
}

Term call(std::string_view function, std::span<const Term> operands) {
  return {fmt::format("{}({}{}{})", function, operands[0].text, operands.size() > 1 ? ", " : "",
                      operands.size() > 1 ? operands[1].text : "")};
}

Term helper(const Expr& node, std::span<const Term> operands) {
  return call(fmt::format("kpnc_{}_{}", name_of(node.op), suffix(node.type)), operands);
}

// A left-associative operator. The right operand gets parentheses, since floating-point sums must keep their
// grouping.
Term chain(std::string_view symbol, Strength strength, std::span<const Term> operands) {
  const auto tighter = static_cast<Strength>(static_cast<int>(strength) + 1);
  return {fmt::format("{} {} {}", at_least(strength, operands[0]), symbol, at_least(tighter, operands[1])),
          strength};
}

Term loose(std::string_view symbol, std::span<const Term> operands) {
  return {fmt::format("{} {} {}", at_least(Strength::Sum, operands[0]), symbol,
                      at_least(Strength::Sum, operands[1])),
          Strength::Loose};
}

Term comparison(const Expr& node, std::span<const Term> operands) {
  constexpr std::string_view kSymbols[] = {"==", "!=", "<", "<=", ">", ">="};
  const std::string_view symbol = kSymbols[static_cast<int>(node.op) - static_cast<int>(Op::Eq)];
  if (node.operands[0]->type != Kind::Bool) return loose(symbol, operands);
  return {fmt::format("{} {} {}", at_least(Strength::Atom, operands[0]), symbol,
                      at_least(Strength::Atom, operands[1])),
          Strength::Loose};
}

Term conversion(const Expr& node, std::span<const Term> operands) {
  const Type& to = node.type;
  const Type& from = node.operands[0]->type;
  if (node.op == Op::Reinterpret) return helper(node, operands);
  if (to == Kind::Bool) return {at_least(Strength::Sum, operands[0]) + " != 0", Strength::Loose};
  if (to == Kind::F32 && from == Kind::F64) return call("kpnc_single", operands);
  if (from.is_float() && to.is_integer()) {
    const char* verb = node.op == Op::Saturate ? "saturate" : "truncate";
    return call(fmt::format("kpnc_{}_{}_{}", verb, suffix(to), suffix(from)), operands);
  }
  if (node.op == Op::Saturate && (from.lowest() < to.lowest() || from.highest() > to.highest())) {
    const Type holder = from == Kind::U64 ? Kind::U64 : from.highest() > INT32_MAX ? Kind::I64 : Kind::I32;
    return call(fmt::format("kpnc_saturate_{}_{}", suffix(to), suffix(holder)), operands);
  }
  return {fmt::format("({}){}", type_name(to), at_least(Strength::Unary, operands[0])), Strength::Unary};
}

// GCC 12 folds 0.0 - x to -x where it sees that x is not -0, as in 0.0 - (double)n or 0.0 - fabs(y). That is
// wrong for x = 0. It also brings -x + 0.0 and x / -1.0 + 0.0 to that form first. The fold does not look
// through a variable or a call, so risky sums go through a helper function.
Term sum(const Expr& node, std::span<const Term> operands) {
  const auto may_negate = [](const ExprPtr& term) {
    return term->op == Op::Neg || term->op == Op::Div || term->op == Op::Select;
  };
  const Op right = node.operands[1]->op;
  const bool is_hidden = node.op == Op::Add || right <= Op::Variable || right == Op::Mul;
  if (!is_hidden || std::ranges::any_of(node.operands, may_negate)) return helper(node, operands);
  return chain(node.op == Op::Add ? "+" : "-", Strength::Sum, operands);
}

Term float_operation(const Expr& node, std::span<const Term> operands) {
  const char* precision = node.type == Kind::F32 ? "f" : "";
  switch (node.op) {
    case Op::Add:
    case Op::Sub: return sum(node, operands);
    case Op::Div: return chain("/", Strength::Product, operands);
    case Op::Neg: return {"-" + at_least(Strength::Atom, operands[0]), Strength::Unary};
    case Op::Rem: return call(fmt::format("fmod{}", precision), operands);
    case Op::Abs: return call(fmt::format("fabs{}", precision), operands);
    case Op::OwnHypot: return call("kpnc_own_hypot_" + suffix(node.type), operands);
    // IEEE 754 allows these only one result, so the C compiler may fold them freely.
    case Op::Sqrt:
    case Op::Floor:
    case Op::Ceil:
    case Op::Trunc:
    case Op::Rint:
    case Op::Copysign: return call(fmt::format("{}{}", name_of(node.op), precision), operands);
    default: return helper(node, operands);
  }
}

Term logical_operation(Op op, std::span<const Term> operands) {
  if (op == Op::Not) return {"!" + at_least(Strength::Atom, operands[0]), Strength::Unary};
  const char* symbol = op == Op::And ? "&&" : op == Op::Or ? "||" : "!=";
  return {fmt::format("{} {} {}", at_least(Strength::Atom, operands[0]), symbol,
                      at_least(Strength::Atom, operands[1])),
          Strength::Loose};
}

}  // namespace

std::string type_name(const Type& type) {
  switch (type.kind) {
    case Kind::Bool: return "bool";
    case Kind::F32: return "float";
    case Kind::F64: return "double";
    case Kind::Opaque: {
      std::string name = "kpnc_token_" + type.opaque_name;
      for (char& character : name)
        character = std::isalnum(static_cast<unsigned char>(character)) ? character : '_';
      return name;
    }
    default: return type.name() + "_t";
  }
}

std::string literal(const Type& type, const Value& value) {
  if (type.kind == Kind::Opaque) {
    ensure(!value.opaque, "an opaque constant is zero");
    return type_name(type) + "_zero";
  }
  if (type == Kind::Bool) return value.as_bool() ? "true" : "false";
  if (type.is_float()) return float_literal(type, value);
  if (!type.is_signed()) return to_string(type, value) + (type.bits() >= 32 ? "u" : "");
  // C has no negative literals, and the lowest value's magnitude does not fit its type.
  return type.bits() >= 32 && value.as_int() == type.lowest() ? fmt::format("INT{}_MIN", type.bits())
                                                              : to_string(type, value);
}

Term term_of(std::string text) {
  int depth = 0;
  Strength strength = std::string_view("(-+!~*&").find(text.front()) == std::string_view::npos
                          ? Strength::Atom
                          : Strength::Unary;
  for (size_t at = 0; at < text.size(); ++at) {
    const char character = text[at];
    if (character == '(' || character == '[') ++depth;
    if (character == ')' || character == ']') --depth;
    const bool is_arrow = text.compare(character == '>' && at > 0 ? at - 1 : at, 2, "->") == 0;
    const bool is_operator = std::string_view(" +-*/%<>=&|^?,").find(character) != std::string_view::npos;
    if (at > 0 && depth == 0 && is_operator && !is_arrow) strength = Strength::Loose;
  }
  return {std::move(text), strength};
}

std::string at_least(Strength strength, const Term& term) {
  return term.strength >= strength ? term.text : "(" + term.text + ")";
}

Term operation(const Expr& node, std::span<const Term> operands) {
  if (node.op == Op::Select) {
    return {fmt::format("{} ? {} : {}", at_least(Strength::Sum, operands[0]),
                        at_least(Strength::Sum, operands[1]), at_least(Strength::Sum, operands[2])),
            Strength::Loose};
  }
  if (is_conversion(node.op)) return conversion(node, operands);
  if (is_comparison(node.op)) return comparison(node, operands);
  if (node.type.is_float()) return float_operation(node, operands);
  return node.type == Kind::Bool ? logical_operation(node.op, operands) : helper(node, operands);
}

}  // namespace kpnc::c
