#include "frontend/c/regions/expressions.hpp"

#include <utility>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/refusals.hpp"
#include "frontend/c/regions/calls.hpp"
#include "frontend/c/regions/pointers.hpp"
#include "frontend/c/regions/statements.hpp"
#include "frontend/c/regions/variables.hpp"

namespace kpnc::c_source {
namespace {

ExprPtr lower_and_or(RegionWalk& walk, const Node& node) {
  const bool is_and = node.form == Form::And;
  ExprPtr left = lower_truth(walk, node[0]);
  if (left->op == Op::Constant) return left->value.as_bool() == is_and ? lower_truth(walk, node[1]) : left;
  if (has_effects(node[1])) {
    left = walk.code.held(left, node.location);
    walk.code.branch(is_and ? left : negation(left), node.location, [&] {
      walk.code.assign({{left->slot, {}, lower_truth(walk, node[1])}}, node.location);
    });
    return left;
  }
  ExprPtr right;
  walk.code.where(is_and ? left : negation(left), [&] { right = lower_truth(walk, node[1]); });
  return make_op(is_and ? Op::And : Op::Or, {left, right}, node.location);
}

}  // namespace

Operand lower_operand(RegionWalk& walk, const Node& node) {
  if (node.type.rank > 0) return {.pointer = lower_pointer(walk, node)};
  if (node.type.is_struct()) return {.pointer = lower_place(walk, node)};
  return {lower_value(walk, node)};
}

Operand lower_before(RegionWalk& walk, const Node& node, const Node& later) {
  const Operand operand = lower_operand(walk, node);
  return has_effects(later) ? kept(walk, operand, node.location) : operand;
}

Operand kept(RegionWalk& walk, const Operand& operand, const Location& location) {
  if (operand.number) return {walk.code.kept(operand.number, location)};
  Pointer pointer = *operand.pointer;
  pointer.tag = walk.code.kept(pointer.tag, location);
  const ExprPtr offset = std::exchange(pointer.offset, walk.code.kept(pointer.offset, location));
  for (size_t at = 0; pointer.subscripts && at < pointer.subscripts->size(); ++at) {
    ExprPtr& subscript = (*pointer.subscripts)[at];
    subscript = subscript == offset ? pointer.offset : walk.code.kept(subscript, location);
  }
  return {.pointer = pointer};
}

ExprPtr lower_value(RegionWalk& walk, const Node& node) {
  if (node.variable != nullptr) check_usable(*node.variable, node.location);
  if (node.form == Form::Unsupported || node.type.rank > 0 || !node.type.element) refuse_unsupported(node);
  const Type& type = *node.type.element;
  if (is_logical(node)) return convert(type, lower_truth(walk, node));
  switch (node.form) {
    case Form::Constant: return make_constant(type, node.value);
    case Form::Variable:
      if (ExprPtr constant = constant_expression(node)) return constant;
      if (const ExprPtr named = meaning_of(walk, node).value.number) return named;
      [[fallthrough]];
    case Form::Deref:
    case Form::Member: return walk.objects.load(lower_place(walk, node), type, node.location);
    case Form::Cast:
      if (node[0].type.rank == 0) return convert(type, lower_value(walk, node[0]), node.location);
      if (type == Kind::Bool) return is_not_null(walk, node[0]);
      throw UserError("c-pointer", node.location, "this takes an address as a number",
                      "Use a subscript, or the difference of two pointers.");
    case Form::Unary: return make_op(node.op, {lower_value(walk, node[0])}, node.location);
    case Form::Binary: {
      if (node[0].type.rank > 0) return convert(type, relate_pointers(walk, node));
      const ExprPtr left = lower_before(walk, node[0], node[1]).number;
      return convert(type, binary(node.op, left, lower_value(walk, node[1]), node.location));
    }
    case Form::Conditional: return lower_choice(walk, node).number;
    case Form::Comma: lower_statement(walk, node[0]); return lower_value(walk, node[1]);
    case Form::Assign:
    case Form::Update:
    case Form::PostUpdate: return lower_assignment(walk, node, true).number;
    case Form::Call: return lower_call(walk, node).number;
    case Form::Library:
      if (const ExprPtr result = lower_library_call(walk, node).number) return result;
      refuse_unsupported(node);
    case Form::SizeOfArray: return size_of_array(walk, node);
    default: refuse_unsupported(node);
  }
}

ExprPtr lower_truth(RegionWalk& walk, const Node& node) {
  if (node.type.rank > 0) return is_not_null(walk, node);
  if (node.form == Form::Not) return negation(lower_truth(walk, node[0]));
  if (node.form == Form::And || node.form == Form::Or) return lower_and_or(walk, node);
  if (!is_logical(node)) return truth_of(lower_value(walk, node));
  if (node[0].type.rank > 0) return relate_pointers(walk, node);
  const ExprPtr left = lower_before(walk, node[0], node[1]).number;
  return binary(node.op, left, lower_value(walk, node[1]), node.location);
}

Operand lower_choice(RegionWalk& walk, const Node& node) {
  const auto arm = [&](size_t child) -> Operand {
    if (node.type.rank > 0)
      return {.pointer = node[child].type.rank > 1 ? lower_pointer(walk, node[child])
                                                   : pointer_as(walk, node.type, node[child])};
    return node.type.is_struct() ? lower_operand(walk, node[child])
                                 : Operand{convert(*node.type.element, lower_value(walk, node[child]))};
  };
  const ExprPtr test = lower_truth(walk, node[0]);
  if (test->op == Op::Constant) return arm(test->value.as_bool() ? 1 : 2);
  if (has_effects(node[1]) || has_effects(node[2])) {
    const size_t chosen = temporary_for(walk, node);
    const auto choose = [&](size_t child) {
      const Operand given = arm(child);
      if (node.type.rank > 0 && !given.pointer->targets.empty())
        walk.objects[chosen].rows = given.pointer->rows;
      store_operand(walk, walk.objects.whole(chosen), given, node.type, node.location);
    };
    walk.code.branch(
        test, node.location, [&] { choose(1); }, [&] { choose(2); });
    return load_operand(walk, walk.objects.whole(chosen), node.type, node.location);
  }
  Operand then;
  Operand otherwise;
  walk.code.where(test, [&] { then = arm(1); });
  walk.code.where(negation(test), [&] { otherwise = arm(2); });
  if (then.number) return {make_op(Op::Select, {test, then.number, otherwise.number}, node.location)};
  return {.pointer = selected(test, *then.pointer, *otherwise.pointer)};
}

Operand lower_assignment(RegionWalk& walk, const Node& node, bool is_wanted) {
  const CType& type = node[0].type;
  const Location& location = node[0].location;
  Pointer target = lower_place(walk, node[0]);
  if (has_effects(node[1])) target = *kept(walk, {.pointer = target}, location).pointer;
  const bool sets_pointer = type.rank > 0 && node.form == Form::Assign;
  Operand result =
      sets_pointer ? Operand{.pointer = pointer_as(walk, type, node[1])} : lower_operand(walk, node[1]);
  Operand old;
  if (node.form != Form::Assign) {
    old = load_operand(walk, target, type, location);
    if (is_wanted && node.form == Form::PostUpdate) old = kept(walk, old, location);
    result = old.number ? Operand{binary(node.op, old.number, result.number, node.location)}
                        : Operand{.pointer = moved(walk, *old.pointer, node.op, result.number)};
  }
  if (result.number) result.number = convert(*type.element, result.number, node.location);
  if (is_wanted && node.form != Form::PostUpdate && !type.is_struct()) {
    result = kept(walk, result, location);
    if (sets_pointer && !target.targets.empty())
      result.pointer = walk.objects.in_rows(*result.pointer, walk.objects[*target.targets.begin()].rows);
  }
  // A struct is copied member by member, and a member may be part of either address, as in *p = *p->next.
  if (type.is_struct()) {
    target = *kept(walk, {.pointer = target}, location).pointer;
    result = kept(walk, result, location);
  }
  store_operand(walk, target, result, type, location);
  return node.form == Form::PostUpdate ? old : type.is_struct() ? Operand{.pointer = target} : result;
}

Operand load_operand(RegionWalk& walk, const Pointer& place, const CType& type, const Location& location) {
  if (type.rank > 0) return {.pointer = walk.versions.narrowed(walk.objects.load_pointer(place, location))};
  if (type.is_struct()) return {.pointer = place};
  return {walk.objects.load(place, *type.element, location)};
}

void store_operand(RegionWalk& walk, const Pointer& place, const Operand& operand, const CType& type,
                   const Location& location) {
  if (type.rank > 0) return walk.objects.store(place, *operand.pointer, location);
  if (type.is_struct()) return walk.objects.copy(place, *operand.pointer, type, location);
  walk.objects.store(place, convert(*type.element, operand.number, location), location);
}

}  // namespace kpnc::c_source
