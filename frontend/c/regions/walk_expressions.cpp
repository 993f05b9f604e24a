// The part of Walker for values, conditions and assignments.
//
// A value is an expression over memory as it is when the value is used. What must outlast an effect is held.
#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/regions/walker.hpp"

namespace kpnc::c_source {

Operand Walker::evaluate(const Node& node) {
  if (node.type.rank > 0) return {.pointer = pointer(node)};
  if (node.type.is_struct()) return {.pointer = place(node)};
  return {value(node)};
}

Operand Walker::evaluate_before(const Node& node, const Node& later) {
  const Operand operand = evaluate(node);
  return has_effects(later) ? kept(operand, node.location) : operand;
}

Operand Walker::kept(const Operand& operand, const Location& location) {
  if (operand.number) return {code_.kept(operand.number, location)};
  Pointer pointer = *operand.pointer;
  pointer.tag = code_.kept(pointer.tag, location);
  const ExprPtr offset = std::exchange(pointer.offset, code_.kept(pointer.offset, location));
  for (size_t at = 0; pointer.subscripts && at < pointer.subscripts->size(); ++at) {
    ExprPtr& subscript = (*pointer.subscripts)[at];
    subscript = subscript == offset ? pointer.offset : code_.kept(subscript, location);
  }
  return {.pointer = pointer};
}

Operand Walker::get(const Pointer& place, const CType& type, const Location& location) {
  if (type.rank > 0) return {.pointer = narrowed(objects_.load_pointer(place, location))};
  if (type.is_struct()) return {.pointer = place};
  return {objects_.load(place, *type.element, location)};
}

void Walker::put(const Pointer& place, const Operand& operand, const CType& type, const Location& location) {
  if (type.rank > 0) return objects_.store(place, *operand.pointer, location);
  if (type.is_struct()) return objects_.copy(place, *operand.pointer, type, location);
  objects_.store(place, convert(*type.element, operand.number, location), location);
}

ExprPtr Walker::value(const Node& node) {
  if (node.variable != nullptr) check_usable(*node.variable, node.location);
  if (node.form == Form::Unsupported || node.type.rank > 0 || !node.type.element) refuse_unsupported(node);
  const Type& type = *node.type.element;
  if (is_logical(node)) return convert(type, truth(node));
  switch (node.form) {
    case Form::Constant: return make_constant(type, node.value);
    case Form::Variable:
      if (ExprPtr constant = constant_expression(node)) return constant;
      if (const ExprPtr named = meaning(node).value.number) return named;
      [[fallthrough]];
    case Form::Deref:
    case Form::Member: return objects_.load(place(node), type, node.location);
    case Form::Cast:
      if (node[0].type.rank == 0) return convert(type, value(node[0]), node.location);
      if (type == Kind::Bool) return is_not_null(node[0]);
      throw UserError("c-pointer", node.location, "this takes an address as a number",
                      "Use a subscript, or the difference of two pointers.");
    case Form::Unary: return make_op(node.op, {value(node[0])}, node.location);
    case Form::Binary: {
      if (node[0].type.rank > 0) return convert(type, relate_pointers(node));
      const ExprPtr left = evaluate_before(node[0], node[1]).number;
      return convert(type, binary(node.op, left, value(node[1]), node.location));
    }
    case Form::Conditional: return choice(node).number;
    case Form::Comma: run(node[0]); return value(node[1]);
    case Form::Assign:
    case Form::Update:
    case Form::PostUpdate: return assignment(node, true).number;
    case Form::Call: return call(node).number;
    case Form::Library:
      if (const ExprPtr result = call_library(node).number) return result;
      refuse_unsupported(node);
    case Form::SizeOfArray: return size_of_array(node);
    default: refuse_unsupported(node);
  }
}

ExprPtr Walker::truth(const Node& node) {
  if (node.type.rank > 0) return is_not_null(node);
  if (node.form == Form::Not) return negation(truth(node[0]));
  if (node.form == Form::And || node.form == Form::Or) return joint_truth(node);
  if (!is_logical(node)) return truth_of(value(node));
  if (node[0].type.rank > 0) return relate_pointers(node);
  const ExprPtr left = evaluate_before(node[0], node[1]).number;
  return binary(node.op, left, value(node[1]), node.location);
}

ExprPtr Walker::joint_truth(const Node& node) {
  const bool is_and = node.form == Form::And;
  ExprPtr left = truth(node[0]);
  if (left->op == Op::Constant) return left->value.as_bool() == is_and ? truth(node[1]) : left;
  if (has_effects(node[1])) {
    left = code_.held(left, node.location);
    code_.branch(is_and ? left : negation(left), node.location, [&] {
      code_.assign({{left->slot, {}, truth(node[1])}}, node.location);
    });
    return left;
  }
  ExprPtr right;
  code_.where(is_and ? left : negation(left), [&] { right = truth(node[1]); });
  return make_op(is_and ? Op::And : Op::Or, {left, right}, node.location);
}

Operand Walker::choice(const Node& node) {
  const auto arm = [&](size_t child) -> Operand {
    if (node.type.rank > 0)
      return {.pointer =
                  node[child].type.rank > 1 ? pointer(node[child]) : pointer_as(node.type, node[child])};
    return node.type.is_struct() ? evaluate(node[child])
                                 : Operand{convert(*node.type.element, value(node[child]))};
  };
  const ExprPtr test = truth(node[0]);
  if (test->op == Op::Constant) return arm(test->value.as_bool() ? 1 : 2);
  if (has_effects(node[1]) || has_effects(node[2])) {
    const size_t chosen = temporary_for(node);
    const auto choose = [&](size_t child) {
      const Operand given = arm(child);
      if (node.type.rank > 0 && !given.pointer->targets.empty()) objects_[chosen].rows = given.pointer->rows;
      put(objects_.whole(chosen), given, node.type, node.location);
    };
    code_.branch(
        test, node.location, [&] { choose(1); }, [&] { choose(2); });
    return get(objects_.whole(chosen), node.type, node.location);
  }
  Operand then;
  Operand otherwise;
  code_.where(test, [&] { then = arm(1); });
  code_.where(negation(test), [&] { otherwise = arm(2); });
  if (then.number) return {make_op(Op::Select, {test, then.number, otherwise.number}, node.location)};
  return {.pointer = selected(test, *then.pointer, *otherwise.pointer)};
}

Operand Walker::assignment(const Node& node, bool is_wanted) {
  const CType& type = node[0].type;
  const Location& location = node[0].location;
  Pointer target = place(node[0]);
  if (has_effects(node[1])) target = *kept({.pointer = target}, location).pointer;
  const bool sets_pointer = type.rank > 0 && node.form == Form::Assign;
  Operand result = sets_pointer ? Operand{.pointer = pointer_as(type, node[1])} : evaluate(node[1]);
  Operand old;
  if (node.form != Form::Assign) {
    old = get(target, type, location);
    if (is_wanted && node.form == Form::PostUpdate) old = kept(old, location);
    result = old.number ? Operand{binary(node.op, old.number, result.number, node.location)}
                        : Operand{.pointer = moved(*old.pointer, node.op, result.number)};
  }
  if (result.number) result.number = convert(*type.element, result.number, node.location);
  if (is_wanted && node.form != Form::PostUpdate && !type.is_struct()) {
    result = kept(result, location);
    if (sets_pointer && !target.targets.empty())
      result.pointer = objects_.in_rows(*result.pointer, objects_[*target.targets.begin()].rows);
  }
  // A copy sets member after member, which must not move either struct.
  if (type.is_struct()) {
    target = *kept({.pointer = target}, location).pointer;
    result = kept(result, location);
  }
  put(target, result, type, location);
  return node.form == Form::PostUpdate ? old : type.is_struct() ? Operand{.pointer = target} : result;
}

}  // namespace kpnc::c_source
