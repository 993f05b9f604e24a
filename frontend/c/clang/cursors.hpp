// Questions to libclang about one cursor or type.
#pragma once

#include <optional>
#include <vector>

#include "frontend/c/clang/libclang.hpp"
#include "frontend/c/syntax/syntax.hpp"
#include "model/fixed/fixed_type.hpp"

namespace kpnc::c_source {

CXType canonical(CXType type);
CXType type_of(CXCursor cursor);
bool is_expression(CXCursor cursor);
bool is_null(CXCursor cursor);
std::vector<CXCursor> operands_of(CXCursor cursor);
// libclang has no kind of cursor for this. It is an unexposed one with a sole child of equal extent.
bool is_implicit_conversion(CXCursor cursor);
// Op::Constant for an operator that is neither arithmetic nor a comparison, such as = or &&.
Op operation_of(CXBinaryOperatorKind kind);

// The type, then what it is an array of or points to, and so on down to the element.
std::vector<CXType> levels_of(CXType type);
// If it is a _BitInt(N).
std::optional<fixed::FixedType> bit_int_type(CXType type);
// Nothing for what is no number of up to 64 bits. A _BitInt gives the integer type that holds it.
std::optional<Type> number_type(CXType type);
// CType::record stays null: see full_type.
CType c_type(CXType type);
bool is_struct(CXType type);
bool is_struct_pointer(CXType type);
std::vector<CXCursor> fields_of(CXType type);
// How many numbers and pointers the type holds.
size_t parts_of(CXType type);

std::optional<Value> constant_value(CXCursor cursor);

}  // namespace kpnc::c_source
