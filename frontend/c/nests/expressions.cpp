#include "frontend/c/nests/expressions.hpp"

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/nests/branches.hpp"
#include "frontend/c/nests/calls.hpp"
#include "frontend/c/nests/numbers.hpp"
#include "frontend/c/nests/pointers.hpp"
#include "frontend/c/nests/statements.hpp"
#include "frontend/c/nests/variables.hpp"
#include "frontend/c/refusals.hpp"

namespace kpnc::c_source {
namespace {

Number lower_assignment(NestWalk& walk, const Node& node) {
  const Node& target = node[0];
  if (target.form != Form::Variable && target.form != Form::Deref) refuse_unsupported(target);
  const Place place = target.form == Form::Variable
                          ? walk.storages.place_of(*target.variable, target.location)
                          : walk.storages.place_of(lower_pointer(walk, target[0]), target);
  // For a narrow k, Clang casts the sum in k = k + 1. A dry run would wrap at that cast and miss the constant
  // step, so the conversion below takes the cast's place.
  const bool is_step = node.form == Form::Assign && place.variable != nullptr && node[1].form == Form::Cast &&
                       node[1].type.element == target.type.element &&
                       mentioned_in(node[1]).contains(place.variable);
  Number result = lower_value(walk, is_step ? node[1][0] : node[1]);
  std::optional<Number> old;
  if (node.form != Form::Assign) {
    old = place.variable != nullptr ? load(walk, *place.variable, target.location)
                                    : load(walk, place, target.location);
    result = arithmetic(walk, node.op, *old, result, node.location);
  }
  result = converted(walk, *target.type.element, result, node.location);
  store(walk, place, result, target.location);
  return node.form == Form::PostUpdate ? *old : result;
}

// ?:, && or || with side effects becomes an if that sets a temporary.
Number choose_with_effects(NestWalk& walk, const Node& node) {
  const Type type = node.form == Form::Conditional ? *node.type.element : Kind::Bool;
  const Declaration& chosen = walk.storages.add_temporary("chosen", type, node.location);
  const auto arm = [&](bool holds) {
    Number result = number_of(walk, make_bool(holds), std::nullopt);
    if (node.form == Form::Conditional) {
      result = lower_value(walk, node[holds ? 1 : 2]);
    } else if (holds == (node.form == Form::And)) {
      result = from_condition(walk, lower_condition(walk, node[1]), type);
    }
    store(walk, walk.storages.place_of(chosen, node.location), converted(walk, type, result, node.location),
          node.location);
    walk.statement.flush();
  };
  branch(
      walk, node[0], [&] { arm(true); }, [&] { arm(false); });
  return load(walk, chosen, node.location);
}

}  // namespace

Number lower_value(NestWalk& walk, const Node& node) {
  if (node.variable != nullptr) check_static(*node.variable, node.location);
  if (node.form == Form::Unsupported || node.type.rank > 0 || !node.type.element) refuse_unsupported(node);
  const Type& type = *node.type.element;
  if (is_logical(node)) return from_condition(walk, lower_condition(walk, node), type);
  switch (node.form) {
    case Form::Constant: return number_of(walk, make_constant(type, node.value), std::nullopt);
    case Form::Variable:
      if (const ExprPtr constant = constant_expression(node)) return number_of(walk, constant, std::nullopt);
      return load(walk, *node.variable, node.location);
    case Form::Deref: return load(walk, node);
    case Form::Cast: {
      // Even a dry run wraps at a narrowing cast, or it would take k = (uint8_t)(k + 100) for a plain step of
      // an int k.
      const Number operand = lower_value(walk, node[0]);
      Number result;
      walk.iterations.with_guess(type.bits() < 32 ? Guess::FrequentWraps : walk.iterations.guess(),
                                 [&] { result = converted(walk, type, operand, node.location); });
      return result;
    }
    case Form::Unary: {
      const Number operand = lower_value(walk, node[0]);
      return number_of(
          walk, make_op(node.op, {operand.expr}, node.location),
          operand.known ? walk.iterations.integers().apply(node.op, type, *operand.known) : std::nullopt);
    }
    case Form::Binary: {
      if (node[0].type.rank > 0) return pointer_distance(walk, node);
      const Number left = lower_value(walk, node[0]);
      return arithmetic(walk, node.op, left, lower_value(walk, node[1]), node.location);
    }
    case Form::Conditional:
      if (has_effects(node)) return choose_with_effects(walk, node);
      return choose(
          walk, lower_condition(walk, node[0]),
          [&](bool holds) {
            return converted(walk, type, lower_value(walk, node[holds ? 1 : 2]), node.location);
          },
          node.location);
    case Form::Comma:
      walk.statement.in_sequence([&] { lower_effects(walk, node[0]); });
      return lower_value(walk, node[1]);
    case Form::Assign:
    case Form::Update:
    case Form::PostUpdate: return lower_assignment(walk, node);
    case Form::Call: return lower_call(walk, node);
    case Form::Library:
      if (Number result = lower_library_call(walk, node); result.expr) return result;
      refuse_unsupported(node);
    case Form::SizeOfArray: return size_of_array(walk, node);
    default: refuse_unsupported(node);
  }
}

Condition lower_condition(NestWalk& walk, const Node& node) {
  const bool is_joint = node.form == Form::And || node.form == Form::Or;
  const auto negated = [&](const Condition& inner) {
    return Condition{make_op(Op::Not, {inner.truth}, node.location), inner.may_fail, inner.may_hold,
                     inner.depends_on_data};
  };
  if (node.form == Form::Not) return negated(lower_condition(walk, node[0]));
  if (is_joint && !has_effects(node)) {
    const bool is_and = node.form == Form::And;
    Condition left = lower_condition(walk, node[0]);
    const isl::set goes_on = is_and ? left.may_hold : left.may_fail;
    if (walk.iterations.reach().is_disjoint(goes_on)) return left;
    std::optional<Condition> right;
    walk.iterations.within(goes_on, [&] { right = lower_condition(walk, node[1]); });
    return {make_op(is_and ? Op::And : Op::Or, {left.truth, right->truth}, node.location),
            (is_and ? goes_on.intersect(right->may_hold)
                    : left.may_hold.unite(goes_on.intersect(right->may_hold)))
                .coalesce(),
            (is_and ? left.may_fail.unite(goes_on.intersect(right->may_fail))
                    : goes_on.intersect(right->may_fail))
                .coalesce(),
            left.depends_on_data || right->depends_on_data};
  }
  if (node.type.rank > 0) return is_not_null(walk, node);
  if (node.form == Form::Binary && is_comparison(node.op)) {
    if (is_null_pointer(node[0]) || is_null_pointer(node[1])) {
      const Condition valid = is_not_null(walk, without_casts(node[is_null_pointer(node[0]) ? 1 : 0]));
      return node.op == Op::Ne ? valid : negated(valid);
    }
    if (node[0].type.rank > 0)
      return comparison(walk, node.op, pointer_distance(walk, node),
                        number_of(walk, Kind::I64, Polynomial(0)), node.location);
    const Number left = lower_value(walk, node[0]);
    return comparison(walk, node.op, left, lower_value(walk, node[1]), node.location);
  }
  const Number tested = is_joint ? choose_with_effects(walk, node) : lower_value(walk, node);
  return comparison(walk, Op::Ne, tested, number_of(walk, make_constant(tested.expr->type), std::nullopt),
                    node.location);
}

}  // namespace kpnc::c_source
