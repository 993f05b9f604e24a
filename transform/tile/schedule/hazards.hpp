// Dependences that lie within only a few of a band's tiles, such as those on the diagonal of a factorisation.
// The other tiles can take an order that ignores them.
#pragma once

#include <vector>

#include "transform/tile/schedule/band.hpp"

namespace kpnc::tile {

// The group's dependences that have both ends in nearly every tile.
std::vector<Dependence> ubiquitous_dependences(const Group& group, const Band& band);

// The conditions under which a box holds both ends of one of the `wrong` dependences. `boxed` is the group,
// limited to `cuts`.
std::vector<Hazard> hazards_of(const Group& boxed, const std::vector<Cut>& cuts,
                               const std::vector<Dependence>& wrong, const isl::set& context);

}  // namespace kpnc::tile
