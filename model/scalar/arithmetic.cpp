#include "model/scalar/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <limits>
#include <utility>

#include "model/scalar/number_types.hpp"
#include "model/scalar/own_hypot.hpp"
#include "model/support/wide_int.hpp"

// Each operation is compiled once for each type. In the templates, T is the C++ type of the same name, and
// values are Value::bits.

namespace kpnc {
namespace {

template <typename T>
constexpr bool kIsBool = std::is_same_v<T, bool>;
template <typename T>
constexpr int kBits = kIsBool<T> ? 1 : CHAR_BIT * sizeof(T);
template <typename T>
constexpr WideInt kHighest = std::numeric_limits<T>::max();
template <typename T>
constexpr WideInt kLowest = std::is_signed_v<T> ? -kHighest<T> - 1 : 0;

// The value as a T if T is floating point, and otherwise as a WideInt.
template <typename T>
auto number_of(uint64_t bits) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(std::bit_cast<double>(bits));
  } else {
    return std::is_signed_v<T> ? WideInt{static_cast<int64_t>(bits)} : WideInt{bits};
  }
}

uint64_t bits_of(double number) { return std::bit_cast<uint64_t>(number); }

template <typename T>
uint64_t wrap(WideInt number) {
  return static_cast<uint64_t>(WideInt{static_cast<T>(kIsBool<T> ? number & 1 : number)});
}

template <typename T>
uint64_t clamp(WideInt number) {
  return static_cast<uint64_t>(std::clamp(number, kLowest<T>, kHighest<T>));
}

// Truncates towards zero and saturates. NaN gives 0.
template <typename T>
uint64_t clamp_float(double number) {
  if (std::isnan(number)) return 0;
  if (number <= static_cast<double>(kLowest<T>)) return wrap<T>(kLowest<T>);
  return wrap<T>(number >= static_cast<double>(kHighest<T>) ? kHighest<T> : static_cast<T>(number));
}

template <typename To, typename From>
uint64_t convert(uint64_t a, uint64_t) {
  const auto number = number_of<From>(a);
  if constexpr (kIsBool<To>) {
    return number != 0;
  } else if constexpr (std::is_floating_point_v<To>) {
    return bits_of(static_cast<To>(static_cast<From>(number)));
  } else if constexpr (std::is_floating_point_v<From>) {
    return clamp_float<To>(number);
  } else {
    return wrap<To>(number);
  }
}

template <typename To, typename From>
uint64_t saturate(uint64_t a, uint64_t) {
  if constexpr (std::is_floating_point_v<To>) {
    throw InternalError("only integers saturate");
  } else if constexpr (std::is_floating_point_v<From>) {
    return clamp_float<To>(std::round(number_of<From>(a)));
  } else {
    return clamp<To>(number_of<From>(a));
  }
}

[[noreturn]] void refuse(Op op, const std::string& kind) {
  throw InternalError(std::string(name_of(op)) + " is not " + kind + " operation");
}

template <typename Number>
[[gnu::always_inline]] inline bool compare(Op op, Number a, Number b) {
  switch (op) {
    case Op::Eq: return a == b;
    case Op::Ne: return a != b;
    case Op::Lt: return a < b;
    case Op::Le: return a <= b;
    case Op::Gt: return a > b;
    default: return a >= b;
  }
}

template <typename T>
uint64_t multiply_saturating(WideInt a, WideInt b) {
  WideInt product = 0;
  // Only two unsigned 64-bit factors can overflow 128 signed bits.
  return clamp<T>(__builtin_mul_overflow(a, b, &product) ? kHighest<T> : product);
}

template <typename T>
uint64_t divide_saturating(WideInt a, WideInt b) {
  if (b == 0) return clamp<T>(a == 0 ? 0 : a > 0 ? kHighest<T> : kLowest<T>);
  const WideInt half_of_b = (a < 0) == (b < 0) ? b : -b;
  return clamp<T>((2 * a + half_of_b) / (2 * b));
}

template <typename T>
[[gnu::always_inline]] inline uint64_t apply_integer(Op op, uint64_t left, uint64_t right) {
  const WideInt a = number_of<T>(left), b = number_of<T>(right);
  const uint64_t shift = right % kBits<T>;
  switch (op) {
    case Op::Add: return wrap<T>(a + b);
    case Op::Sub: return wrap<T>(a - b);
    case Op::Mul: return wrap<T>(WideInt{static_cast<int64_t>(left * right)});
    case Op::Div: return wrap<T>(b == 0 ? 0 : a / b);
    case Op::Rem: return wrap<T>(b == 0 ? 0 : a % b);
    case Op::Neg: return wrap<T>(-a);
    case Op::Abs: return wrap<T>(a < 0 ? -a : a);
    case Op::Min: return a <= b ? left : right;
    case Op::Max: return a >= b ? left : right;
    case Op::AddSat: return clamp<T>(a + b);
    case Op::SubSat: return clamp<T>(a - b);
    case Op::MulSat: return multiply_saturating<T>(a, b);
    case Op::DivSat: return divide_saturating<T>(a, b);
    case Op::And: return wrap<T>(a & b);
    case Op::Or: return wrap<T>(a | b);
    case Op::Xor: return wrap<T>(a ^ b);
    case Op::Not: return wrap<T>(~a);
    case Op::Shl: return wrap<T>(left << shift);
    case Op::Shr: return wrap<T>(a >> shift);
    default: refuse(op, "an integer");
  }
}

