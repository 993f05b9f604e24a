// The reduction of an angle of any size, by Payne and Hanek's method.
#pragma once

#include "transform/portable/float_format.hpp"

namespace kpnc::portable {

// Every float that is not tiny is further than 2 to this power from a whole number of quarter turns.
int closest_to_quarter_turn(const FloatFormat& format);

// |x| * 2 / pi modulo 4, with enough places for that closest case. Not for a tiny x.
Fixed quarter_turns(const Float& x);

}  // namespace kpnc::portable
