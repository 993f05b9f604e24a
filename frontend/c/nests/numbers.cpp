#include "frontend/c/nests/numbers.hpp"

#include <fmt/core.h>

#include "frontend/c/arithmetic/operators.hpp"

namespace kpnc::c_source {
namespace {

// An integer whose isl function has more pieces than this is treated as data.
constexpr unsigned kMostPieces = 32;

}  // namespace

Number number_of(NestWalk& walk, const ExprPtr& expr, const std::optional<Polynomial>& known) {
  const Type& type = expr->type;
  if (type.is_float()) return {expr};
  if (expr->op == Op::Constant) {
    const int64_t bits = expr->value.as_int();
    return {expr, bits == INT64_MIN
                      ? std::nullopt
                      : std::optional(Polynomial(type == Kind::U32 ? static_cast<int32_t>(bits) : bits))};
  }
  if (!known || known->affine_term().n_piece() > kMostPieces) return {expr};
  return known->is_affine() && walk.iterations.integers().is_total(*known) ? number_of(walk, type, *known)
                                                                           : Number{expr, known};
}

Number number_of(NestWalk& walk, const Type& type, const Polynomial& known) {
  if (const std::optional<int64_t> constant = known.constant())
    return number_of(walk, convert(type, make_constant(Kind::I64, Value::of_int(*constant))), std::nullopt);
  ExprPtr sum = walk.builder.index(known.affine_term());
  for (const std::vector<isl::pw_aff>& term : known.products()) {
    ExprPtr product = walk.builder.index(term[0]);
    for (const isl::pw_aff& size : std::span(term).subspan(1))
      product = make_op(Op::Mul, {product, walk.builder.index(size)});
    sum = make_op(Op::Add, {sum, product});
  }
  return {convert(type, sum), known};
}

Number converted(NestWalk& walk, const Type& to, const Number& from, const Location& location) {
  if (from.expr->type == to) return from;
  const bool stays_known = from.known && !to.is_float();
  return number_of(
      walk, convert(to, from.expr, location),
      stays_known ? walk.iterations.integers().convert(to, from.expr->type, *from.known) : std::nullopt);
}

Number arithmetic(NestWalk& walk, Op op, const Number& left, const Number& right, const Location& location) {
  const Type type = operand_type(op, left.expr->type, right.expr->type);
  const Number a = converted(walk, type, left, location);
  const Number b = op == Op::Shl || op == Op::Shr ? right : converted(walk, type, right, location);
  const ExprPtr expr = binary(op, a.expr, b.expr, location);
  const bool needs_isl = a.known && b.known && expr->op != Op::Constant;
  return number_of(walk, expr,
                   needs_isl ? walk.iterations.integers().apply(op, type, *a.known, *b.known) : std::nullopt);
}

Condition comparison(NestWalk& walk, Op op, const Number& left, const Number& right,
                     const Location& location) {
  const Type type = operand_type(op, left.expr->type, right.expr->type);
  const Number a = converted(walk, type, left, location);
  const Number b = converted(walk, type, right, location);
  const bool is_bool_test = op == Op::Ne && right.expr->op == Op::Constant && right.expr->value.bits == 0 &&
                            right.expr->type == left.expr->type;
  const ExprPtr truth = is_bool_test ? truth_of(left.expr) : make_op(op, {a.expr, b.expr}, location);
  const isl::set all = walk.iterations.where().space().universe_set();
  const isl::set none = walk.iterations.none();
  if (truth->op == Op::Constant)
    return truth->value.as_bool() ? Condition{truth, all, none} : Condition{truth, none, all};
  const auto sets =
      a.known && b.known ? walk.iterations.integers().compare(op, type, *a.known, *b.known) : std::nullopt;
  if (!sets) return {truth, all, all, true};
  const auto& [holds, fails] = *sets;
  if (walk.iterations.reach().is_subset(holds.unite(fails))) return {walk.builder.test(holds), holds, fails};
  return {truth, fails.complement(), holds.complement()};
}

Number from_condition(NestWalk& walk, const Condition& condition, const Type& type) {
  const ExprPtr expr = convert(type, condition.truth);
  if (condition.depends_on_data) return number_of(walk, expr, std::nullopt);
  const isl::set undecided = condition.may_hold.intersect(condition.may_fail);
  return {expr, condition.may_hold.indicator_function().subtract_domain(undecided)};
}

Number choose(NestWalk& walk, const Condition& test, const std::function<Number(bool)>& arm,
              const Location& location) {
  if (walk.iterations.reach().is_disjoint(test.may_fail)) return arm(true);
  if (walk.iterations.reach().is_disjoint(test.may_hold)) return arm(false);
  Number yes;
  Number no;
  walk.iterations.within(test.may_hold, [&] { yes = arm(true); });
  walk.iterations.within(test.may_fail, [&] { no = arm(false); });
  std::optional<Polynomial> known;
  if (yes.known && no.known && !test.depends_on_data)
    known = yes.known->restricted(test.may_hold.subtract(test.may_fail))
                .joined(no.known->restricted(test.may_fail.subtract(test.may_hold)))
                .simplified(walk.iterations.reach());
  return number_of(walk, make_op(Op::Select, {test.truth, yes.expr, no.expr}, location), known);
}

Polynomial require_affine(NestWalk& walk, const Number& number, const Node& node, const std::string& what) {
  if (number.known && (walk.iterations.integers().is_total(*number.known) ||
                       walk.iterations.is_defined_at_large_sizes(number.known->domain(walk.iterations.rank()),
                                                                 node.location, what)))
    return *number.known;
  throw NotStatic(
      "not-affine", node.location, fmt::format("{} {}", what, why_not_affine(walk, node)),
      "Use sums of counters and sizes, times and divided by constants; --param makes a size constant.");
}

std::string why_not_affine(const NestWalk& walk, const Node& node) {
  std::string reason;
  walk_nodes(node, [&](const Node& part) {
    if (!reason.empty() || part.type.rank > 0) return;
    if (part.form == Form::Deref) reason = "depends on the data";
    if (part.form == Form::Call && !part.callee->is_formula)
      reason = fmt::format("depends on what {} returns", part.text);
    if (part.form != Form::Variable || walk.formula_values.contains(part.variable) ||
        constant_expression(part) || walk.tracker.contains(part.variable))
      return;
    reason = fmt::format("depends on {}, which {}", part.variable->name,
                         part.type.is_integer() ? "comes from the data or is not affine in the loop counters"
                                                : "is not an integer");
  });
  return reason.empty() ? "is not affine in the loop counters and sizes" : reason;
}

}  // namespace kpnc::c_source
