// Types, constants and single operations as text that is both C11 and C++17. It needs runtime/kpnc_math.h.
#pragma once

#include <span>
#include <string>

#include "model/scalar/expr.hpp"

namespace kpnc::c {

// "uint8_t", "double", "bool". An opaque type has the name of its stand-in, which KernelPrinter defines.
std::string type_name(const Type& type);

// A C literal with exactly the value's bits. An opaque value must be zero.
std::string literal(const Type& type, const Value& value = {});

// How tightly an expression's outermost operator binds.
enum class Strength : uint8_t { Loose, Sum, Product, Unary, Atom };

struct Term {
  std::string text;
  Strength strength = Strength::Atom;
};

// Wraps any C expression, and works out its Strength from the text.
Term term_of(std::string text);
// The text, in parentheses unless it binds at least as tightly as `strength`.
std::string at_least(Strength strength, const Term& term);

// For Op::Select and the operations after it.
Term operation(const Expr& node, std::span<const Term> operands);

}  // namespace kpnc::c
