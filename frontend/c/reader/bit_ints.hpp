// A _BitInt(N) of up to 64 bits lies in the next larger integer type, extended by its sign or by zeros.
#pragma once

#include "frontend/c/clang/cursors.hpp"

namespace kpnc::c_source {

// Rewrites the expression, just read from the cursor, so that it wraps at N bits wherever C's would.
void keep_bit_int_in_range(CXCursor cursor, Node& node);

// The step for `for (parts[0]; parts[1]; parts[2]) parts[3]`. Where the test keeps a _BitInt counter from
// wrapping, this is a plain ++ or -- with no mask, so that the loop has a constant step.
NodePtr step_of_for(CXCursor step, const std::vector<NodePtr>& parts);

// The low bits of the number, in the integer type that holds the _BitInt.
NodePtr as_bit_int(const NodePtr& number, const fixed::FixedType& type);

}  // namespace kpnc::c_source
