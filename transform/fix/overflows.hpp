// Which rows can overflow in given types, and how often they do.
#pragma once

#include "model/program/array_data.hpp"
#include "model/ranges/value_range.hpp"
#include "transform/fix/convert.hpp"

namespace kpnc::fix {

ValueRange stored_integers_of(const fixed::FixedType& type);

// By row: bounds on its stored integer after rounding, and before saturation or wrapping. They hold for all
// arguments that fit their types, and any number of calls.
std::vector<ValueRange> proved_bounds(const Survey& survey, const Types& types);

// By row: whether those bounds lie within its type.
std::vector<bool> cannot_overflow(const std::vector<ValueRange>& bounds, const Types& types);

// By row: the overflows in a run of the reference. The calls must hold stored integers.
std::vector<int64_t> count_overflows(const Survey& survey, const Types& types,
                                     std::span<const RunData> calls);

}  // namespace kpnc::fix
