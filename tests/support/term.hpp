// Expressions for the programs and trees that tests write directly.
#pragma once

#include <utility>

#include "model/scalar/expr.hpp"

namespace kpnc::sketch {

// An expression that reads like the source.
struct Term {
  Term(ExprPtr expr) : expr(std::move(expr)) {}
  Term(int number) : expr(make_int64(number)) {}
  Term to(const Type& type) const { return make_conversion(Op::Convert, type, expr); }
  ExprPtr expr;
};

// Both operands take the type of the first, or of the second if the first is a constant.
inline Term operation(Op op, const Term& a, const Term& b) {
  const Type& type = (a.expr->op == Op::Constant ? b : a).expr->type;
  return make_op(op, {a.to(type).expr, b.to(type).expr});
}

inline Term operator+(const Term& a, const Term& b) { return operation(Op::Add, a, b); }
inline Term operator-(const Term& a, const Term& b) { return operation(Op::Sub, a, b); }
inline Term operator*(const Term& a, const Term& b) { return operation(Op::Mul, a, b); }
inline Term operator<(const Term& a, const Term& b) { return operation(Op::Lt, a, b); }

}  // namespace kpnc::sketch
