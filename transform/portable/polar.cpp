// The angle and the length of a vector.
#include "transform/portable/functions.hpp"
#include "transform/portable/piecewise.hpp"

namespace kpnc::portable {
namespace {

struct Sides {
  Truth is_steep;  // |y| > |x|
  Float longer, shorter;
};

Sides sides_of(const Float& x, const Float& y) {
  const Truth is_steep = y.size > x.size;
  const auto side = [&](const Float& a, const Float& b) {
    return Float{x.format, {make_bool(false)}, select(is_steep, a.size, b.size)};
  };
  return {is_steep, side(y, x), side(x, y)};
}

// The angle to the nearer axis. Its significand is zero or at least 1/4.
Scaled angle_to_axis(const Sides& sides) {
  const int places = sides.longer.format.places;
  const Scaled a = sides.shorter.magnitude(), b = sides.longer.magnitude();
  const Truth vanishes = sides.longer.is_infinite() & !sides.shorter.is_infinite();
  const Scaled slope{quotient(select(vanishes, Fixed{0}, a.significand), b.significand, places),
                     min(a.exponent - b.exponent, 0)};
  const Fixed below_one{min(slope.fixed(places).word, (WideInt{1} << places) - 1), places};
  const Fixed ratio = evaluate({precise::atan_over_x, places - 2}, below_one);
  return {product(slope.significand, ratio, places + 1), slope.exponent};
}

}  // namespace

ExprPtr atan(const Float& x) { return atan2(x, Float::of(make_number(x.format.type, 1))); }

ExprPtr atan2(const Float& y, const Float& x) {
  const FloatFormat& format = x.format;
  const int places = format.places;
  const Sides sides = sides_of(x, y);
  const Scaled angle = angle_to_axis(sides);
  const Fixed axis =
      select(sides.is_steep, Fixed::of(precise::pi() / 2, places), Fixed::of(precise::pi(), places));
  const Fixed turned = axis + flipped_if(sides.is_steep ^ x.is_negative, angle.fixed(places));
  const Scaled result = select(sides.is_steep | x.is_negative, {turned.modulo_power_of_two(2), 0}, angle);
  return format.packed(sides.longer.is_nan(), y.is_negative, format.rounded(result, -2));
}

ExprPtr hypot(const Float& x, const Float& y) {
  const FloatFormat& format = x.format;
  const Sides sides = sides_of(x, y);
  const Scaled a = sides.longer.magnitude(), b = sides.shorter.magnitude();
  const Fixed aligned = Scaled{b.significand, b.exponent - a.exponent}.fixed(format.places - 1);
  const Fixed square =
      product(a.significand, a.significand, format.places) + product(aligned, aligned, format.places);
  const Word size = format.rounded({square_root(square, format.places), a.exponent}, 0);
  const Truth is_infinite = x.is_infinite() | y.is_infinite();
  return format.packed(sides.longer.is_nan() & !is_infinite, {make_bool(false)},
                       select(is_infinite, format.infinity(), select(sides.longer.is_zero(), 0, size)));
}

}  // namespace kpnc::portable
