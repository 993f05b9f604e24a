// The reference for a Region::Kind::Call.
#pragma once

#include <span>

#include "model/region/region_tree.hpp"

namespace kpnc {

// `arrays` holds the bytes of each of the region's arrays. `type` is the element type of the first.
void run_routine(ArrayRoutine routine, const Type& type, std::span<const std::span<std::byte>> arrays,
                 int64_t length);

}  // namespace kpnc
