// C's arithmetic and its maths library, as expression graphs.
#pragma once

#include "frontend/c/syntax/syntax.hpp"

namespace kpnc::c_source {

// The type to which the usual arithmetic conversions bring the left operand of `op`.
Type operand_type(Op op, const Type& left, const Type& right);
ExprPtr convert(const Type& to, const ExprPtr& value, const Location& location = {});
// The Bool that a condition makes of the value.
ExprPtr truth_of(const ExprPtr& value);
// With the usual arithmetic conversions. A comparison gives a Bool.
ExprPtr binary(Op op, const ExprPtr& left, const ExprPtr& right, const Location& location);

// The number whose every byte is `byte`, a U8. For a float that must be constant.
ExprPtr memset_value(const ExprPtr& byte, const Type& type, const Location& location);
// The value of a Form::Library call. Throws UserError for an unknown function.
ExprPtr library_call(const Node& call, const std::function<std::vector<ExprPtr>()>& evaluate_arguments);

// The value of an expression that uses no variables but constant ones, or null.
ExprPtr constant_expression(const Node& node);
// The listed elements of a constant array, then one zero that stands for the rest. Empty if not constant.
std::vector<ExprPtr> constant_table(const Declaration& variable);
// Whether it is a constant array or struct, all of whose initial values are constant numbers.
bool is_constant_table(const Declaration& variable);
// values[offset], by a tree of selections. Offsets beyond the ends give the first and the last value.
ExprPtr select_by_offset(std::span<const ExprPtr> values, const ExprPtr& offset);

}  // namespace kpnc::c_source
