#include "model/scalar/op.hpp"

#include <algorithm>
#include <array>

namespace kpnc {
namespace {

// In the order of Op.
constexpr auto kNames = std::to_array<std::string_view>(
    {"constant", "operand", "index",    "test",        "variable", "load",    "element", "call",    "result",
     "select",   "convert", "saturate", "reinterpret", "add",      "sub",     "mul",     "div",     "rem",
     "neg",      "abs",     "min",      "max",         "add_sat",  "sub_sat", "mul_sat", "div_sat", "eq",
     "ne",       "lt",      "le",       "gt",          "ge",       "and",     "or",      "xor",     "not",
     "shl",      "shr",     "sqrt",     "floor",       "ceil",     "round",   "trunc",   "rint",    "cbrt",
     "exp",      "exp2",    "expm1",    "log",         "log2",     "log10",   "log1p",   "sin",     "cos",
     "tan",      "asin",    "acos",     "atan",        "sinh",     "cosh",    "tanh",    "asinh",   "acosh",
     "atanh",    "erf",     "erfc",     "tgamma",      "lgamma",   "pow",     "atan2",   "hypot",   "hypot",
     "copysign", "fmin",    "fmax"});
static_assert(kNames.size() == static_cast<size_t>(Op::Fmax) + 1);

}  // namespace

std::string_view name_of(Op op) { return kNames[static_cast<size_t>(op)]; }

std::optional<Op> op_named(std::string_view name) {
  const auto* found = std::find(kNames.begin(), kNames.end(), name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Op>(found - kNames.begin());
}

}  // namespace kpnc
