// Small expressions that the plan adds to a tree.
#pragma once

#include "model/region/region_tree.hpp"

namespace kpnc::region_plan {

inline ExprPtr as_int64(const ExprPtr& value) { return make_conversion(Op::Convert, Kind::I64, value); }
inline ExprPtr both(const ExprPtr& a, const ExprPtr& b) { return make_op(Op::And, {a, b}); }
// Arithmetic on I64s that leaves out a term of 0 and a factor of 1.
ExprPtr sum(const ExprPtr& a, const ExprPtr& b);
ExprPtr product(const ExprPtr& a, const ExprPtr& b);

// The number of the memory's elements.
ExprPtr length_of(const Memory& memory);

// The expression with a bounds test in the guard of every load. It is safe to evaluate anywhere, and has the
// same value wherever the original's checks have passed.
ExprPtr with_safe_loads(const RegionTree& tree, const ExprPtr& expr);

}  // namespace kpnc::region_plan
