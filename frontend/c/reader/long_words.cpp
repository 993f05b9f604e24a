#include "frontend/c/reader/long_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/reader/bit_ints.hpp"
#include "frontend/c/reader/declarations.hpp"
#include "frontend/c/reader/nodes.hpp"
#include "frontend/c/syntax/usage.hpp"
#include "model/fixed/float_conversion.hpp"
#include "model/fixed/long_word.hpp"

namespace kpnc::c_source {
namespace {

using fixed::FixedNumber;
using fixed::FixedType;
using fixed::LongWord;
using fixed::Truth;

// The numbers of up to 64 bits from which a long one is computed.
struct ShortOperands {
  std::vector<NodePtr> nodes;
  std::string fault;  // What is not supported, if anything is.
};

std::optional<FixedType> long_type(CXCursor cursor) {
  const std::optional<FixedType> type = bit_int_type(type_of(cursor));
  return type && type->part_types().size() > 1 ? type : std::nullopt;
}

bool is_conversion(CXCursor cursor) {
  return cursor.kind == CXCursor_CStyleCastExpr || is_implicit_conversion(cursor);
}

bool is_step(CXCursor cursor) {
  const CXUnaryOperatorKind kind = KPNC_CLANG(getCursorUnaryOperatorKind)(cursor);
  return kind >= CXUnaryOperator_PostInc && kind <= CXUnaryOperator_PreDec;
}

// A constant, or else an Op::Operand for the node, which is added to `nodes`.
ExprPtr leaf_for(const NodePtr& node, std::vector<NodePtr>& nodes) {
  if (ExprPtr constant = constant_expression(*node)) return constant;
  nodes.push_back(node);
  return make_leaf(Op::Operand, *node->type.element, nodes.size() - 1);
}

NodePtr function_of(const std::vector<NodePtr>& nodes, const ExprPtr& graph, const Location& location) {
  return std::make_shared<Node>(Node{.form = Form::Library,
                                     .location = location,
                                     .type = {graph->type},
                                     .children = nodes,
                                     .text = "_BitInt",
                                     .graph = graph});
}

LongWord wrapped(const LongWord& a, const FixedType& type) { return reinterpreted(a, type).integer; }

// The exact result, which the caller wraps to the type.
LongWord computed(Op op, const LongWord& a, const LongWord& b, const FixedType& type) {
  switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div:
    case Op::Rem: {
      const fixed::LongDivision division = divided(magnitude(a), max(magnitude(b), 1));
      return op == Op::Rem ? select(a.is_negative(), -division.remainder, division.remainder)
                           : select(a.is_negative() ^ b.is_negative(), -division.quotient, division.quotient);
    }
    case Op::Shl:
    case Op::Shr: {
      const fixed::Word count = min(*b.low_bits(7).word(), type.word_length - 1);
      return op == Op::Shl ? shifted_left(a, count) : shifted_right(a, count);
    }
    default: return bitwise(op, a, b);
  }
}

// The value, converted to a type of up to 64 bits. Null for a float, which would be rounded twice.
NodePtr shortened(const LongWord& value, CXType type, const std::vector<NodePtr>& nodes,
                  const Location& location) {
  const Type held = *number_type(type);
  if (held == Kind::F32) return nullptr;
  const ExprPtr graph = held == Kind::F64    ? to_float(FixedNumber{value, 0}, held)
                        : held == Kind::Bool ? (!value.is_zero()).expr
                                             : value.expr(held);
  const NodePtr result = function_of(nodes, graph, location);
  return bit_int_type(type) ? as_bit_int(result, *bit_int_type(type)) : result;
}

// Side effects are refused too, since the operands are evaluated once for each part of the result.
void refuse_if_faulty(Node& node, const std::vector<NodePtr>& nodes, const std::string& fault) {
  if (fault.empty() && !any_has_effects(nodes)) return;
  node.children = nodes;
  node.graph = nullptr;
  mark_unsupported(
      node, fault.empty() ? "a side effect or a call within an expression of more than 64 bits" : fault);
}

// The two parts of the variable that the cursor names. None unless that is a long local variable.
std::vector<Declaration*> long_variable(SyntaxWalk& walk, CXCursor cursor) {
  const std::optional<FixedType> type = long_type(cursor);
  if (!type || !type->is_within_limits()) return {};
  if (cursor.kind == CXCursor_ParenExpr) return long_variable(walk, operands_of(cursor).at(0));
  if (cursor.kind == CXCursor_DeclRefExpr) cursor = KPNC_CLANG(getCursorReferenced)(cursor);
  if (cursor.kind != CXCursor_VarDecl || KPNC_CLANG(isVolatileQualifiedType)(type_of(cursor)) != 0 ||
      KPNC_CLANG(Cursor_hasAttrs)(cursor) != 0)
    return {};
  const Declaration* whole = declaration_of(walk, cursor);
  if (whole->lifetime == Lifetime::Global) return {};
  std::vector<Declaration*>& parts = walk.long_variables[whole];
  for (size_t at = parts.size(); at < 2; ++at) {
    parts.push_back(
        &walk.unit.declarations.emplace_back(Declaration{whole->name + (at == 0 ? "_lower" : "_upper"),
                                                         whole->location,
                                                         whole->offset,
                                                         {type->part_types()[at]},
                                                         whole->lifetime}));
  }
  return parts;
}

LongWord long_value(SyntaxWalk& walk, CXCursor cursor, ShortOperands& operands);

LongWord long_choice(SyntaxWalk& walk, CXCursor cursor, ShortOperands& operands) {
  const std::vector<CXCursor> parts = operands_of(cursor);
  const NodePtr test = read_node(walk, parts[0]);
  if (test->type.rank > 0 || !test->type.element) {
    operands.fault = "this condition, which needs a comparison,";
    return 0;
  }
  const Truth holds{truth_of(leaf_for(test, operands.nodes))};
  const auto arm = [&](bool is_first) {
    const size_t start = operands.nodes.size();
    LongWord value = long_value(walk, parts[is_first ? 1 : 2], operands);
    // An arm that is not taken must not read outside an array.
    for (NodePtr& node : std::span(operands.nodes).subspan(start)) {
      if (node->form == Form::Variable) continue;
      const NodePtr zero = make_integer(0, node->location, *node->type.element);
      node = make_node(Form::Conditional, node->location,
                       {test, is_first ? node : zero, is_first ? zero : node}, node->type);
    }
    return value;
  };
  const LongWord first = arm(true);
  return select(holds, first, arm(false));
}

LongWord long_operation(SyntaxWalk& walk, CXCursor cursor, const FixedType& type, ShortOperands& operands) {
  if (const std::vector<Declaration*> parts = long_variable(walk, cursor); !parts.empty()) {
    std::vector<ExprPtr> leaves;
    for (const Declaration* part : parts)
      leaves.push_back(
          leaf_for(make_mention(Form::Variable, *part, walk.clang.location(cursor)), operands.nodes));
    return FixedNumber::stored(type, leaves).integer;
  }
  const std::vector<CXCursor> sides = operands_of(cursor);
  if (cursor.kind == CXCursor_ConditionalOperator) return long_choice(walk, cursor, operands);
  const CXUnaryOperatorKind unary = KPNC_CLANG(getCursorUnaryOperatorKind)(cursor);
  if (unary == CXUnaryOperator_Minus) return -long_value(walk, sides[0], operands);
  if (unary == CXUnaryOperator_Not) return -long_value(walk, sides[0], operands) - 1;
  if (sides.size() == 1 &&
      (is_conversion(cursor) || cursor.kind == CXCursor_ParenExpr || unary == CXUnaryOperator_Plus)) {
    if (!number_type(type_of(sides[0])).value_or(Kind::I64).is_float())
      return long_value(walk, sides[0], operands);
    return from_float(leaf_for(read_node(walk, sides[0]), operands.nodes),
                      fixed::Quantiser{type, fixed::Rounding::Zero})
        .number.integer;
  }
  const Op op = operation_of(KPNC_CLANG(getCursorBinaryOperatorKind)(cursor));
  if (cursor.kind == CXCursor_BinaryOperator && op != Op::Constant) {
    const LongWord left = long_value(walk, sides[0], operands);
    return computed(op, left, long_value(walk, sides[1], operands), type);
  }
  operands.fault =
      "a value of more than 64 bits that is neither arithmetic nor a scalar that a function declares";
  return 0;
}

LongWord long_value(SyntaxWalk& walk, CXCursor cursor, ShortOperands& operands) {
  const std::optional<FixedType> type = long_type(cursor);
  if (!type) {
    const NodePtr node = read_node(walk, cursor);
    if (node->type.is_integer()) return LongWord::of(leaf_for(node, operands.nodes));
    operands.fault = "this operand of more than 64 bits";
    return 0;
  }
  if (!type->is_within_limits()) {
    operands.fault =
        fmt::format("a word of {} bits, where the limit is {},", type->word_length, fixed::kLongestWord);
    return 0;
  }
  walk.limits.descend(walk.clang.location(cursor));
  LongWord value = wrapped(long_operation(walk, cursor, *type, operands), *type);
  walk.limits.ascend();
  return value;
}

void read_long_declaration(SyntaxWalk& walk, CXCursor cursor, Node& node) {
  const std::vector<Declaration*> parts = long_variable(walk, cursor);
  node.form = Form::Block;
  for (const Declaration* part : parts)
    node.children.push_back(make_mention(Form::Declare, *part, node.location));
  const CXCursor initial = KPNC_CLANG(Cursor_getVarDeclInitializer)(cursor);
  if (is_null(initial)) return;
  ShortOperands operands;
  const std::vector<ExprPtr> graphs =
      FixedNumber{long_value(walk, initial, operands), 0}.parts(*long_type(cursor));
  for (size_t at = 0; at < parts.size(); ++at)
    parts[at]->initial = function_of(operands.nodes, graphs[at], node.location);
  refuse_if_faulty(node, operands.nodes, operands.fault);
}

// An assignment to a long variable becomes a block, which is refused where a value is wanted.
void read_long_assignment(SyntaxWalk& walk, CXCursor cursor, Node& node) {
  const std::vector<CXCursor> sides = operands_of(cursor);
  const std::vector<Declaration*> parts = long_variable(walk, sides[0]);
  const Location location = node.location;
  const CXUnaryOperatorKind step = KPNC_CLANG(getCursorUnaryOperatorKind)(cursor);
  Op op = operation_of(KPNC_CLANG(getCursorBinaryOperatorKind)(cursor));
  if (is_step(cursor))
    op = step == CXUnaryOperator_PostInc || step == CXUnaryOperator_PreInc ? Op::Add : Op::Sub;
  const std::optional<FixedType> of_target = long_type(sides[0]);
  const std::optional<FixedType> type =
      long_type(sides[op == Op::Shl || op == Op::Shr ? 0 : sides.size() - 1]);
  if (!type || (of_target && parts.empty()) || (!of_target && !node.type.is_integer())) {
    node.children = read_nodes(walk, sides);
    return mark_unsupported(node, "this assignment of more than 64 bits");
  }
  ShortOperands operands;
  LongWord value = is_step(cursor) ? 1 : long_value(walk, sides[1], operands);
  if (op != Op::Constant && operands.fault.empty()) {
    const LongWord old = long_value(walk, sides[0], operands);
    const std::optional<FixedType> exact = bit_int_type(type_of(sides[0]));
    value = wrapped(computed(op, wrapped(exact ? wrapped(old, *exact) : old, *type), value, *type), *type);
  }
  if (!of_target) {
    node.form = Form::Assign;
    node.children = {read_node(walk, sides[0]),
                     shortened(value, type_of(sides[0]), operands.nodes, location)};
    return refuse_if_faulty(node, operands.nodes, operands.fault);
  }
  const std::vector<ExprPtr> graphs = reinterpreted(value, *of_target).parts(*of_target);
  // Both parts are computed from the old value, so the new lower part waits in a temporary.
  Declaration& next = walk.unit.declarations.emplace_back(
      Declaration{parts[0]->name + "_next", location, begin_of(cursor), parts[0]->type});
  next.initial = function_of(operands.nodes, graphs[0], location);
  const auto assignment = [&](const Declaration& part, const NodePtr& given) {
    return make_node(Form::Assign, location, {make_mention(Form::Variable, part, location), given},
                     part.type);
  };
  node.form = Form::Block;
  node.children = {make_mention(Form::Declare, next, location),
                   assignment(*parts[1], function_of(operands.nodes, graphs[1], location)),
                   assignment(*parts[0], make_mention(Form::Variable, next, location))};
  refuse_if_faulty(node, operands.nodes, operands.fault);
}

}  // namespace

