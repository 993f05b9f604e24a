// The operations of expression graphs.
//
// Every operation is total and has no effect, so it may be evaluated where its value is not wanted.
// Load and Call are the exceptions, and carry a guard for that reason. Operands have the type of the result
// unless a comment says otherwise. model/scalar/arithmetic.cpp defines the meaning.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace kpnc {

enum class Op : uint8_t {
  // Leaves. All but Constant name what they stand for by Expr::slot.
  Constant,
  Operand,   // A value that the firing reads.
  Index,     // Computation::indices[slot], an I64.
  Test,      // Computation::tests[slot], a Bool.
  Variable,  // In a function's body or a region: a scalar variable.

  // In a region: an element of memory `slot`. Operand 0 is a Bool guard: when false, nothing is read and the
  // value is zero. The other operands are subscripts, as in Store.
  // In a Program for hardware: an element of Kernel::arrays[slot], an argument that is held in registers.
  // Operand 1 is the element's offset.
  Load,
  Element,  // In a function's body: array variable `slot` at an I64 offset from 0; zero outside the array.
  Call,     // Function `slot`. Operand 0 is a Bool guard: when false, nothing runs and the results are zero.
  Result,   // Result `slot` of the Call that is its operand.
  Select,   // Operand 0, a Bool, chooses operand 1 if true and operand 2 if false.

  // From any numeric type.
  Convert,      // As a C cast: integers wrap, floats truncate (and saturate), and Bool is "not zero".
  Saturate,     // To an integer: round half away from zero, then clamp. NaN gives 0.
  Reinterpret,  // The same bits, between a float and the unsigned integer of its width.

  // IEEE 754 on floats; wrapping on integers.
  Add,
  Sub,
  Mul,
  Div,  // Integers truncate, and x/0 is 0.
  Rem,  // C's % and fmod. For integers x%0 is 0.
  Neg,
  Abs,
  Min,  // a <= b or b is NaN ? a : b, so a NaN is skipped and the first of two zeros wins.
  Max,  // a >= b or b is NaN ? a : b

  // On integers: the exact result, clamped to the type.
  AddSat,
  SubSat,
  MulSat,
  DivSat,  // Rounds half away from zero. x/0 is the limit with x's sign, and 0/0 is 0.

  // Two operands of one type; the result is a Bool.
  Eq,
  Ne,
  Lt,
  Le,
  Gt,
  Ge,

  // Bitwise on integers, logical on Bool.
  And,
  Or,
  Xor,
  Not,
  // On integers. The count has any integer type, and is taken modulo the width.
  Shl,
  Shr,  // Arithmetic if the type is signed.

  // On floats: the C library's function of the same name, in the operands' precision.
  Sqrt,
  Floor,
  Ceil,
  Round,
  Trunc,
  Rint,
  Cbrt,
  Exp,
  Exp2,
  Expm1,
  Log,
  Log2,
  Log10,
  Log1p,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Sinh,
  Cosh,
  Tanh,
  Asinh,
  Acosh,
  Atanh,
  Erf,
  Erfc,
  Tgamma,
  Lgamma,
  Pow,
  Atan2,
  Hypot,
  OwnHypot,  // kpnc_own_hypot, a hypot without branches that vectorises. name_of calls it "hypot" too.
  Copysign,
  Fmin,
  Fmax,
};

// The enumerator in snake case, such as "add_sat". For a library function that is its C name.
std::string_view name_of(Op op);
std::optional<Op> op_named(std::string_view name);

constexpr bool is_conversion(Op op) { return op >= Op::Convert && op <= Op::Reinterpret; }
constexpr bool is_comparison(Op op) { return op >= Op::Eq && op <= Op::Ge; }
constexpr bool is_library_function(Op op) { return op >= Op::Sqrt; }

}  // namespace kpnc
