#include "model/polyhedra/index_expr.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/support/diagnostic.hpp"

#include "model/support/wide_int.hpp"

namespace kpnc {
namespace {

using IndexKind = IndexExpr::Kind;

int64_t checked(bool overflowed, const int64_t& result) {
  if (overflowed) throw UserError("too-large", {}, "a size or subscript does not fit in 64 bits");
  return result;
}

// The simplified result if an operand is neutral or absorbing, as in x + 0 or x * 0.
std::optional<IndexExpr> without_identity(IndexKind kind, const IndexExpr& a, const IndexExpr& b) {
  const auto neutral = [&](int64_t identity) -> std::optional<IndexExpr> {
    if (a.constant() == identity) return b;
    if (b.constant() == identity) return a;
    return std::nullopt;
  };
  switch (kind) {
    case IndexKind::Add:
    case IndexKind::Or: return neutral(0);
    case IndexKind::Sub: return b.constant() == 0 ? std::optional(a) : std::nullopt;
    case IndexKind::Mul:
    case IndexKind::And: return a.constant() == 0 || b.constant() == 0 ? IndexExpr(0) : neutral(1);
    case IndexKind::Min:
    case IndexKind::Max: return a == b ? std::optional(a) : std::nullopt;
    default: return std::nullopt;
  }
}

struct Infix {
  const char* symbol;
  int strength;
};

constexpr int kAtom = 7;

Infix infix_of(const IndexExpr& expr) {
  switch (expr.kind) {
    case IndexKind::Select: return {"", 0};
    case IndexKind::Or: return {"||", 1};
    case IndexKind::And: return {"&&", 2};
    case IndexKind::Eq: return {"==", 3};
    case IndexKind::Lt: return {"<", 3};
    case IndexKind::Le: return {"<=", 3};
    case IndexKind::Gt: return {">", 3};
    case IndexKind::Ge: return {">=", 3};
    case IndexKind::Add: return {"+", 4};
    case IndexKind::Sub: return {"-", 4};
    case IndexKind::Mul: return {"*", 5};
    case IndexKind::Div: return {"/", 5};
    case IndexKind::Rem: return {"%", 5};
    case IndexKind::Neg: return {"", 6};
    default: return {"", expr.value < 0 ? 6 : kAtom};
  }
}

}  // namespace

IndexExpr IndexExpr::make(Kind kind, std::vector<IndexExpr> operands) {
  const std::optional<int64_t> first = operands[0].constant();
  if (kind == Kind::Select) {
    if (first || operands[1] == operands[2]) return operands[first == 0 ? 2 : 1];
  } else if (kind == Kind::Neg) {
    if (first) return -*first;
    if (operands[0].kind == Kind::Neg) return operands[0].operands[0];
  } else {
    const std::optional<int64_t> second = operands[1].constant();
    if (first && second) return apply_binary(kind, *first, *second);
    if (std::optional<IndexExpr> rest = without_identity(kind, operands[0], operands[1])) return *rest;
    if (second && *second < 0 && (kind == Kind::Add || kind == Kind::Sub)) {
      return make(kind == Kind::Add ? Kind::Sub : Kind::Add, {operands[0], -*second});
    }
  }
  IndexExpr made;
  made.kind = kind;
  made.operands = std::move(operands);
  return made;
}

IndexExpr IndexExpr::counter(size_t number) {
  IndexExpr leaf(static_cast<int64_t>(number));
  leaf.kind = Kind::Counter;
  return leaf;
}

IndexExpr IndexExpr::parameter(std::string name) {
  IndexExpr leaf;
  leaf.kind = Kind::Parameter;
  leaf.name = std::move(name);
  return leaf;
}

std::optional<int64_t> IndexExpr::constant() const {
  return kind == Kind::Constant ? std::optional(value) : std::nullopt;
}

IndexExpr operator+(const IndexExpr& a, const IndexExpr& b) {
  return IndexExpr::make(IndexKind::Add, {a, b});
}
IndexExpr operator-(const IndexExpr& a, const IndexExpr& b) {
  return IndexExpr::make(IndexKind::Sub, {a, b});
}
IndexExpr operator*(const IndexExpr& a, const IndexExpr& b) {
  return IndexExpr::make(IndexKind::Mul, {a, b});
}
IndexExpr min(const IndexExpr& a, const IndexExpr& b) { return IndexExpr::make(IndexKind::Min, {a, b}); }
IndexExpr max(const IndexExpr& a, const IndexExpr& b) { return IndexExpr::make(IndexKind::Max, {a, b}); }

IndexExpr at_sizes(const IndexExpr& expr, const ParameterValues& values) {
  if (expr.operands.empty()) {
    const auto found = expr.kind == IndexKind::Parameter ? values.find(expr.name) : values.end();
    return found == values.end() ? expr : IndexExpr(found->second);
  }
  std::vector<IndexExpr> operands;
  for (const IndexExpr& operand : expr.operands) operands.push_back(at_sizes(operand, values));
  return IndexExpr::make(expr.kind, std::move(operands));
}

int64_t apply_binary(IndexKind kind, int64_t a, int64_t b) {
  int64_t result = 0;
  switch (kind) {
    case IndexKind::Add: return checked(__builtin_add_overflow(a, b, &result), result);
    case IndexKind::Sub: return checked(__builtin_sub_overflow(a, b, &result), result);
    case IndexKind::Mul: return checked(__builtin_mul_overflow(a, b, &result), result);
    case IndexKind::FloorDiv: return floor_quotient(a, b);
    case IndexKind::Div: return a / b;
    case IndexKind::Rem: return a % b;
    case IndexKind::Min: return std::min(a, b);
    case IndexKind::Max: return std::max(a, b);
    case IndexKind::Eq: return a == b;
    case IndexKind::Lt: return a < b;
    case IndexKind::Le: return a <= b;
    case IndexKind::Gt: return a > b;
    case IndexKind::Ge: return a >= b;
    case IndexKind::And: return a != 0 && b != 0;
    case IndexKind::Or: return a != 0 || b != 0;
    default: throw InternalError("not a binary index operation");
  }
}

int64_t evaluate(const IndexExpr& expr, std::span<const int64_t> counters) {
  const auto operand = [&](size_t at) { return evaluate(expr.operands[at], counters); };
  switch (expr.kind) {
    case IndexKind::Constant: return expr.value;
    case IndexKind::Counter: return counters[static_cast<size_t>(expr.value)];
    case IndexKind::Parameter: throw InternalError(fmt::format("parameter {} has no value", expr.name));
    case IndexKind::Neg: return -operand(0);
    case IndexKind::Select: return operand(operand(0) != 0 ? 1 : 2);
    default: return apply_binary(expr.kind, operand(0), operand(1));
  }
}

std::vector<int64_t> evaluate_all(const std::vector<IndexExpr>& exprs, std::span<const int64_t> counters) {
  std::vector<int64_t> values;
  values.reserve(exprs.size());
  for (const IndexExpr& expr : exprs) values.push_back(evaluate(expr, counters));
  return values;
}

std::string to_string(const IndexExpr& expr, const IndexSyntax& syntax) {
  const auto operand = [&](size_t at, int least_strength) {
    const std::string text = to_string(expr.operands[at], syntax);
    return infix_of(expr.operands[at]).strength < least_strength ? "(" + text + ")" : text;
  };
  const auto call = [&](const std::string& function) {
    return fmt::format("{}({}, {})", function, operand(0, 0), operand(1, 0));
  };
  const auto [symbol, strength] = infix_of(expr);
  const auto number = static_cast<size_t>(expr.value);
  switch (expr.kind) {
    case IndexKind::Constant: return std::to_string(expr.value);
    case IndexKind::Counter:
      return number < syntax.counters.size() ? syntax.counters[number] : fmt::format("c{}", number);
    case IndexKind::Parameter: return syntax.parameter ? syntax.parameter(expr.name) : expr.name;
    case IndexKind::Neg: return "-" + operand(0, kAtom);
    case IndexKind::Min: return call(syntax.min);
    case IndexKind::Max: return call(syntax.max);
    case IndexKind::FloorDiv: return call(syntax.floor_div);
    case IndexKind::Select: return fmt::format("{} ? {} : {}", operand(0, 1), operand(1, 1), operand(2, 0));
    case IndexKind::Or:
      return fmt::format("{} || {}", operand(0, expr.operands[0].kind == IndexKind::Or ? 1 : 3),
                         operand(1, 3));
    default:
      return fmt::format("{} {} {}", operand(0, strength == 3 ? 4 : strength), symbol,
                         operand(1, strength + 1));
  }
}

}  // namespace kpnc
