// Op::OwnHypot, taken from runtime/kpnc_math.h. That header sets compiler options for the rest of the file
// that includes it, so it is kept in a source file of its own.
#pragma once

namespace kpnc {

float own_hypot(float a, float b);
double own_hypot(double a, double b);

}  // namespace kpnc
