// One element of a MATLAB value, and MATLAB's arithmetic on it.
//
// These functions throw UserErrors without a location, which the statement being lowered supplies.
#pragma once

#include <functional>
#include <string>

#include "frontend/matlab/values/fi_class.hpp"
#include "frontend/matlab/values/index.hpp"

namespace kpnc::matlab {

// A number that equals numerator / denominator.
struct Ratio {
  Index numerator;
  int64_t denominator = 1;
  bool may_be_minus_zero = false;  // A zero may be -0, which only Scalar::real shows.
};

struct Scalar {
  static Scalar of(const ExprPtr& real, const ExprPtr& imaginary = nullptr);
  static Scalar number(double number, const Type& type = Kind::F64) { return of(make_number(type, number)); }
  static Scalar counting(const Index& index);  // A double.
  static Scalar logical(const Condition& condition);

  const Type& type() const { return real->type; }
  // `real`, `imaginary` if it has one, and then `upper`.
  std::vector<ExprPtr> parts() const;
  // The value of a real constant. For a fi, only if a double holds every number of its type.
  std::optional<double> constant() const;
  // The value as an Index, if it is known to be a whole number.
  std::optional<Index> whole() const;
  // Whether whole() has a value. This is much cheaper than finding it.
  bool is_whole() const;
  bool is_constant() const;
  // Whether its value could change when a variable is written.
  bool reads_memory() const;

  ExprPtr real;
  ExprPtr imaginary;  // Null in a real number.
  // The same value as a ratio of Indices, or as a Condition, where that is known.
  std::optional<Ratio> ratio;
  std::optional<Condition> truth;
  // For a fi, `real` and `imaginary` are stored integers, and `upper` has their bits past the first 64. In
  // this file only convert, compare, select and the functions on complex parts take a fi. See fi_scalar.hpp.
  std::optional<FiClass> fi;
  std::vector<ExprPtr> upper;
};

// What a check does about a value that is wrong.
enum class Reaction : uint8_t {
  Stop,            // kpnc has no result to give, as for sqrt(-1) in a real class.
  StopInSoftware,  // MATLAB raises an error. Hardware cannot stop, and goes on.
  Warn,
};

// Returns `value`, and reacts with the message if `is_wrong`.
using RunTimeCheck = std::function<ExprPtr(const ExprPtr& value, const ExprPtr& is_wrong,
                                           const std::string& message, Reaction)>;

Scalar checked(const Scalar& x, const Condition& is_wrong, const std::string& message, Reaction reaction,
               const RunTimeCheck& check);

[[noreturn]] void refuse(DiagnosticName name, const std::string& cause, const std::string& way_out = {});

// The class of a + b.
Type arithmetic_type(const Type& a, const Type& b);
// As int16(x), single(x) and logical(x).
Scalar convert(const Scalar& x, const Type& type);
Condition is_nonzero(const Scalar& x);
// As is_nonzero, for `if`, & and logical(), where NaN is an error.
Condition is_true(const Scalar& x, const RunTimeCheck& check);
Scalar select(const Condition& condition, const Scalar& then, const Scalar& otherwise);

Scalar operator+(const Scalar& a, const Scalar& b);
Scalar operator-(const Scalar& a, const Scalar& b);
Scalar operator*(const Scalar& a, const Scalar& b);
Scalar operator/(const Scalar& a, const Scalar& b);
Scalar operator-(const Scalar& x);
Condition compare(Op comparison, const Scalar& a, const Scalar& b);
Condition is_nan(const Scalar& x);
// Op::Min or Op::Max, of real numbers.
Scalar extreme(Op which, const Scalar& a, const Scalar& b);
// Op::Floor, Op::Ceil, Op::Round or Op::Trunc.
Scalar rounded(Op how, const Scalar& x);
// Op::Floor gives mod, and Op::Trunc rem.
Scalar remainder(Op rounding, const Scalar& a, const Scalar& b);
Scalar magnitude(const Scalar& x);
// As 0 + x.
Scalar without_minus_zero(const Scalar& x);

Scalar real_part(const Scalar& x);
Scalar imaginary_part(const Scalar& x);
Scalar conjugate(const Scalar& x);
Scalar make_complex(const Scalar& real, const Scalar& imaginary);
Condition has_imaginary_part(const Scalar& x);
// The real part, for a function that takes no complex number. The run stops if there is an imaginary part.
Scalar real_operand(const Scalar& x, std::string_view function, const RunTimeCheck& check);

// A function of the C library. `check` guards against real operands whose result MATLAB makes complex.
Scalar library_function(Op function, const Scalar& x, const RunTimeCheck& check);
// Op::Atan2 or Op::OwnHypot.
Scalar library_function(Op function, const Scalar& a, const Scalar& b);
Scalar power(const Scalar& base, const Scalar& exponent, const RunTimeCheck& check);
// x * 2^exponent for a whole exponent, even where that power alone is out of range.
Scalar scaled(const Scalar& x, const Scalar& exponent);
// Op::And, Op::Or or Op::Xor.
Scalar bitwise(Op op, const Scalar& a, const Scalar& b, const RunTimeCheck& check);
Scalar shifted(const Scalar& number, const Scalar& count, const RunTimeCheck& check);

}  // namespace kpnc::matlab
