#include "transform/fix/functions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "transform/portable/piecewise.hpp"

namespace kpnc::fix {
namespace {

using fixed::LongWord;
using fixed::Rounding;
using fixed::Word;
using portable::Precise;
namespace precise = portable::precise;

constexpr int kGuardBits = 3;
constexpr int kFewestPlaces = 4;
constexpr int kMostPlaces = 56;  // Of a polynomial, whose sums must fit one word.
constexpr int kMostWordBits = 62;
constexpr int kLongestProduct = 8;  // Higher powers go through the logarithm.

// In this file, `places` is the number of binary places that must be right. A result of 2^highest or more
// overflows anyway, so it only needs to stay that large.

FixedNumber number(double value) { return FixedNumber::constant(value); }

FixedNumber constant(Precise value, int places) {
  if (places >= Precise::kPlaces - 1) throw TooPrecise();
  return {Word(value.rounded(places)), places};
}

int whole_bits(const FixedNumber& x) { return x.integer.bits() - x.fraction_length; }
ExprPtr is_negative(const FixedNumber& x) { return x.integer.is_negative().expr; }
FixedNumber negated_if(const ExprPtr& condition, const FixedNumber& x) { return select(condition, -x, x); }

FixedNumber cut(const FixedNumber& x, int places) {
  return x.fraction_length > places ? rounded(x, places, Rounding::Floor) : x;
}

FixedNumber clamped(const FixedNumber& x, double least, double most) {
  const auto clamp = [&](const FixedNumber& it) {
    return extreme(Op::Min, extreme(Op::Max, it, number(least)), number(most));
  };
  const FixedNumber inside = clamp(x);
  if (inside.integer.word()) return inside;
  // A LongWord of several digits keeps its width through min and max, so cut it to the new range.
  const int bits = std::ilogb(std::max({-least, most, 1.0})) + 2 + inside.fraction_length;
  return clamp({inside.integer.signed_low_bits(bits), inside.fraction_length});
}

portable::Fixed in_one_word(const FixedNumber& x) {
  const std::optional<Word> word = x.integer.word();
  if (!word) throw TooPrecise();
  return {*word, x.fraction_length};
}

FixedNumber as_number(const portable::Fixed& x) { return {x.word, x.places}; }

FixedNumber product(const FixedNumber& a, const FixedNumber& b, int places) {
  return cut(cut(a, places + whole_bits(b) + 1) * cut(b, places + whole_bits(a) + 1), places + 1);
}

FixedNumber times(const FixedNumber& x, Precise factor, int places) {
  return product(x, constant(factor, std::max(places + whole_bits(x) + 1, 0)), places);
}

FixedNumber ratio(const FixedNumber& a, const FixedNumber& b, int places, int highest) {
  return quotient(a, b, {true, std::max(places + highest + 1, 2), places}, Rounding::Zero);
}

FixedNumber fraction_of(const FixedNumber& x) {
  return x.fraction_length <= 0 ? number(0)
                                : FixedNumber{x.integer.low_bits(x.fraction_length), x.fraction_length};
}

// The function as a piecewise polynomial, for x from 0 to `end`.
FixedNumber tabulated(const std::function<Precise(Precise)>& function, const FixedNumber& x, int places,
                      int end = 1) {
  if (places > kMostPlaces) throw TooPrecise();
  places = std::max(places, kFewestPlaces);
  const int segment_places = end > 1 ? 3 : std::clamp(places / 3, 3, 6);
  const int kept = std::max(std::min(x.fraction_length, places + kGuardBits), segment_places + 1);
  // x = end lies in no segment, and becomes the next lower value. That needs enough places to be accurate.
  const bool reaches_end = whole_bits(x) > 0;
  const int fraction = reaches_end ? places + kGuardBits : kept;
  const LongWord steps = min(rounded(x, fraction, Rounding::Floor).integer, (LongWord(end) << fraction) - 1);
  return as_number(portable::evaluate(
      {function, places, segment_places, end},
      in_one_word({steps.word() ? steps : steps.low_bits(fraction + std::ilogb(end) + 1), fraction})));
}

// The restoring method, which finds one bit a step and rounds down.
FixedNumber square_root(const FixedNumber& x, int places) {
  const LongWord square = max(rounded(x, 2 * places, Rounding::Floor).integer, 0);
  LongWord root = 0, rest = 0;
  for (int place = (square.bits() - 1) / 2; place >= 0; --place) {
    const LongWord partial = (rest << 2) + (square >> (2 * place)).low_bits(2);
    const LongWord difference = partial - ((root << 2) + 1);
    const fixed::Truth fits = !difference.is_negative();
    root = (root << 1) + LongWord::of(fits.expr);
    rest = select(fits, difference, partial).low_bits(root.bits() + 1);
  }
  return {root, places};
}

FixedNumber cosine(const FixedNumber& angle, double turns_back, int places) {
  const FixedNumber turns =
      times(angle, 1 / (2 * precise::pi()), places + kGuardBits + 1) - number(turns_back);
  return tabulated([](Precise t) { return 0 - precise::cos((2 * t - 1) * precise::pi()); },
                   fraction_of(turns), places);
}

FixedNumber sine(const FixedNumber& angle, int places) { return cosine(angle, 0.25, places); }

FixedNumber power_of_two(const FixedNumber& exponent, int places, int highest) {
  const FixedNumber z =
      clamped(cut(exponent, std::max(places + highest + 2, 0)), std::min(-places - 2, highest), highest);
  const Word whole = in_one_word(rounded(z, 0, Rounding::Floor)).word;
  highest = static_cast<int>(whole.most());
  const FixedNumber significand = tabulated([](Precise t) { return precise::exp(t * precise::ln2()); },
                                            fraction_of(z), places + highest + 1);
  return as_number(portable::Scaled{in_one_word(significand), whole}.fixed(places + 1, highest));
}

FixedNumber exponential(const FixedNumber& x, int places, int highest) {
  const FixedNumber modest = clamped(x, std::min(-places - 2, highest), std::max(highest, 0));
  return power_of_two(times(modest, 1 / precise::ln2(), places + highest + 2), places, highest);
}

FixedNumber binary_logarithm(const FixedNumber& x, int places) {
  if (places > kMostPlaces) throw TooPrecise();
  const FixedNumber kept = cut(x, kMostWordBits - whole_bits(x));
  const portable::Fixed positive = in_one_word({max(kept.integer, 1), kept.fraction_length});
  const portable::Scaled parts = portable::normalised({positive, 0}, -positive.places, places + kGuardBits);
  const auto logarithm = [](Precise t) { return t * precise::ln1p_over_x(t) / precise::ln2(); };
  return FixedNumber{parts.exponent, 0} +
         tabulated(logarithm, fraction_of(as_number(parts.significand)), places);
}

FixedNumber logarithm(const FixedNumber& x, int places) {
  return times(binary_logarithm(x, places), precise::ln2(), places + 1);
}

std::optional<double> known_value(const FixedNumber& x) {
  const std::optional<Word> word = x.integer.word();
  if (!word || word->least() != word->most()) return std::nullopt;
  return std::ldexp(static_cast<double>(word->least()), -x.fraction_length);
}

// |x|^y
FixedNumber power_of_size(const FixedNumber& x, const FixedNumber& y, int places, int highest) {
  const int accuracy = std::max(places + highest + 2, kFewestPlaces);
  const FixedNumber octaves = binary_logarithm(magnitude(x), accuracy + std::max(whole_bits(y), 0));
  const FixedNumber at_zero = select(y.integer.is_zero().expr, number(1),
                                     select(is_negative(y), number(1).scaled(highest), number(0)));
  return select(x.integer.is_zero().expr, at_zero,
                power_of_two(product(octaves, y, accuracy), places, highest));
}

FixedNumber power(const FixedNumber& x, const FixedNumber& y, int places, int highest) {
  const double exponent = known_value(y).value_or(NAN);
  if (exponent == 0.5) return square_root(x, places);
  if (exponent == std::floor(exponent) && std::abs(exponent) <= kLongestProduct) {
    FixedNumber all = number(1);
    for (int count = 0; count < std::abs(static_cast<int>(exponent)); ++count) all = all * x;
    return exponent < 0 ? ratio(number(1), all, places, highest) : all;
  }
  const fixed::Truth is_odd = !rounded(y, 0, Rounding::Nearest).integer.low_bits(1).is_zero();
  return negated_if((x.integer.is_negative() & is_odd).expr, power_of_size(x, y, places, highest));
}

FixedNumber angle_of(const FixedNumber& y, const FixedNumber& x, int places) {
  const ExprPtr is_steep = compare(Op::Gt, magnitude(y), magnitude(x));
  const FixedNumber shorter = select(is_steep, magnitude(x), magnitude(y));
  const FixedNumber longer = select(is_steep, magnitude(y), magnitude(x));
  const FixedNumber slope = clamped(ratio(shorter, longer, places + 1, 1), 0, 1);
  const FixedNumber to_axis = tabulated([](Precise t) { return t * precise::atan_over_x(t); }, slope, places);
  const FixedNumber half_turn = constant(precise::pi(), places + kGuardBits);
  const FixedNumber in_quadrant = select(is_steep, half_turn.scaled(-1) - to_axis, to_axis);
  return negated_if(is_negative(y), select(is_negative(x), half_turn - in_quadrant, in_quadrant));
}

FixedNumber hyperbolic_tangent(const FixedNumber& x, int places) {
  // From `end` on, tanh is 1 to the wanted places.
  const auto end = static_cast<int>(std::ceil((places + 2) * std::numbers::ln2 / 2));
  const auto tangent = [](Precise t) {
    const Precise decay = precise::exp(0 - 2 * t);
    return (1 - decay) / (1 + decay);
  };
  return negated_if(is_negative(x), tabulated(tangent, magnitude(x), places, end));
}

// The functions that are built from the ones above.
std::optional<FixedNumber> composed(Op op, const FixedNumber& x, int places, int highest) {
  const FixedNumber one = number(1);
  // The tangent magnifies an error of the cosine by about its own square.
  const int steep = places + 2 * std::max(highest, 0) + 1;
  switch (op) {
    case Op::Tan: return ratio(sine(x, steep), cosine(x, 0, steep), places, highest);
    case Op::Asin: return angle_of(x, square_root(one - x * x, places + 1), places);
    case Op::Acos: return angle_of(square_root(one - x * x, places + 1), x, places);
    case Op::Expm1: return exponential(x, places, std::max(highest, 0) + 1) - one;
    case Op::Log1p: return logarithm(one + x, places);
    case Op::Sinh:
    case Op::Cosh: {
      const FixedNumber rising = exponential(x, places, std::max(highest, 0) + 2);
      const FixedNumber falling = exponential(-x, places, std::max(highest, 0) + 2);
      return (op == Op::Sinh ? rising - falling : rising + falling).scaled(-1);
    }
    case Op::Asinh:
      return negated_if(is_negative(x),
                        logarithm(magnitude(x) + square_root(x * x + one, places + 1), places));
    case Op::Acosh: return logarithm(extreme(Op::Max, x + square_root(x * x - one, places + 1), one), places);
    case Op::Atanh: return (logarithm(one + x, places) - logarithm(one - x, places)).scaled(-1);
    case Op::Cbrt:
      return negated_if(is_negative(x),
                        power_of_size(x, constant(Precise(1) / 3, kMostWordBits), places, highest));
    default: return std::nullopt;
  }
}

}  // namespace

FixedNumber quotient(const FixedNumber& a, const FixedNumber& b, const fixed::FixedType& type,
                     Rounding rounding) {
  const int longest = whole_bits(a) + b.fraction_length + type.fraction_length + 2;
  const fixed::FixedType roomy{true, std::max(longest, type.word_length + 2), type.fraction_length};
  if (!roomy.is_within_limits()) throw TooPrecise();
  return divide(a, b, {roomy, rounding, fixed::Overflow::Wrap}).number;
}

std::optional<FixedNumber> function_value(Op op, const FixedNumber& a, const FixedNumber& b,
                                          const fixed::FixedType& type) {
  const int highest = type.integer_length() - (type.is_signed ? 1 : 0) + 1;
  const int places = type.fraction_length + kGuardBits, smooth = std::max(places, kFewestPlaces);
  switch (op) {
    // One more place decides the rounding.
    case Op::Sqrt: return square_root(a, type.fraction_length + 1);
    case Op::Hypot:
    case Op::OwnHypot: return square_root(a * a + b * b, type.fraction_length + 1);
    case Op::Sin: return sine(a, smooth);
    case Op::Cos: return cosine(a, 0, smooth);
    case Op::Exp: return exponential(a, places, highest);
    case Op::Exp2: return power_of_two(a, places, highest);
    case Op::Log: return logarithm(a, smooth);
    case Op::Log2: return binary_logarithm(a, smooth);
    case Op::Log10: return times(binary_logarithm(a, smooth), precise::ln2() / precise::ln10(), smooth + 1);
    case Op::Pow: return power(a, b, places, highest);
    case Op::Atan: return angle_of(a, number(1), smooth);
    case Op::Atan2: return angle_of(a, b, smooth);
    case Op::Tanh: return hyperbolic_tangent(a, smooth);
    default: return composed(op, a, smooth, highest);
  }
}

}  // namespace kpnc::fix
