// The condition, the body and the step of a counted loop, lowered once for all its iterations.
#pragma once

#include "frontend/c/nests/loops/induction.hpp"

namespace kpnc::c_source {

inline constexpr const char* kLoopAdvice =
    "Count by a constant step between affine bounds; --param fixes a size. A loop on data belongs in a "
    "function on scalars.";

// The cause of a refusal.
std::string uneven_step(const Declaration& variable);

// Lowers the loop's condition. Throws NotStatic if that depends on the data.
Condition loop_test(NestWalk& walk, const Node& loop);
// Likewise, where the loop's bounds imply this outcome. Rules out the sizes at which the condition disagrees.
void require_test(NestWalk& walk, const Node& loop, const Induction& induction, bool outcome);

// Lowers the body and the step. Returns the iterations that leave by a break, or by the test of a do loop.
isl::set lower_iteration(NestWalk& walk, const Node& loop, const Induction& induction,
                         const Polynomial& done);

}  // namespace kpnc::c_source
