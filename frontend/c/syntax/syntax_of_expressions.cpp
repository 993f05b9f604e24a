// The part of SyntaxReader for expressions.
#include <fmt/core.h>

#include <utility>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/syntax/syntax_reader.hpp"
#include "frontend/c/syntax/usage.hpp"

namespace kpnc::c_source {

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

namespace {

void read_constant(CXCursor cursor, Node& node) {
  if (const std::optional<Value> value = constant_value(cursor)) {
    node.form = Form::Constant;
    node.value = *value;
    node.children.clear();
    return;
  }
  refuse(node, "this kind of expression");
  if (cursor.kind != CXCursor_UnaryExpr || node.children.size() != 1 || node[0].type.rank == 0 ||
      has_effects(node[0]))
    return;
  const Node* array = &node[0];
  for (; array->form == Form::Deref; ++node.value.bits)
    array = (*array)[0].form == Form::Binary ? &(*array)[0][0] : &(*array)[0];
  node.variable = array->variable;
  if (array->form == Form::Variable) node.form = Form::SizeOfArray;
}

void read_cast(CXCursor cursor, Node& node) {
  const NodePtr operand = node.children.back();
  if (any_has_effects(std::span(node.children).first(node.children.size() - 1)))
    return refuse(node, "a cast to a type with side effects");
  const bool is_same = operand->type.element == node.type.element && operand->type.rank == node.type.rank &&
                       operand->type.record == node.type.record &&
                       operand->type.pointer_levels >> 1 == node.type.pointer_levels >> 1;
  // Rows of another length have the same CType, so an explicit cast to rows stays.
  if (is_same && (node.type.rank < 2 || cursor.kind != CXCursor_CStyleCastExpr)) {
    node = *operand;
    return;
  }
  node.form = Form::Cast;
  node.children = {operand};
}

void read_unary(CXCursor cursor, Node& node) {
  const CXUnaryOperatorKind kind = KPNC_CLANG(getCursorUnaryOperatorKind)(cursor);
  switch (kind) {
    case CXUnaryOperator_PostInc:
    case CXUnaryOperator_PostDec:
    case CXUnaryOperator_PreInc:
    case CXUnaryOperator_PreDec:
      node.form = kind <= CXUnaryOperator_PostDec ? Form::PostUpdate : Form::Update;
      node.op = kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PreInc ? Op::Add : Op::Sub;
      node.children.push_back(make_integer(1, node.location));
      return;
    case CXUnaryOperator_AddrOf: node.form = Form::AddressOf; return;
    case CXUnaryOperator_Deref: node.form = Form::Deref; return;
    case CXUnaryOperator_LNot: node.form = Form::Not; return;
    case CXUnaryOperator_Plus:
    case CXUnaryOperator_Extension: return read_cast(cursor, node);
    case CXUnaryOperator_Minus:
    case CXUnaryOperator_Not:
      node.form = Form::Unary;
      node.op = kind == CXUnaryOperator_Minus ? Op::Neg : Op::Not;
      return;
    default: return refuse(node, "this operator");
  }
}

void read_binary(CXCursor cursor, Node& node) {
  const CXBinaryOperatorKind kind = KPNC_CLANG(getCursorBinaryOperatorKind)(cursor);
  node.op = operation_of(kind);
  switch (kind) {
    case CXBinaryOperator_LAnd: node.form = Form::And; return;
    case CXBinaryOperator_LOr: node.form = Form::Or; return;
    case CXBinaryOperator_Assign: node.form = Form::Assign; return;
    case CXBinaryOperator_Comma: node.form = Form::Comma; return;
    default: node.form = cursor.kind == CXCursor_CompoundAssignOperator ? Form::Update : Form::Binary;
  }
  // (i > 0) & (j > 0) can then split a domain as && does.
  const bool joins_tests = node.form == Form::Binary && (node.op == Op::And || node.op == Op::Or) &&
                           is_logical(node[0]) && is_logical(node[1]);
  if (joins_tests &&
      !contains(node[1], [](const Node& part) { return is_assignment(part) || !part.text.empty(); }))
    node.form = node.op == Op::And ? Form::And : Form::Or;
  if (node.op == Op::Add && node[1].type.rank > 0) std::swap(node.children[0], node.children[1]);
}

}  // namespace

void SyntaxReader::read_expression(CXCursor cursor, Node& node) {
  if (cursor.kind == CXCursor_StmtExpr) return read_statement_expression(cursor, node);
  if (cursor.kind == CXCursor_CallExpr) return read_call(cursor, node);
  if (cursor.kind == CXCursor_MemberRefExpr) return read_member(cursor, node);
  if (cursor.kind == CXCursor_CompoundLiteralExpr) return read_compound_literal(cursor, node);
  if (const std::optional<bool> outcome = null_test_outcome(cursor)) {
    node = *make_integer(*outcome ? 1 : 0, node.location);
    return;
  }
  node.children = read_parts(cursor, operands_of(cursor));
  switch (cursor.kind) {
    case CXCursor_DeclRefExpr: {
      const CXCursor named = KPNC_CLANG(getCursorReferenced)(cursor);
      if (named.kind != CXCursor_VarDecl && named.kind != CXCursor_ParmDecl)
        return read_constant(cursor, node);
      node.form = Form::Variable;
      node.variable = declaration(named);
      return;
    }
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_UnaryExpr: return read_constant(cursor, node);
    case CXCursor_UnexposedExpr:
      if (is_implicit_conversion(cursor)) return read_cast(cursor, node);
      // Clang's evaluation drops side effects.
      if (any_has_effects(node.children)) return refuse(node, "this kind of expression");
      return read_constant(cursor, node);
    case CXCursor_ParenExpr:
    case CXCursor_CStyleCastExpr: return read_cast(cursor, node);
    case CXCursor_ArraySubscriptExpr:
      if (node[0].type.rank == 0) std::swap(node.children[0], node.children[1]);
      node.children = {
          std::make_shared<Node>(Node{Form::Binary, node.location, node[0].type, node.children, Op::Add})};
      node.form = Form::Deref;
      return;
    case CXCursor_UnaryOperator: return read_unary(cursor, node);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator: return read_binary(cursor, node);
    case CXCursor_ConditionalOperator: node.form = Form::Conditional; return;
    default: return refuse(node, "this kind of expression");
  }
}

void SyntaxReader::read_call(CXCursor cursor, Node& node) {
  const std::vector<CXCursor> operands = operands_of(cursor);
  CXCursor callee = operands[0];
  while (is_implicit_conversion(callee) || callee.kind == CXCursor_ParenExpr)
    callee = operands_of(callee).at(0);
  if (callee.kind == CXCursor_DeclRefExpr) callee = KPNC_CLANG(getCursorReferenced)(callee);
  const CXCursor definition = KPNC_CLANG(getCursorDefinition)(callee);
  StructArguments structs;
  for (size_t at = 0; at + 1 < operands.size(); ++at) {
    const bool may_be_named =
        definition.kind == CXCursor_FunctionDecl && is_struct_pointer(type_of(operands[at + 1])) &&
        is_struct_pointer(type_of(KPNC_CLANG(Cursor_getArgument)(definition, static_cast<unsigned>(at))));
    if (const auto named = may_be_named ? named_struct(operands[at + 1]) : std::nullopt) {
      structs.emplace(at, *named);
    } else {
      node.children.push_back(read(operands[at + 1]));
    }
  }
  if (callee.kind != CXCursor_FunctionDecl) return refuse(node, "a call through a pointer");
  node.text = spelling(callee);
  if (is_null(definition)) {
    node.form = Form::Library;
    if (!node.text.starts_with("__builtin_") || node.text == kExpect) return;
    node.text.erase(0, std::string_view("__builtin_").size());
    if (node.text.starts_with("nan") || node.children.empty()) read_constant(cursor, node);
    return;
  }
  node.callee = routine(definition, structs);
  node.form = Form::Call;
  if (!node.callee->body) refuse(node, fmt::format("recursion, through {},", node.text));
  if (node.callee->arguments.size() != node.children.size()) refuse(node, "a variable number of arguments");
}

}  // namespace kpnc::c_source
