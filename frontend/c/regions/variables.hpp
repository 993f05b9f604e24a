// Declarations and initial values, as objects and the stores to them.
#pragma once

#include "frontend/c/regions/region_walk.hpp"

namespace kpnc::c_source {

void declare(RegionWalk& walk, const Declaration& variable);
// Gives the variable its first value. If it never changes, it may get no object.
void initialise(RegionWalk& walk, const Declaration& variable, const Operand& value,
                const Location& location);
// Likewise, but always in an object, whose number this returns.
size_t hold(RegionWalk& walk, const Declaration& variable, const Operand& value, const Location& location);

// For a Form::Variable.
const Meaning& meaning_of(RegionWalk& walk, const Node& variable);
// An object for the value of the expression.
size_t temporary_for(RegionWalk& walk, const Node& node);
// For a Form::SizeOfArray.
ExprPtr size_of_array(RegionWalk& walk, const Node& node);

}  // namespace kpnc::c_source
