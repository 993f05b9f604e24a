// Pointer expressions of a static kernel. Each is an affine offset in one array, or throws NotStatic.
#pragma once

#include "frontend/c/nests/nest_walk.hpp"

namespace kpnc::c_source {

AffinePointer lower_pointer(NestWalk& walk, const Node& node);
// For an expression that is assigned to `variable`. It may be a call of malloc, or a cast to other rows.
AffinePointer pointer_for(NestWalk& walk, const Declaration& variable, const Node& node);
// pointer + steps, where a step is a whole row if it points to rows.
AffinePointer advanced(AffinePointer pointer, const Polynomial& steps, const Node& node);

// Always true. For a pointer of the caller's, that becomes an assumption of the kernel.
Condition is_not_null(NestWalk& walk, const Node& node);
// node[0] - node[1] in elements, for a difference or a comparison of pointers.
Number pointer_distance(NestWalk& walk, const Node& node);
// For a Form::SizeOfArray.
Number size_of_array(NestWalk& walk, const Node& node);

// A pointer may be in different arrays in different iterations, as when two buffers are swapped. If the
// statement has such a pointer, these are the iterations of one array, on which the caller must branch.
std::optional<isl::set> split_for_pointers(NestWalk& walk, const Node& statement);

}  // namespace kpnc::c_source
