// From a kernel in floating point and example data to its fixed-point types.
#pragma once

#include "model/fix/type_choice.hpp"
#include "model/program/array_data.hpp"
#include "transform/fix/convert.hpp"

namespace kpnc::fix {

// Throws UserError if no types meet the goal.
TypeChoice choose_types(const Survey& survey, std::vector<RunData> calls, const Goal& goal);

// Measures the accuracy and the ranges for types that the user has chosen.
TypeChoice assess_types(const Survey& survey, std::vector<RunData> calls, const Goal& goal,
                        const Types& types);

}  // namespace kpnc::fix
