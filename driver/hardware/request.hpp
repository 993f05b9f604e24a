// What the command line asks of a design, in the terms that the hardware passes take.
#pragma once

#include "driver/options.hpp"
#include "transform/circuit/options.hpp"

namespace kpnc {

// Relative to an iCE40 HX. Without --device it is 1, since stages that suit the slowest device suit any.
double device_speed(const Options& options);

// The clock, the device, --latency and --size.
CircuitOptions circuit_options(const Options& options, const ParameterValues& sizes);

struct DesignRequest {
  // The fixed sizes, and the --max of each size that a register sets.
  ParameterValues largest_sizes() const;
  // The values that the size registers may have.
  isl::set valid_sizes(const Kernel& kernel) const;
  // circuit_options, plus the registers and the video ports.
  CircuitOptions options_for(const Kernel& kernel) const;

  const Options& options;
  StreamWishes wishes;    // Those of `options`, or another rate that a search tries.
  ParameterValues sizes;  // Only the fixed ones.
};

}  // namespace kpnc
