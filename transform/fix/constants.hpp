// Classifies floating-point constants, and the operations that fixed point can do exactly, such as x / 4 and
// floor(x).
#pragma once

#include <optional>

#include "model/fixed/fixed_type.hpp"
#include "model/scalar/expr.hpp"

namespace kpnc::fix {

// Whether no type holds it: NaN, an infinity, or a magnitude from 2^64 on, such as realmax.
bool is_beyond_numbers(double number);
// Whether it has at most 8 binary places, as 3 and 0.25 have. Such a constant stays exact, and needs no type.
bool is_short(double number);

// The fewest binary places that hold a finite number. Those of a whole number are 0.
int places_of(double number);

// The value, if the node is a constant float.
std::optional<double> constant_float(const Expr& node);
// If the node multiplies or divides by a constant power of two: the index of the other operand, and the
// factor with its sign.
std::optional<std::pair<size_t, double>> as_shift(const Expr& node);
// The rounding mode, if the node rounds a float to a whole number.
std::optional<fixed::Rounding> rounding_of(const Expr& node);
// The division in floor(a / b) and the like, or null. Its quotient is rounded only once, and so needs no
// type.
const Expr* rounded_division(const Expr& node);

}  // namespace kpnc::fix
