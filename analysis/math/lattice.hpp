// Integer matrices, and what their Hermite and Smith forms tell.
#pragma once

#include <cstdint>
#include <vector>

#include "model/polyhedra/isl.hpp"

namespace kpnc {

using IntegerRow = std::vector<int64_t>;
using IntegerMatrix = std::vector<IntegerRow>;

enum class ConstraintKind : uint8_t { Equality, Inequality };

// One row for each constraint. The columns are the parameters, the coordinates, the existential variables and
// the constant. The weighted sum is == 0 for an equality, and >= 0 for an inequality.
IntegerMatrix constraint_rows(const isl::basic_set& set, ConstraintKind kind);

// A basis of the integer vectors x with matrix * x = 0, in Hermite form: each vector's first nonzero entry is
// positive, and lies further right than that of the vector before.
IntegerMatrix integer_kernel(const IntegerMatrix& matrix, size_t columns);

// The matrix's rank: the number of nonzero entries in its Smith form.
size_t smith_rank(const IntegerMatrix& matrix);

}  // namespace kpnc
