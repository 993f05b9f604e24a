// Division, roots and the elementary functions in fixed point.
#pragma once

#include "model/fixed/fixed_number.hpp"

namespace kpnc::fix {

using fixed::FixedNumber;

// Thrown if a type asks for more bits than the function can be computed with.
struct TooPrecise {};

// a / b at the type's fraction length, in a word that is long enough not to overflow. x / 0 lies outside the
// type, and 0 / 0 is 0.
FixedNumber quotient(const FixedNumber& a, const FixedNumber& b, const fixed::FixedType& type,
                     fixed::Rounding rounding);

// The function's value, which the caller must quantise to the type. It is then within one unit in the last
// place, or overflows if the true value is too large. An argument outside the domain counts as the nearest
// one inside. For a unary function, pass `a` as `b` too. Nothing if the operation has no fixed-point form.
std::optional<FixedNumber> function_value(Op op, const FixedNumber& a, const FixedNumber& b,
                                          const fixed::FixedType& type);

}  // namespace kpnc::fix
