// Which processing elements a set of iterations is mapped to. The search asks this for every grid size, which
// is far too often for isl.
#pragma once

#include "model/machine/processor_array.hpp"

namespace kpnc::array_plan {

class Footprint {
 public:
  Footprint(const isl::set& iterations, const std::array<Axis, 2>& axes);

  // A flag for each position, with the second axis running fastest. It may set too many, but never too few.
  // The axes must have the loops that the constructor was given.
  std::vector<bool> on(const std::array<Axis, 2>& axes, const Position& tiles) const;

 private:
  // first * x + second * y + constant >= 0
  struct HalfPlane {
    int64_t first, second, constant;
  };

  std::vector<std::vector<HalfPlane>> polygons_;
};

}  // namespace kpnc::array_plan
