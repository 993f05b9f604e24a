// Values and conditions.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/nests/lowering.hpp"

namespace kpnc::c_source {
namespace {

// An integer with more pieces than this is treated as data.
constexpr unsigned kMostPieces = 32;

}  // namespace

// The value that `expr` computes, in the simplest form that `known` allows.
Lowering::Number Lowering::number(const ExprPtr& expr, const std::optional<Polynomial>& known) {
  const Type& type = expr->type;
  if (type.is_float()) return {expr};
  if (expr->op == Op::Constant) {
    const int64_t bits = expr->value.as_int();
    return {expr, bits == INT64_MIN
                      ? std::nullopt
                      : std::optional(Polynomial(type == Kind::U32 ? static_cast<int32_t>(bits) : bits))};
  }
  if (!known || known->affine_term().n_piece() > kMostPieces) return {expr};
  return known->is_affine() && integers().is_total(*known) ? number(type, *known) : Number{expr, known};
}

Lowering::Number Lowering::number(const Type& type, const Polynomial& known) {
  if (const std::optional<int64_t> constant = known.constant())
    return number(convert(type, make_constant(Kind::I64, Value::of_int(*constant))), std::nullopt);
  ExprPtr sum = builder_.index(known.affine_term());
  for (const std::vector<isl::pw_aff>& term : known.products()) {
    ExprPtr product = builder_.index(term[0]);
    for (const isl::pw_aff& size : std::span(term).subspan(1))
      product = make_op(Op::Mul, {product, builder_.index(size)});
    sum = make_op(Op::Add, {sum, product});
  }
  return {convert(type, sum), known};
}

Lowering::Number Lowering::converted(const Type& to, const Number& from, const Location& location) {
  if (from.expr->type == to) return from;
  const bool stays_known = from.known && !to.is_float();
  return number(convert(to, from.expr, location),
                stays_known ? integers().convert(to, from.expr->type, *from.known) : std::nullopt);
}

Lowering::Number Lowering::arithmetic(Op op, const Number& left, const Number& right,
                                      const Location& location) {
  const Type type = operand_type(op, left.expr->type, right.expr->type);
  const Number a = converted(type, left, location);
  const Number b = op == Op::Shl || op == Op::Shr ? right : converted(type, right, location);
  const ExprPtr expr = binary(op, a.expr, b.expr, location);
  const bool needs_isl = a.known && b.known && expr->op != Op::Constant;
  return number(expr, needs_isl ? integers().apply(op, type, *a.known, *b.known) : std::nullopt);
}

Lowering::Number Lowering::from_condition(const Condition& condition, const Type& type) {
  const ExprPtr expr = convert(type, condition.truth);
  if (condition.depends_on_data) return number(expr, std::nullopt);
  const isl::set undecided = condition.may_hold.intersect(condition.may_fail);
  return {expr, condition.may_hold.indicator_function().subtract_domain(undecided)};
}

Lowering::Number Lowering::assignment(const Node& node) {
  const Node& target = node[0];
  if (target.form != Form::Variable && target.form != Form::Deref) refuse_unsupported(target);
  const Place place = target.form == Form::Variable ? place_of(*target.variable, target.location)
                                                    : place_of(pointer(target[0]), target);
  // The conversion below takes the cast's place in k = k + 1, so that a guess sees the step of a narrow k.
  const bool is_step = node.form == Form::Assign && place.variable != nullptr && node[1].form == Form::Cast &&
                       node[1].type.element == target.type.element &&
                       mentioned_in(node[1]).contains(place.variable);
  Number result = value(is_step ? node[1][0] : node[1]);
  std::optional<Number> old;
  if (node.form != Form::Assign) {
    old = place.variable != nullptr ? load(*place.variable, target.location) : load(place, target.location);
    result = arithmetic(node.op, *old, result, node.location);
  }
  result = converted(*target.type.element, result, node.location);
  store(place, result, target.location);
  return node.form == Form::PostUpdate ? *old : result;
}

// Each arm is evaluated, and so reads its operands, only in the iterations that may take it.
Lowering::Number Lowering::choose(const Condition& test, const std::function<Number(bool)>& arm,
                                  const Location& location) {
  if (reach().is_disjoint(test.may_fail)) return arm(true);
  if (reach().is_disjoint(test.may_hold)) return arm(false);
  Number yes;
  Number no;
  within(test.may_hold, [&] { yes = arm(true); });
  within(test.may_fail, [&] { no = arm(false); });
  std::optional<Polynomial> known;
  if (yes.known && no.known && !test.depends_on_data)
    known = yes.known->restricted(test.may_hold.subtract(test.may_fail))
                .joined(no.known->restricted(test.may_fail.subtract(test.may_hold)))
                .simplified(reach());
  return number(make_op(Op::Select, {test.truth, yes.expr, no.expr}, location), known);
}

// ?:, && or || as an if that sets a temporary.
Lowering::Number Lowering::choose_with_effects(const Node& node) {
  const Type type = node.form == Form::Conditional ? *node.type.element : Kind::Bool;
  const Declaration& chosen = temporary("chosen", type, node.location);
  const auto arm = [&](bool holds) {
    Number result = number(make_bool(holds), std::nullopt);
    if (node.form == Form::Conditional) {
      result = value(node[holds ? 1 : 2]);
    } else if (holds == (node.form == Form::And)) {
      result = from_condition(condition(node[1]), type);
    }
    store(place_of(chosen, node.location), converted(type, result, node.location), node.location);
    flush();
  };
  branch(
      node[0], [&] { arm(true); }, [&] { arm(false); });
  return load(chosen, node.location);
}

Lowering::Number Lowering::value(const Node& node) {
  if (node.variable != nullptr) check_static(*node.variable, node.location);
  if (node.form == Form::Unsupported || node.type.rank > 0 || !node.type.element) refuse_unsupported(node);
  const Type& type = *node.type.element;
  if (is_logical(node)) return from_condition(condition(node), type);
  switch (node.form) {
    case Form::Constant: return number(make_constant(type, node.value), std::nullopt);
    case Form::Variable:
      if (const ExprPtr constant = constant_expression(node)) return number(constant, std::nullopt);
      return load(*node.variable, node.location);
    case Form::Deref: return load(node);
    case Form::Cast: {
      // Even a guess follows a narrowing, as in k = (uint8_t)(k + 100), since a wider k would not wrap.
      const Number operand = value(node[0]);
      const Guess outer = std::exchange(guess_, type.bits() < 32 ? Guess::ShortTurnsWrap : guess_);
      Number result = converted(type, operand, node.location);
      guess_ = outer;
      return result;
    }
    case Form::Unary: {
      const Number operand = value(node[0]);
      return number(make_op(node.op, {operand.expr}, node.location),
                    operand.known ? integers().apply(node.op, type, *operand.known) : std::nullopt);
    }
    case Form::Binary: {
      if (node[0].type.rank > 0) return distance(node);
      const Number left = value(node[0]);
      return arithmetic(node.op, left, value(node[1]), node.location);
    }
    case Form::Conditional:
      if (has_effects(node)) return choose_with_effects(node);
      return choose(
          condition(node[0]),
          [&](bool holds) { return converted(type, value(node[holds ? 1 : 2]), node.location); },
          node.location);
    case Form::Comma: in_sequence([&] { perform(node[0]); }); return value(node[1]);
    case Form::Assign:
    case Form::Update:
    case Form::PostUpdate: return assignment(node);
    case Form::Call: return call(node);
    case Form::Library:
      if (Number result = call_library(node); result.expr) return result;
      refuse_unsupported(node);
    case Form::SizeOfArray: return size_of_array(node);
    default: refuse_unsupported(node);
  }
}

Lowering::Condition Lowering::comparison(Op op, const Number& left, const Number& right,
                                         const Location& location) {
  const Type type = operand_type(op, left.expr->type, right.expr->type);
  const Number a = converted(type, left, location);
  const Number b = converted(type, right, location);
  const bool is_bool_test = op == Op::Ne && right.expr->op == Op::Constant && right.expr->value.bits == 0 &&
                            right.expr->type == left.expr->type;
  const ExprPtr truth = is_bool_test ? truth_of(left.expr) : make_op(op, {a.expr, b.expr}, location);
  const isl::set all = where_.space().universe_set();
  const isl::set none = isl::set::empty(where_.space());
  if (truth->op == Op::Constant)
    return truth->value.as_bool() ? Condition{truth, all, none} : Condition{truth, none, all};
  const auto sets = a.known && b.known ? integers().compare(op, type, *a.known, *b.known) : std::nullopt;
  if (!sets) return {truth, all, all, true};
  const auto& [holds, fails] = *sets;
  if (reach().is_subset(holds.unite(fails))) return {builder_.test(holds), holds, fails};
  return {truth, fails.complement(), holds.complement()};
}

Lowering::Condition Lowering::condition(const Node& node) {
  const bool is_joint = node.form == Form::And || node.form == Form::Or;
  const auto negated = [&](const Condition& inner) {
    return Condition{make_op(Op::Not, {inner.truth}, node.location), inner.may_fail, inner.may_hold,
                     inner.depends_on_data};
  };
  if (node.form == Form::Not) return negated(condition(node[0]));
  if (is_joint && !has_effects(node)) {
    const bool is_and = node.form == Form::And;
    Condition left = condition(node[0]);
    const isl::set goes_on = is_and ? left.may_hold : left.may_fail;
    if (reach().is_disjoint(goes_on)) return left;
    std::optional<Condition> right;
    within(goes_on, [&] { right = condition(node[1]); });
    return {make_op(is_and ? Op::And : Op::Or, {left.truth, right->truth}, node.location),
            (is_and ? goes_on.intersect(right->may_hold)
                    : left.may_hold.unite(goes_on.intersect(right->may_hold)))
                .coalesce(),
            (is_and ? left.may_fail.unite(goes_on.intersect(right->may_fail))
                    : goes_on.intersect(right->may_fail))
                .coalesce(),
            left.depends_on_data || right->depends_on_data};
  }
  if (node.type.rank > 0) return is_not_null(node);
  if (node.form == Form::Binary && is_comparison(node.op)) {
    if (is_null_pointer(node[0]) || is_null_pointer(node[1])) {
      const Condition valid = is_not_null(without_casts(node[is_null_pointer(node[0]) ? 1 : 0]));
      return node.op == Op::Ne ? valid : negated(valid);
    }
    if (node[0].type.rank > 0)
      return comparison(node.op, distance(node), number(Kind::I64, Polynomial(0)), node.location);
    const Number left = value(node[0]);
    return comparison(node.op, left, value(node[1]), node.location);
  }
  const Number tested = is_joint ? choose_with_effects(node) : value(node);
  return comparison(Op::Ne, tested, number(make_constant(tested.expr->type), std::nullopt), node.location);
}

// Whether every iteration is in `defined`, at least at some large sizes. If so, rules out the other sizes.
bool Lowering::is_defined_at_large_sizes(const isl::set& defined, const Location& location,
                                         const std::string& what) {
  const isl::set undefined = reach().subtract(defined);
  if (undefined.is_empty() || is_probing_) return true;
  if (at_large_sizes(reach()).params().is_subset(undefined.params())) return false;
  assume_none(undefined, location, fmt::format("{} is not affine", what), "Fix the sizes with --param.");
  return true;
}

Polynomial Lowering::require(const Number& number, const Node& node, const std::string& what) {
  if (number.known && (integers().is_total(*number.known) ||
                       is_defined_at_large_sizes(number.known->domain(rank()), node.location, what)))
    return *number.known;
  throw NotStatic(
      "not-affine", node.location, fmt::format("{} {}", what, obstacle(node)),
      "Use sums of counters and sizes, times and divided by constants; --param makes a size constant.");
}

// Why an expression is not affine, as the rest of a sentence.
std::string Lowering::obstacle(const Node& node) const {
  std::string reason;
  walk(node, [&](const Node& part) {
    if (!reason.empty() || part.type.rank > 0) return;
    if (part.form == Form::Deref) reason = "depends on the data";
    if (part.form == Form::Call && !part.callee->is_formula)
      reason = fmt::format("depends on what {} returns", part.text);
    if (part.form != Form::Variable || named_.contains(part.variable) || constant_expression(part) ||
        tracked_.contains(part.variable))
      return;
    reason = fmt::format("depends on {}, which {}", part.variable->name,
                         part.type.is_integer() ? "comes from the data or is not affine in the loop counters"
                                                : "is not an integer");
  });
  return reason.empty() ? "is not affine in the loop counters and sizes" : reason;
}

}  // namespace kpnc::c_source
