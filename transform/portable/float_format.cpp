#include "transform/portable/float_format.hpp"

#include <cstdint>

namespace kpnc::portable {
namespace {

Type holder_of(const Type& type) { return Type::integer(type.bits(), false); }

}  // namespace

FloatFormat FloatFormat::of(const Type& type) {
  return type == Kind::F32 ? FloatFormat{type, 24, 8, 29} : FloatFormat{type, 53, 11, 58};
}

Word FloatFormat::rounded(const Scaled& number, int lowest) const {
  const Scaled normal = normalised(number, lowest, precision);
  const Word with_half = normal.significand.at(precision).word;
  // One less than the exponent field, since adding the significand's leading one raises it by 1. A carry from
  // rounding raises it again.
  const Word field = normal.exponent + (bias() - 1);
  const Word shifted = field.least() >= 0 ? with_half : with_half >> max(0 - field, 0);
  const Word size = (max(field, 0).low_bits(exponent_bits) << fraction_bits()) + ((shifted + 1) >> 1);
  const Word bounded = select(field >= 2 * bias(), infinity(), size.low_bits(type.bits() - 1));
  return select(with_half.bit(precision), bounded, 0);
}

ExprPtr FloatFormat::packed(const Truth& is_nan, const Truth& is_negative, const Word& size) const {
  const Type holder = holder_of(type);
  const auto constant = [&](WideInt bits) { return make_constant(holder, {static_cast<uint64_t>(bits)}); };
  const ExprPtr sign =
      make_op(Op::Select, {is_negative.expr, constant(WideInt{1} << (type.bits() - 1)), constant(0)});
  const ExprPtr number = make_op(Op::Or, {make_conversion(Op::Convert, holder, size.expr()), sign});
  const ExprPtr nan = constant(infinity() + (WideInt{1} << (fraction_bits() - 1)));
  return make_conversion(Op::Reinterpret, type, make_op(Op::Select, {is_nan.expr, nan, number}));
}

Float Float::of(const ExprPtr& number) {
  const int sign_place = number->type.bits() - 1;
  const Word bits = Word::of(make_conversion(Op::Reinterpret, holder_of(number->type), number));
  return {FloatFormat::of(number->type), bits.bit(sign_place), bits.low_bits(sign_place)};
}

Scaled Float::as_if_normal() const {
  const Fixed fields{size, format.fraction_bits()};
  return {Fixed{1} + fields.fraction(), fields.floor() - format.bias()};
}

Scaled Float::magnitude() const {
  const Fixed fields{size, format.fraction_bits()};
  const Word field = fields.floor();
  const Fixed significand = Fixed{Word::of((field > 0).expr)} + fields.fraction();
  return normalised({significand, max(field, 1) - format.bias()}, -fields.places, fields.places);
}

}  // namespace kpnc::portable
