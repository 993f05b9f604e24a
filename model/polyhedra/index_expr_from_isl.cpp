// The conversions of model/polyhedra/index_expr.hpp from isl's functions, sets and AST expressions.
#include <isl/ast.h>

#include "model/polyhedra/index_expr.hpp"
#include "model/support/diagnostic.hpp"

namespace kpnc {
namespace {

using IndexKind = IndexExpr::Kind;

// If simplifying takes more isl operations, the expression is converted term by term: longer, but equally
// exact.
constexpr unsigned long kSimplifyingBudget = 100'000;

// Starts the name of a counter's isl id. No name of the user's starts with it.
constexpr char kCounterMark = '#';

IndexKind kind_of(isl_ast_expr_op_type type) {
  switch (type) {
    case isl_ast_expr_op_and:
    case isl_ast_expr_op_and_then: return IndexKind::And;
    case isl_ast_expr_op_or:
    case isl_ast_expr_op_or_else: return IndexKind::Or;
    case isl_ast_expr_op_max: return IndexKind::Max;
    case isl_ast_expr_op_min: return IndexKind::Min;
    case isl_ast_expr_op_minus: return IndexKind::Neg;
    case isl_ast_expr_op_add: return IndexKind::Add;
    case isl_ast_expr_op_sub: return IndexKind::Sub;
    case isl_ast_expr_op_mul: return IndexKind::Mul;
    case isl_ast_expr_op_div:
    case isl_ast_expr_op_pdiv_q: return IndexKind::Div;
    case isl_ast_expr_op_fdiv_q: return IndexKind::FloorDiv;
    case isl_ast_expr_op_pdiv_r:
    case isl_ast_expr_op_zdiv_r: return IndexKind::Rem;
    case isl_ast_expr_op_cond:
    case isl_ast_expr_op_select: return IndexKind::Select;
    case isl_ast_expr_op_eq: return IndexKind::Eq;
    case isl_ast_expr_op_le: return IndexKind::Le;
    case isl_ast_expr_op_lt: return IndexKind::Lt;
    case isl_ast_expr_op_ge: return IndexKind::Ge;
    case isl_ast_expr_op_gt: return IndexKind::Gt;
    default: throw InternalError("an isl expression that is not arithmetic");
  }
}

isl::multi_id counter_ids(size_t rank) {
  isl::id_list ids(isl_context(), static_cast<int>(rank));
  for (size_t at = 0; at < rank; ++at) ids = ids.add(counter_id(at));
  return tuple_space(rank).multi_id(ids);
}

// isl builds expressions of parameters alone, so the coordinates become parameters.
isl::set on_parameters(const isl::set& set, size_t rank) { return extend(set, rank).bind(counter_ids(rank)); }

// An AST build that has the parameters of `space`, and may assume that they lie in `known`.
isl::ast_build build_in(const isl::set& known, const isl::space& space) {
  // A union makes isl's simplifications slow, and gains little over its hull.
  const isl::set convex = known.n_basic_set() > 1 ? simple_hull(known) : known;
  return isl::ast_build::from_context(own(isl_set_align_params(convex.copy(), space.params().release())));
}

// The function term by term, as isl holds it.
IndexExpr literal_value(const isl::aff& function) {
  const isl::val denominator = own(isl_aff_get_denominator_val(function.get()));
  IndexExpr sum = 0;
  for (const isl_dim_type type : {isl_dim_param, isl_dim_in, isl_dim_div}) {
    for (int at = 0; at < isl_aff_dim(function.get(), type); ++at) {
      const int64_t factor =
          to_int(own(isl_aff_get_coefficient_val(function.get(), type, at)).mul(denominator));
      if (factor == 0) continue;
      sum = sum + factor * (type == isl_dim_div  ? literal_value(own(isl_aff_get_div(function.get(), at)))
                            : type == isl_dim_in ? IndexExpr::counter(static_cast<size_t>(at))
                                                 : IndexExpr::parameter(isl_aff_get_dim_name(
                                                       function.get(), type, static_cast<unsigned>(at))));
    }
  }
  sum = sum + to_int(function.constant_val().mul(denominator));
  return denominator.is_one() ? sum : IndexExpr::make(IndexKind::FloorDiv, {sum, to_int(denominator)});
}

IndexExpr literal_test(const isl::set& set) {
  IndexExpr any = 0;
  for (const isl::basic_set& piece : basic_sets(with_known_divisions(set))) {
    IndexExpr all = 1;
    for (const auto& [slack, is_equality] : constraints_of(piece)) {
      all = IndexExpr::make(IndexKind::And, {all, IndexExpr::make(is_equality ? IndexKind::Eq : IndexKind::Ge,
                                                                  {literal_value(slack), 0})});
    }
    any = IndexExpr::make(IndexKind::Or, {any, all});
  }
  return any;
}

IndexExpr literal_value(const isl::pw_aff& function) {
  std::optional<IndexExpr> value;
  function.foreach_piece([&](const isl::set& domain, const isl::multi_aff& piece) {
    const IndexExpr here = literal_value(piece.at(0));
    value = value ? IndexExpr::make(IndexKind::Select, {literal_test(domain), here, *value}) : here;
  });
  return value.value_or(0);
}

IndexExpr simplified_value(const isl::pw_aff& function, const isl::set& known) {
  const size_t rank = rank_of(known);
  const isl::set context = on_parameters(known, rank);
  const isl::pw_aff used =
      extend(function, rank).bind_domain(counter_ids(rank)).intersect_params(context).coalesce();
  if (used.domain().is_empty()) return 0;
  if (isl_pw_aff_is_cst(used.get()) == isl_bool_true && used.n_piece() == 1) return to_int(greatest_of(used));
  const isl::ast_build build = build_in(context, used.space());
  return from_ast(build.expr_from(used.gist(context)));
}

IndexExpr simplified_test(const isl::set& set, const isl::set& known) {
  const size_t rank = rank_of(known);
  const isl::set context = on_parameters(known, rank);
  const isl::set inside = on_parameters(set, rank).intersect(context);
  if (inside.is_empty()) return 0;
  if (context.is_subset(inside)) return 1;
  const isl::set condition = with_known_divisions(inside.coalesce()).gist(context).coalesce();
  return from_ast(build_in(context, condition.space()).expr_from(condition));
}

}  // namespace

isl::id counter_id(size_t number) {
  return own(isl_id_alloc(isl_context().get(), (kCounterMark + std::to_string(number)).c_str(), nullptr));
}

IndexExpr from_ast(const isl::ast_expr& expr) {
  if (expr.isa<isl::ast_expr_int>()) return to_int(expr.as<isl::ast_expr_int>().val());
  if (expr.isa<isl::ast_expr_id>()) {
    const std::string name = expr.as<isl::ast_expr_id>().id().name();
    return name[0] == kCounterMark ? IndexExpr::counter(std::stoul(name.substr(1)))
                                   : IndexExpr::parameter(name);
  }
  const auto operation = expr.as<isl::ast_expr_op>();
  const IndexKind kind = kind_of(isl_ast_expr_op_get_type(expr.get()));
  std::vector<IndexExpr> operands;
  for (unsigned at = 0; at < operation.n_arg(); ++at) {
    operands.push_back(from_ast(operation.arg(static_cast<int>(at))));
    // isl's min and max take any number of operands.
    if (kind != IndexKind::Select && operands.size() == 2) operands = {IndexExpr::make(kind, operands)};
  }
  return kind == IndexKind::Select || kind == IndexKind::Neg ? IndexExpr::make(kind, operands) : operands[0];
}

IndexExpr index_value(const isl::pw_aff& function, const isl::set& known) {
  // Inside a caller's budget, running out is the caller's to handle.
  if (IslBudget::is_running()) return simplified_value(function, known);
  const auto simple = within_budget(kSimplifyingBudget, [&] { return simplified_value(function, known); });
  return simple ? *simple : literal_value(extend(function, rank_of(known)));
}

IndexExpr index_test(const isl::set& set, const isl::set& known) {
  if (IslBudget::is_running()) return simplified_test(set, known);
  const auto simple = within_budget(kSimplifyingBudget, [&] { return simplified_test(set, known); });
  return simple ? *simple : literal_test(extend(set, rank_of(known)));
}

}  // namespace kpnc
