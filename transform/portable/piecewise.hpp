// A smooth function as a table of short polynomials.
#pragma once

#include <functional>

#include "transform/portable/fixed.hpp"

namespace kpnc::portable {

struct Piecewise {
  std::function<Precise(Precise)> function;  // It may jump where two segments meet.
  int accuracy;                              // The polynomials are within 2^-accuracy of it.
  int segment_places = 6;  // Each unit has 2^segment_places segments. A ROM of 64 rows takes one LUT a bit.
  int end = 1;             // Arguments lie from 0 to below this.
};

// The degree is the lowest that is accurate enough. Rounding adds about half as much error again.
Fixed evaluate(const Piecewise& shape, const Fixed& x);

}  // namespace kpnc::portable
