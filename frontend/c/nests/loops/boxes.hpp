// A count such as n * m is not affine, but a box of n by m points is. These functions replace one loop over
// such a count by a loop for each side of the box.
#pragma once

#include "frontend/c/nests/nest_walk.hpp"

namespace kpnc::c_source {

// The extents of a box with `count` points, or a few more. It has the rows of one of the storages if it can.
std::optional<std::vector<isl::pw_aff>> box_around(const NestWalk& walk, const Polynomial& count,
                                                   const std::vector<size_t>& storages);

// Adds the loops over the box. `body` gets the number of each point, counting from 0 in row-major order.
void in_box(NestWalk& walk, const std::string& counter, std::span<const isl::pw_aff> extents,
            const std::function<void(const Polynomial&)>& body);

}  // namespace kpnc::c_source