bool read_long_use(SyntaxWalk& walk, CXCursor cursor, Node& node) {
  if (cursor.kind == CXCursor_VarDecl) {
    if (long_variable(walk, cursor).empty()) return false;
    read_long_declaration(walk, cursor, node);
    return true;
  }
  if (!is_expression(cursor)) return false;
  const std::vector<CXCursor> sides = operands_of(cursor);
  if (sides.empty() || (!long_type(sides[0]) && !long_type(sides.back()))) return false;
  const CXBinaryOperatorKind kind = KPNC_CLANG(getCursorBinaryOperatorKind)(cursor);
  const bool assigns =
      kind == CXBinaryOperator_Assign || cursor.kind == CXCursor_CompoundAssignOperator || is_step(cursor);
  if (assigns && (long_type(cursor) || number_type(type_of(cursor)))) {
    read_long_assignment(walk, cursor, node);
    return true;
  }
  const bool compares = is_comparison(operation_of(kind));
  if (!compares && !(is_conversion(cursor) && number_type(type_of(cursor)))) return false;
  ShortOperands operands;
  const LongWord last = long_value(walk, sides.back(), operands);
  NodePtr result;
  if (compares) {
    const LongWord first = long_value(walk, sides[0], operands);
    const ExprPtr truth = compare(operation_of(kind), FixedNumber{first, 0}, FixedNumber{last, 0});
    result = function_of(operands.nodes, convert(Kind::I32, truth), node.location);
  } else {
    result = shortened(last, type_of(cursor), operands.nodes, node.location);
  }
  if (result) node = *result;
  refuse_if_faulty(node, operands.nodes, result ? operands.fault : "a float from more than 64 bits");
  return true;
}

void refuse_long_variables(SyntaxWalk& walk) {
  for (const auto& [whole, parts] : walk.long_variables) {
    for (Declaration* part : parts) {
      part->name = whole->name;
      part->refusal = "has more than 64 bits, which is not supported together with #pragma scop";
    }
  }
}

}  // namespace kpnc::c_source