template <typename Float>
[[gnu::always_inline]] inline Float apply_float(Op op, Float a, Float b) {
  switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div: return a / b;
    case Op::Rem: return std::fmod(a, b);
    case Op::Neg: return -a;
    case Op::Abs: return std::fabs(a);
    case Op::Min: return a <= b || std::isnan(b) ? a : b;
    case Op::Max: return a >= b || std::isnan(b) ? a : b;
    case Op::Sqrt: return std::sqrt(a);
    case Op::Floor: return std::floor(a);
    case Op::Ceil: return std::ceil(a);
    case Op::Round: return std::round(a);
    case Op::Trunc: return std::trunc(a);
    case Op::Rint: return std::rint(a);
    case Op::Cbrt: return std::cbrt(a);
    case Op::Exp: return std::exp(a);
    case Op::Exp2: return std::exp2(a);
    case Op::Expm1: return std::expm1(a);
    case Op::Log: return std::log(a);
    case Op::Log2: return std::log2(a);
    case Op::Log10: return std::log10(a);
    case Op::Log1p: return std::log1p(a);
    case Op::Sin: return std::sin(a);
    case Op::Cos: return std::cos(a);
    case Op::Tan: return std::tan(a);
    case Op::Asin: return std::asin(a);
    case Op::Acos: return std::acos(a);
    case Op::Atan: return std::atan(a);
    case Op::Sinh: return std::sinh(a);
    case Op::Cosh: return std::cosh(a);
    case Op::Tanh: return std::tanh(a);
    case Op::Asinh: return std::asinh(a);
    case Op::Acosh: return std::acosh(a);
    case Op::Atanh: return std::atanh(a);
    case Op::Erf: return std::erf(a);
    case Op::Erfc: return std::erfc(a);
    case Op::Tgamma: return std::tgamma(a);
    case Op::Lgamma: return std::lgamma(a);
    case Op::Pow: return std::pow(a, b);
    case Op::Atan2: return std::atan2(a, b);
    case Op::Hypot: return std::hypot(a, b);
    case Op::OwnHypot: return own_hypot(a, b);
    case Op::Copysign: return std::copysign(a, b);
    // C leaves open which of two zeros these return, and compilers swap their operands.
    case Op::Fmin: return a < b || std::isnan(b) ? a : b;
    case Op::Fmax: return a > b || std::isnan(b) ? a : b;
    default: refuse(op, "a floating-point");
  }
}

template <typename T, Op op>
uint64_t operation(uint64_t a, uint64_t b) {
  if constexpr (is_comparison(op)) {
    return compare(op, number_of<T>(a), number_of<T>(b));
  } else if constexpr (std::is_floating_point_v<T>) {
    return bits_of(apply_float(op, number_of<T>(a), number_of<T>(b)));
  } else {
    return apply_integer<T>(op, a, b);
  }
}

Operation reinterpretation(Kind from) {
  if (from == Kind::F32)
    return [](uint64_t a, uint64_t) -> uint64_t { return std::bit_cast<uint32_t>(number_of<float>(a)); };
  if (from == Kind::U32)
    return [](uint64_t a, uint64_t) { return bits_of(std::bit_cast<float>(static_cast<uint32_t>(a))); };
  return [](uint64_t a, uint64_t) { return a; };
}

// `op` is Op::Add or later in the enum.
template <typename T>
Operation operation_on(Op op) {
  constexpr auto kFirst = static_cast<size_t>(Op::Add);
  constexpr auto kLast = static_cast<size_t>(std::is_floating_point_v<T> ? Op::Fmax : Op::Shr);
  static constexpr auto kOperations = []<size_t... number>(std::index_sequence<number...>) {
    return std::array<Operation, sizeof...(number)>{operation<T, static_cast<Op>(kFirst + number)>...};
  }
  (std::make_index_sequence<kLast - kFirst + 1>());
  return kOperations.at(static_cast<size_t>(op) - kFirst);
}

}  // namespace

Operation operation_of(Op op, const Type& result, const Type& from) {
  if (op == Op::Reinterpret) return reinterpretation(from.kind);
  return with_number_type(from.kind, [&]<typename From>(From) {
    if (op != Op::Convert && op != Op::Saturate) return operation_on<From>(op);
    return with_number_type(result.kind, [&]<typename To>(To) -> Operation {
      return op == Op::Convert ? convert<To, From> : saturate<To, From>;
    });
  });
}

Value apply(Op op, const Type& result, const Type& from, std::span<const Value> operands) {
  if (op == Op::Select) return operands[operands[0].as_bool() ? 1 : 2];
  return {operation_of(op, result, from)(operands.front().bits, operands.back().bits)};
}

}  // namespace kpnc
