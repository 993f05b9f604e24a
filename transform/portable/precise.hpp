// High-precision numbers for computing tables and constants at compile time. They use only integers, so every
// host gets the same bits.
#pragma once

#include "model/support/wide_int.hpp"

namespace kpnc::portable {

// Less than 2^15 in magnitude.
struct Precise {
  static constexpr int kPlaces = 112;

  Precise(int whole = 0) : units(WideInt{whole} << kPlaces) {}
  static Precise of_units(WideInt units);

  // The nearest integer to this number times 2^places.
  WideInt rounded(int places) const;
  int floor() const { return static_cast<int>(units >> kPlaces); }

  WideInt units;  // Of 2^-kPlaces.
};

Precise operator+(Precise a, Precise b);
Precise operator-(Precise a, Precise b);
Precise operator*(Precise a, Precise b);
Precise operator/(Precise a, Precise b);  // For |b| < 128.
Precise operator/(Precise a, int b);

namespace precise {

Precise pi();
Precise ln2();
Precise ln10();
Precise exp(Precise x);          // For -64 <= x <= 1.
Precise cos(Precise x);          // For |x| <= 4.
Precise sin_over_x(Precise x);   // For |x| <= 4.
Precise tanh_over_x(Precise x);  // For |x| <= 4.
Precise atan_over_x(Precise x);  // For |x| <= 1.
Precise ln1p_over_x(Precise x);  // For -1/2 <= x <= 1.

}  // namespace precise
}  // namespace kpnc::portable
