// Rewrites expressions into one canonical spelling, so that a pattern matches however they were written. No
// value changes.
#pragma once

#include <span>
#include <vector>

#include "model/scalar/expr.hpp"

namespace kpnc {

enum class Spelling : uint8_t {
  AsWritten,  // Equal expressions are shared, a > b is b < a, and an integer's -a is 0 - a.
  Idioms,  // Also, choices between integers become min, max and abs, and a clamp takes its lower limit first.
};

std::vector<ExprPtr> normal_form(std::span<const ExprPtr> roots, Spelling spelling);

// Whether the two operands may change places.
bool is_commutative(const Expr& node);

}  // namespace kpnc
