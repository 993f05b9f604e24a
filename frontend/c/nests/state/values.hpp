// What the expressions of a static kernel lower to.
#pragma once

#include "frontend/c/arithmetic/polynomial.hpp"
#include "frontend/c/syntax/syntax.hpp"

namespace kpnc::c_source {

struct Number {
  ExprPtr expr;  // Computes it at run time. Null for a call that returns nothing.
  // Its value in terms of loop counters and sizes, if it is an integer that does not depend on the data.
  std::optional<Polynomial> known;
};

struct Condition {
  ExprPtr truth;
  // The iterations in which it may be true, and false. They overlap where the counters do not decide it.
  isl::set may_hold, may_fail;
  bool depends_on_data = false;
};

// A pointer into one array, at an offset that follows from counters and sizes.
struct AffinePointer {
  size_t storage;
  Polynomial offset;                // In elements.
  std::vector<Polynomial> extents;  // Of what it points to: {m} for a double (*)[m].
  // {i, j} for a[i] + j, if `a` is the array's own name. They save splitting the offset into rows again.
  std::optional<std::vector<Polynomial>> subscripts;
};

// A scalar or an array element of the Program, which can be read or assigned.
struct Place {
  size_t array;
  std::vector<isl::pw_aff> subscripts;
  const Declaration* variable = nullptr;  // Set for a scalar that is named, and not reached by a pointer.
};

}  // namespace kpnc::c_source
