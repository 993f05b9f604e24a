// Operations on Numbers. Each builds the expression, and keeps the value known where it can.
#pragma once

#include "frontend/c/nests/nest_walk.hpp"

namespace kpnc::c_source {

// If `known` is affine and covers the active iterations, it replaces the expression.
Number number_of(NestWalk& walk, const ExprPtr& expr, const std::optional<Polynomial>& known);
// Computes the value from counters and sizes.
Number number_of(NestWalk& walk, const Type& type, const Polynomial& known);

Number converted(NestWalk& walk, const Type& to, const Number& from, const Location& location);
// These two apply C's usual arithmetic conversions first.
Number arithmetic(NestWalk& walk, Op op, const Number& left, const Number& right, const Location& location);
Condition comparison(NestWalk& walk, Op op, const Number& left, const Number& right,
                     const Location& location);
// 1 or 0.
Number from_condition(NestWalk& walk, const Condition& condition, const Type& type);
// test ? arm(true) : arm(false). Each arm reads its operands only in the iterations that may take it.
Number choose(NestWalk& walk, const Condition& test, const std::function<Number(bool)>& arm,
              const Location& location);

// The known value of the expression `node`. Throws NotStatic, with `what` as the subject, if there is none.
Polynomial require_affine(NestWalk& walk, const Number& number, const Node& node, const std::string& what);
// The rest of a sentence, such as "depends on the data".
std::string why_not_affine(const NestWalk& walk, const Node& node);

}  // namespace kpnc::c_source
