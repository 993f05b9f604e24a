#include "frontend/c/reader/bit_ints.hpp"

#include <cmath>
#include <cstdint>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/syntax/usage.hpp"

namespace kpnc::c_source {
namespace {

using fixed::FixedType;
using Width = std::optional<FixedType>;

NodePtr cast(const Type& type, const NodePtr& number) {
  return number->type.element == type ? number : make_node(Form::Cast, number->location, {number}, {type});
}

NodePtr operation(Op op, const NodePtr& left, const NodePtr& right) {
  const Type type = operand_type(op, *left->type.element, *right->type.element);
  return std::make_shared<Node>(Node{Form::Binary, left->location, {type}, {left, right}, op});
}

// To a _BitInt if there is a width, and otherwise to the type.
NodePtr converted(const NodePtr& number, const Width& width, const Type& type) {
  return width ? as_bit_int(number, *width) : cast(type, number);
}

bool always_fits(const Width& width, const Type& type, const FixedType& room) {
  if (type.is_float()) return false;
  const FixedType own = width.value_or(FixedType{type.is_signed(), type.bits(), 0});
  return (room.is_signed || !own.is_signed) &&
         own.word_length - own.is_signed <= room.word_length - room.is_signed;
}

// x op= y becomes x = x op y. Clang has converted y to the type of the operation, unless that is a shift.
void expand_update(Node& node, const Width& of_target, const Width& of_operand, bool is_step) {
  if (has_effects(node[0]))
    return mark_unsupported(node, "an update of or by a _BitInt, whose target has side effects too,");
  const NodePtr target = node.children[0], operand = node.children[1];
  const Type type = *target->type.element;
  const bool keeps_type = is_step || node.op == Op::Shl || node.op == Op::Shr;
  NodePtr old = converted(target, of_target, type);
  if (!keeps_type) old = converted(old, of_operand, *operand->type.element);
  NodePtr result = operation(node.op, old, operand);
  if (!keeps_type && of_operand) result = as_bit_int(result, *of_operand);
  const NodePtr assignment =
      make_node(Form::Assign, node.location, {target, converted(result, of_target, type)}, node.type);
  node = node.form == Form::Update
             ? *assignment
             : *converted(operation(node.op == Op::Add ? Op::Sub : Op::Add, assignment, operand), of_target,
                          type);
}

// Whether the result of a conversion, or of reading a variable or an element, may lie outside N bits.
bool may_leave_range(CXCursor cursor, const Node& node, const FixedType& type) {
  const CXType source = type_of(operands_of(cursor).back());
  const std::optional<Type> held = number_type(source);
  if (!held) return true;
  if (bit_int_type(source) != type) return !always_fits(bit_int_type(source), *held, type);
  // The caller may leave anything in the bits above the word.
  return node.form == Form::Deref || node.form == Form::Member ||
         (node.form == Form::Variable && node.variable->lifetime != Lifetime::Local);
}

}  // namespace

// It extends the sign by a mask and sums, since the lowering can follow those in subscripts, and not shifts.
NodePtr as_bit_int(const NodePtr& number, const FixedType& type) {
  const Type held = type.part_types()[0], promoted = operand_type(Op::Add, held, held);
  if (type.word_length == held.bits()) return cast(held, number);
  const int64_t mask = INT64_MAX >> (63 - type.word_length);
  const auto constant = [&](int64_t value) { return make_integer(value, number->location, promoted); };
  NodePtr result = cast(promoted, number);
  if (type.is_signed) result = operation(Op::Add, result, constant(mask / 2 + 1));
  result = operation(Op::And, result, constant(mask));
  if (type.is_signed) result = operation(Op::Sub, result, constant(mask / 2 + 1));
  return cast(held, result);
}

NodePtr step_of_for(CXCursor step, const std::vector<NodePtr>& parts) {
  const Width type = bit_int_type(type_of(step));
  const CXUnaryOperatorKind kind = KPNC_CLANG(getCursorUnaryOperatorKind)(step);
  const Node& test = *parts[1];
  if (!type || type->word_length > 32 || kind < CXUnaryOperator_PostInc || kind > CXUnaryOperator_PreDec ||
      test.form != Form::Binary || !test[0].type.is_integer())
    return parts[2];
  const NodePtr counter = test[0].form == Form::Cast ? test[0].children[0] : test.children[0];
  const Variables own = counter->form == Form::Variable ? Variables{counter->variable} : Variables();
  const ExprPtr bound = constant_expression(test[1]);
  const auto takes_address = [&](const Node& node) {
    return node.form == Form::AddressOf && node[0].variable == counter->variable;
  };
  if (own.empty() || !bound ||
      !always_fits(type, bound->type, {bound->type.is_signed(), bound->type.bits(), 0}) ||
      assigned_in(*parts[2]) != own || mentioned_in(*parts[2]) != own || declared_in(*parts[0]) != own ||
      assigned_in(*parts[3]).contains(counter->variable) || contains(*parts[3], takes_address) ||
      contains(*parts[0], takes_address))
    return parts[2];
  const bool rises = kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PreInc;
  const double most = std::ldexp(1, type->word_length - type->is_signed) - 1,
               least = type->is_signed ? -most - 1 : 0;
  const double limit = convert(Kind::F64, bound)->value.as_float();
  const bool stays_inside =
      rises ? (test.op == Op::Lt && limit <= most) || (test.op == Op::Le && limit < most)
            : (test.op == Op::Gt && limit >= least) || (test.op == Op::Ge && limit > least);
  if (!stays_inside) return parts[2];
  Node plain = *parts[2];
  plain.form = Form::Update;
  plain.op = rises ? Op::Add : Op::Sub;
  plain.children = {counter, make_integer(1, plain.location)};
  return std::make_shared<Node>(plain);
}

void keep_bit_int_in_range(CXCursor cursor, Node& node) {
  if (node.form == Form::Unsupported || node.type.rank > 0 || !node.type.element) return;
  const Width type = bit_int_type(type_of(cursor));
  const bool is_step = cursor.kind == CXCursor_UnaryOperator;
  if ((is_step || cursor.kind == CXCursor_CompoundAssignOperator) && is_assignment(node)) {
    const Width of_operand = bit_int_type(type_of(operands_of(cursor).back()));
    if ((type || of_operand) && node.form != Form::Assign && node[1].type.element)
      expand_update(node, type, of_operand, is_step);
    return;
  }
  if (!type) return;
  const Type held = *node.type.element, promoted = operand_type(Op::Add, held, held);
  if (cursor.kind == CXCursor_CStyleCastExpr || is_implicit_conversion(cursor)) {
    if (may_leave_range(cursor, node, *type)) node = *as_bit_int(std::make_shared<Node>(node), *type);
  } else if (node.form == Form::Unary) {
    node.type = {promoted};
    node.children = {cast(promoted, node.children[0])};
    node = *as_bit_int(std::make_shared<Node>(node), *type);
  } else if (node.form == Form::Binary) {
    node.type = {promoted};
    const bool may_grow = node.op == Op::Add || node.op == Op::Sub || node.op == Op::Mul ||
                          node.op == Op::Div || node.op == Op::Shl;
    node = *converted(std::make_shared<Node>(node), may_grow ? type : std::nullopt, held);
  }
}

}  // namespace kpnc::c_source
