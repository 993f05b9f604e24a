#include "transform/portable/precise.hpp"

#include <cstdint>

namespace kpnc::portable {
namespace {

WideInt size_of(Precise a) { return a.units < 0 ? -a.units : a.units; }

Precise with_sign_of_product(WideInt size, Precise a, Precise b) {
  return Precise::of_units((a.units < 0) != (b.units < 0) ? -size : size);
}

// The sum over k of square^k * first! / (2k + first)!
Precise even_series(Precise square, int first) {
  Precise sum, term = 1;
  for (int n = first; term.units != 0; n += 2) {
    sum = sum + term;
    term = term * square / ((n + 1) * (n + 2));
  }
  return sum;
}

}  // namespace

Precise Precise::of_units(WideInt units) {
  Precise number;
  number.units = units;
  return number;
}

WideInt Precise::rounded(int places) const { return ((units >> (kPlaces - places - 1)) + 1) >> 1; }

Precise operator+(Precise a, Precise b) { return Precise::of_units(a.units + b.units); }
Precise operator-(Precise a, Precise b) { return Precise::of_units(a.units - b.units); }
Precise operator/(Precise a, int b) { return Precise::of_units(a.units / b); }

Precise operator*(Precise a, Precise b) {
  constexpr int kHalf = Precise::kPlaces / 2;
  constexpr int64_t kMask = (int64_t{1} << kHalf) - 1;
  const WideInt a_high = size_of(a) >> kHalf, a_low = size_of(a) & kMask;
  const WideInt b_high = size_of(b) >> kHalf, b_low = size_of(b) & kMask;
  const WideInt middle = a_high * b_low + a_low * b_high + (a_low * b_low >> kHalf);
  return with_sign_of_product(a_high * b_high + (middle >> kHalf), a, b);
}

Precise operator/(Precise a, Precise b) {
  constexpr int kDigitBits = 8;
  const WideInt divisor = size_of(b);
  WideInt quotient = size_of(a) / divisor, rest = size_of(a) % divisor;
  for (int places = 0; places < Precise::kPlaces; places += kDigitBits) {
    quotient = (quotient << kDigitBits) + (rest << kDigitBits) / divisor;
    rest = (rest << kDigitBits) % divisor;
  }
  return with_sign_of_product(quotient, a, b);
}

namespace precise {

Precise pi() {
  static const Precise kPi = 4 * atan_over_x(1);
  return kPi;
}

Precise ln2() {
  static const Precise kLn2 = ln1p_over_x(1);
  return kLn2;
}

Precise ln10() { return 3 * ln2() + ln1p_over_x(Precise(1) / 4) / 4; }

Precise exp(Precise x) {
  constexpr int kSquarings = 6;
  const Precise small = x / (1 << kSquarings);
  Precise power = even_series(small * small, 0) + small * even_series(small * small, 1);
  for (int count = 0; count < kSquarings; ++count) power = power * power;
  return power;
}

Precise cos(Precise x) { return even_series(0 - x * x, 0); }
Precise sin_over_x(Precise x) { return even_series(0 - x * x, 1); }
Precise tanh_over_x(Precise x) { return even_series(x * x, 1) / even_series(x * x, 0); }

// Euler's series, whose terms at least halve.
Precise atan_over_x(Precise x) {
  const Precise first = 1 / (1 + x * x), ratio = 1 - first;
  Precise sum, term = first;
  for (int n = 2; term.units != 0; n += 2) {
    sum = sum + term;
    term = term * ratio * n / (n + 1);
  }
  return sum;
}

// ln(1 + x) = 2 atanh(x / (2 + x))
Precise ln1p_over_x(Precise x) {
  const Precise ratio = x / (2 + x);
  Precise sum, power = 2 / (2 + x);
  for (int n = 1; power.units != 0; n += 2) {
    sum = sum + power / n;
    power = power * ratio * ratio;
  }
  return sum;
}

}  // namespace precise
}  // namespace kpnc::portable
