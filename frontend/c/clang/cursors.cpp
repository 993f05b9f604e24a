#include "frontend/c/clang/cursors.hpp"

#include <algorithm>
#include <memory>

namespace kpnc::c_source {

CXType canonical(CXType type) { return KPNC_CLANG(getCanonicalType)(type); }

CXType type_of(CXCursor cursor) { return canonical(KPNC_CLANG(getCursorType)(cursor)); }

bool is_expression(CXCursor cursor) { return KPNC_CLANG(isExpression)(cursor.kind) != 0; }

bool is_null(CXCursor cursor) { return KPNC_CLANG(Cursor_isNull)(cursor) != 0; }

std::vector<CXCursor> operands_of(CXCursor cursor) {
  std::vector<CXCursor> operands = children_of(cursor);
  std::erase_if(operands, [](CXCursor child) { return !is_expression(child); });
  return operands;
}

bool is_implicit_conversion(CXCursor cursor) {
  if (cursor.kind != CXCursor_UnexposedExpr) return false;
  const std::vector<CXCursor> parts = children_of(cursor);
  const auto extent_of = KPNC_CLANG(getCursorExtent);
  return parts.size() == 1 && KPNC_CLANG(equalRanges)(extent_of(cursor), extent_of(parts[0])) != 0;
}

Op operation_of(CXBinaryOperatorKind kind) {
  switch (kind) {
    case CXBinaryOperator_Mul:
    case CXBinaryOperator_MulAssign: return Op::Mul;
    case CXBinaryOperator_Div:
    case CXBinaryOperator_DivAssign: return Op::Div;
    case CXBinaryOperator_Rem:
    case CXBinaryOperator_RemAssign: return Op::Rem;
    case CXBinaryOperator_Add:
    case CXBinaryOperator_AddAssign: return Op::Add;
    case CXBinaryOperator_Sub:
    case CXBinaryOperator_SubAssign: return Op::Sub;
    case CXBinaryOperator_Shl:
    case CXBinaryOperator_ShlAssign: return Op::Shl;
    case CXBinaryOperator_Shr:
    case CXBinaryOperator_ShrAssign: return Op::Shr;
    case CXBinaryOperator_And:
    case CXBinaryOperator_AndAssign: return Op::And;
    case CXBinaryOperator_Xor:
    case CXBinaryOperator_XorAssign: return Op::Xor;
    case CXBinaryOperator_Or:
    case CXBinaryOperator_OrAssign: return Op::Or;
    case CXBinaryOperator_LT: return Op::Lt;
    case CXBinaryOperator_GT: return Op::Gt;
    case CXBinaryOperator_LE: return Op::Le;
    case CXBinaryOperator_GE: return Op::Ge;
    case CXBinaryOperator_EQ: return Op::Eq;
    case CXBinaryOperator_NE: return Op::Ne;
    default: return Op::Constant;
  }
}

std::vector<CXType> levels_of(CXType type) {
  std::vector<CXType> levels = {type};
  while (true) {
    const CXType below = levels.back().kind == CXType_Pointer
                             ? KPNC_CLANG(getPointeeType)(levels.back())
                             : KPNC_CLANG(getArrayElementType)(levels.back());
    if (below.kind == CXType_Invalid) return levels;
    levels.push_back(canonical(below));
  }
}

// libclang has no kind of type for a _BitInt, so this reads the type's name.
std::optional<fixed::FixedType> bit_int_type(CXType type) {
  if (type.kind != CXType_Unexposed) return std::nullopt;
  constexpr std::string_view kStart = "_BitInt(";
  const std::string text = take_text(KPNC_CLANG(getTypeSpelling)(type));
  const size_t at = text.find(kStart);
  if (at == std::string::npos) return std::nullopt;
  return fixed::FixedType{text.find("unsigned") == std::string::npos,
                          std::stoi(text.substr(at + kStart.size())), 0};
}

std::optional<Type> number_type(CXType type) {
  if (const std::optional<fixed::FixedType> exact = bit_int_type(type))
    return exact->part_types().size() == 1 ? std::optional(exact->part_types()[0]) : std::nullopt;
  const auto bits = [&] { return 8 * static_cast<int>(KPNC_CLANG(Type_getSizeOf)(type)); };
  if (type.kind == CXType_Bool) return Kind::Bool;
  if (type.kind == CXType_Float) return Kind::F32;
  if (type.kind == CXType_Double) return Kind::F64;
  if (type.kind >= CXType_Char_U && type.kind <= CXType_ULongLong) return Type::integer(bits(), false);
  if (type.kind >= CXType_Char_S && type.kind <= CXType_LongLong) return Type::integer(bits(), true);
  if (type.kind != CXType_Enum) return std::nullopt;
  return number_type(canonical(KPNC_CLANG(getEnumDeclIntegerType)(KPNC_CLANG(getTypeDeclaration)(type))));
}

CType c_type(CXType type) {
  const std::vector<CXType> levels = levels_of(type);
  CType made{number_type(levels.back()), levels.size() - 1};
  for (size_t level = 0; level < std::min<size_t>(made.rank, 64); ++level)
    made.pointer_levels |= uint64_t{levels[level].kind == CXType_Pointer} << level;
  return made;
}

bool is_struct(CXType type) {
  return type.kind == CXType_Record && KPNC_CLANG(getTypeDeclaration)(type).kind == CXCursor_StructDecl &&
         KPNC_CLANG(isVolatileQualifiedType)(type) == 0;
}

bool is_struct_pointer(CXType type) {
  return type.kind == CXType_Pointer && is_struct(canonical(KPNC_CLANG(getPointeeType)(type)));
}

std::vector<CXCursor> fields_of(CXType type) {
  std::vector<CXCursor> fields;
  const auto add = [](CXCursor field, CXClientData all) {
    static_cast<std::vector<CXCursor>*>(all)->push_back(field);
    return CXVisit_Continue;
  };
  KPNC_CLANG(Type_visitFields)(type, add, &fields);
  return fields;
}

size_t parts_of(CXType type) {
  if (type.kind == CXType_ConstantArray)
    return static_cast<size_t>(KPNC_CLANG(getArraySize)(type)) * parts_of(levels_of(type)[1]);
  if (!is_struct(type)) return 1;
  size_t parts = 0;
  for (const CXCursor field : fields_of(type)) parts += parts_of(type_of(field));
  return parts;
}

std::optional<Value> constant_value(CXCursor cursor) {
  CXEvalResult result = KPNC_CLANG(Cursor_Evaluate)(cursor);
  if (result == nullptr) return std::nullopt;
  const std::shared_ptr<void> owner(result, KPNC_CLANG(EvalResult_dispose));
  const CXEvalResultKind kind = KPNC_CLANG(EvalResult_getKind)(result);
  if (kind == CXEval_Int) return Value::of_int(KPNC_CLANG(EvalResult_getAsLongLong)(result));
  if (kind == CXEval_Float) return Value::of_float(KPNC_CLANG(EvalResult_getAsDouble)(result));
  return std::nullopt;
}

}  // namespace kpnc::c_source
