// Integer matrices, and what their Hermite and Smith forms tell.
#pragma once

#include <cstdint>
#include <vector>

#include "model/polyhedra/isl.hpp"

namespace kpnc {

using IntegerRow = std::vector<int64_t>;
using IntegerMatrix = std::vector<IntegerRow>;

enum class ConstraintKind : uint8_t { Equality, Inequality };

// One row for each constraint. The columns are the parameters, the coordinates, the existential
// variables and the constant; a row times these is zero, or at least zero.
IntegerMatrix constraint_rows(const isl::basic_set& set, ConstraintKind kind);

// A basis of the integer vectors x with matrix * x = 0, in Hermite form: each vector's first entry that
// is not zero is positive, and stands further right than that of the vector before.
IntegerMatrix integer_kernel(const IntegerMatrix& matrix, size_t columns);

// The number of entries of the Smith form that are not zero.
size_t smith_rank(const IntegerMatrix& matrix);

}  // namespace kpnc
