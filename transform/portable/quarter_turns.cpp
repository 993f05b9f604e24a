#include "transform/portable/quarter_turns.hpp"

#include <array>
#include <cstdint>
#include <vector>

namespace kpnc::portable {
namespace {

// The first 1216 binary places of 2 / pi.
constexpr std::array<uint64_t, 19> kTwoOverPi = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
    0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
    0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

constexpr int kLimbBits = 30;
// An offset into those bits is split: so many low bits steer a shifter, and the others address a ROM.
constexpr int kShiftBits = 5;
constexpr int kStride = 1 << kShiftBits;

// So many bits of 2 / pi, from the one of weight 2^-first on.
WideInt bits_from(int first, int count) {
  WideInt bits = 0;
  for (int at = first - 1; at < first - 1 + count; ++at)
    bits = 2 * bits + (at < 0 ? 0 : kTwoOverPi.at(static_cast<size_t>(at / 64)) >> (63 - at % 64) & 1);
  return bits;
}

// bits_from(first + offset, kLimbBits)
Word limb_from(int first, const Word& offset) {
  std::vector<WideInt> rows;
  for (int start = 0; start <= offset.most(); start += kStride)
    rows.push_back(bits_from(first + start, kLimbBits + kStride - 1));
  return (look_up(rows, offset >> kShiftBits) >> (~offset).low_bits(kShiftBits)).low_bits(kLimbBits);
}

}  // namespace

// The closest are 16367173 * 2^72 and 6381956970095103 * 2^797.
int closest_to_quarter_turn(const FloatFormat& format) { return format.type == Kind::F32 ? -30 : -62; }

// With |x| = whole * 2^e, this multiplies `whole` by the bits of 2 / pi from weight 2^(1 - e) down. Higher
// bits would only add full turns.
Fixed quarter_turns(const Float& x) {
  const int places = x.format.places + 1 - closest_to_quarter_turn(x.format);
  const Scaled parts = x.as_if_normal();
  const Word& whole = parts.significand.word;
  const Word offset = max(parts.exponent - x.tiny_exponent(), 0);
  const int first = x.tiny_exponent() - x.format.precision;
  Fixed sum{0};
  for (int start = (places + whole.bits() + 1) / kLimbBits * kLimbBits; start >= 0; start -= kLimbBits) {
    const Fixed limb{limb_from(first + start, offset), start + kLimbBits - 2};
    for (int low = 0; low < whole.bits() && low < limb.places + 2; low += kLimbBits) {
      const Fixed piece{(whole >> low).low_bits(kLimbBits), -low};
      sum = (sum + product(piece, limb, places).modulo_power_of_two(2)).modulo_power_of_two(2);
    }
  }
  return sum;
}

}  // namespace kpnc::portable
