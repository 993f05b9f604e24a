#include "frontend/matlab/values/index.hpp"

#include <isl/aff.h>

#include <algorithm>

#include "model/support/wide_int.hpp"

namespace kpnc::matlab {
namespace {

int64_t bounded(WideInt number) {
  return static_cast<int64_t>(std::clamp<WideInt>(number, -Index::kUnbounded, Index::kUnbounded));
}

// Whether no coefficient's magnitude exceeds `most`, and no constant's 2^52.
bool has_terms_within(const isl::pw_aff& function, int64_t most) {
  bool is_within = true;
  function.foreach_piece([&](const isl::set&, const isl::multi_aff& piece) {
    const isl::aff value = piece.at(0);
    is_within = is_within && value.constant_val().abs().le(to_val(Index::kUnbounded / 2));
    for (const isl_dim_type type : {isl_dim_param, isl_dim_in, isl_dim_div}) {
      for (int at = 0; at < isl_aff_dim(value.get(), type); ++at)
        is_within =
            is_within && own(isl_aff_get_coefficient_val(value.get(), type, at)).abs().le(to_val(most));
    }
  });
  return is_within;
}

}  // namespace

Condition::Condition(const ExprPtr& expr) {
  if (expr->op == Op::Constant) {
    truth_ = expr->value.as_bool();
  } else {
    expr_ = expr;
  }
}

std::optional<bool> Condition::constant() const {
  return set_ || expr_ ? std::nullopt : std::optional(truth_);
}

isl::set Condition::as_set(size_t rank) const {
  ensure(is_static(), "only a static condition is a set");
  if (set_) return extend(*set_, rank);
  return truth_ ? tuple_space(rank).universe_set() : isl::set::empty(tuple_space(rank));
}

ExprPtr Condition::expr() const {
  if (expr_) return expr_;
  return set_ ? space_->leaf(*set_) : make_bool(truth_);
}

Condition Condition::simplified() const {
  if (!set_) return *this;
  const isl::set known = space_->known();
  const isl::set set = as_set(rank_of(known));
  if (known.is_subset(set)) return true;
  return known.is_disjoint(set) ? Condition(false) : *this;
}

Condition Condition::possible() const {
  if (is_static()) return *this;
  return possible_ ? *possible_ : true;
}

Condition Condition::certain() const {
  if (is_static()) return *this;
  return certain_ ? *certain_ : false;
}

Condition operator!(const Condition& a) {
  if (a.set_) return {a.set_->complement(), *a.space_};
  if (!a.expr_) return !a.truth_;
  Condition result(a.expr_->op == Op::Not ? a.expr_->operands[0] : make_op(Op::Not, {a.expr_}));
  result.possible_ = std::make_shared<Condition>(!a.certain());
  result.certain_ = std::make_shared<Condition>(!a.possible());
  return result;
}

Condition operator&&(const Condition& a, const Condition& b) {
  if (a.constant()) return a.truth_ ? b : a;
  if (b.constant()) return b.truth_ ? a : b;
  if (a.set_ && b.set_) {
    const size_t rank = std::max(rank_of(*a.set_), rank_of(*b.set_));
    return {a.as_set(rank).intersect(b.as_set(rank)).coalesce(), *a.space_};
  }
  Condition result(make_op(Op::And, {a.expr(), b.expr()}));
  result.possible_ = std::make_shared<Condition>(a.possible() && b.possible());
  result.certain_ = std::make_shared<Condition>(a.certain() && b.certain());
  return result;
}

Condition operator||(const Condition& a, const Condition& b) { return !(!a && !b); }

bool holds(const Condition& condition) { return condition.simplified().constant() == true; }

Index::Index(const isl::pw_aff& function, Space& space) : least_(-kUnbounded), most_(kUnbounded) {
  if (function.n_piece() == 1 && isl_pw_aff_is_cst(function.get()) == isl_bool_true) {
    function.foreach_piece([&](const isl::set&, const isl::multi_aff& piece) {
      least_ = most_ = to_int(piece.at(0).constant_val());
    });
  } else {
    function_ = function;
    space_ = &space;
  }
}

Index Index::at_run_time(const ExprPtr& expr, int64_t least, int64_t most) {
  if (expr->op == Op::Constant) return expr->value.as_int();
  if (least == most) return least;
  Index index;
  index.least_ = least;
  index.most_ = most;
  index.expr_ = expr;
  return index;
}

std::optional<int64_t> Index::constant() const {
  return function_ || expr_ ? std::nullopt : std::optional(least_);
}

bool Index::fits_in_double() const {
  // A small coefficient is safe for any counter that a loop reaches in practice. A larger one needs a proof.
  constexpr int64_t kSmallCoefficient = int64_t{1} << 24;
  constexpr int64_t kLargestCoefficient = int64_t{1} << 40;
  if (!function_) return least_ > -kUnbounded && most_ < kUnbounded;
  if (has_terms_within(*function_, kSmallCoefficient)) return true;
  if (!has_terms_within(*function_, kLargestCoefficient)) return false;
  const isl::set known = space_->known();
  const isl::pw_aff values = as_function(rank_of(known)).intersect_domain(known);
  return least_of(values).gt(to_val(-kUnbounded)) && greatest_of(values).lt(to_val(kUnbounded));
}

size_t Index::rank() const {
  return function_ ? static_cast<size_t>(isl_pw_aff_dim(function_->get(), isl_dim_in)) : 0;
}

isl::pw_aff Index::as_function(size_t rank) const {
  ensure(is_static(), "only a static index is a function");
  return function_ ? extend(*function_, rank) : isl::pw_aff(constant_on(rank, least_));
}

ExprPtr Index::expr() const {
  if (expr_) return expr_;
  return function_ ? space_->leaf(*function_) : make_constant(Kind::I64, Value::of_int(least_));
}

Index Index::simplified() const {
  if (!function_) return *this;
  const isl::set known = space_->known();
  const isl::pw_aff simple = as_function(rank_of(known)).gist(known).coalesce();
  return simple.n_piece() == 0 ? Index(0) : Index(simple, *space_);
}

std::optional<Index> Index::outside_loops() const {
  if (!function_) return expr_ ? std::nullopt : std::optional(*this);
  const auto counters = static_cast<unsigned>(rank());
  if (isl_pw_aff_involves_dims(function_->get(), isl_dim_in, 0, counters) == isl_bool_true)
    return std::nullopt;
  return Index(own(isl_pw_aff_drop_dims(function_->copy(), isl_dim_in, 0, counters)), *space_);
}

template <typename Result, typename Operation>
Result Index::on_functions(const Index& a, const Index& b, Operation operation) {
  const size_t rank = std::max(a.rank(), b.rank());
  return Result(operation(a.as_function(rank), b.as_function(rank)), a.space_ ? *a.space_ : *b.space_);
}

Index Index::select(const Condition& condition, const Index& then, const Index& otherwise) {
  if (const std::optional<bool> truth = condition.constant()) return *truth ? then : otherwise;
  if (!condition.is_static() || !then.is_static() || !otherwise.is_static()) {
    return at_run_time(make_op(Op::Select, {condition.expr(), then.expr(), otherwise.expr()}),
                       std::min(then.least_, otherwise.least_), std::max(then.most_, otherwise.most_));
  }
  const size_t rank = std::max({condition.rank(), then.rank(), otherwise.rank()});
  const isl::set set = condition.as_set(rank);
  const isl::pw_aff both = then.as_function(rank).intersect_domain(set).union_add(
      otherwise.as_function(rank).subtract_domain(set));
  return Index(both, condition.space()).simplified();
}

Index operator+(const Index& a, const Index& b) {
  if (a.is(0) || b.is(0)) return a.is(0) ? b : a;
  if (a.constant() && b.constant()) return bounded(WideInt{a.least_} + b.least_);
  if (a.is_static() && b.is_static()) {
    return Index::on_functions<Index>(a, b, [](const auto& x, const auto& y) { return x.add(y); });
  }
  const auto sum = [](int64_t x, int64_t y, int64_t open) {
    return x == open || y == open ? open : bounded(WideInt{x} + y);
  };
  return Index::at_run_time(make_op(Op::Add, {a.expr(), b.expr()}),
                            sum(a.least_, b.least_, -Index::kUnbounded),
                            sum(a.most_, b.most_, Index::kUnbounded));
}

Index operator*(const Index& a, const Index& b) {
  if (a.is(0) || b.is(1)) return a;
  if (b.is(0) || a.is(1)) return b;
  if (a.constant() && b.constant()) return bounded(WideInt{a.least_} * b.least_);
  // Each piece of one factor has to be a constant.
  const auto is_stepwise = [](const Index& x) {
    return !x.function_ || isl_pw_aff_is_cst(x.function_->get()) == isl_bool_true;
  };
  if (a.is_static() && b.is_static() && (is_stepwise(a) || is_stepwise(b))) {
    return Index::on_functions<Index>(a, b, [](const auto& x, const auto& y) { return x.mul(y); });
  }
  const auto [least, most] = std::minmax({WideInt{a.least_} * b.least_, WideInt{a.least_} * b.most_,
                                          WideInt{a.most_} * b.least_, WideInt{a.most_} * b.most_});
  return Index::at_run_time(make_op(Op::Mul, {a.expr(), b.expr()}), bounded(least), bounded(most));
}

Index min(const Index& a, const Index& b) {
  if (a.most_ <= b.least_ || b.most_ <= a.least_) return a.most_ <= b.least_ ? a : b;
  if (a.is_static() && b.is_static()) {
    if (holds(a <= b)) return a;
    if (holds(b <= a)) return b;
    return Index::on_functions<Index>(a, b, [](const auto& x, const auto& y) { return x.min(y); })
        .simplified();
  }
  return Index::at_run_time(make_op(Op::Min, {a.expr(), b.expr()}), std::min(a.least_, b.least_),
                            std::min(a.most_, b.most_));
}

Index max(const Index& a, const Index& b) {
  if (a.most() <= b.least() || b.most() <= a.least()) return a.most() <= b.least() ? b : a;
  if (a.is_static() && b.is_static()) return -min(-a, -b);
  return Index::at_run_time(make_op(Op::Max, {a.expr(), b.expr()}), std::max(a.least(), b.least()),
                            std::max(a.most(), b.most()));
}

Condition operator<=(const Index& a, const Index& b) {
  if (a.most_ <= b.least_ || a.least_ > b.most_) return a.most_ <= b.least_;
  if (a.expr_ && b.expr_ && is_same_graph(a.expr_, b.expr_)) return true;
  if (!a.is_static() || !b.is_static()) return Condition(make_op(Op::Le, {a.expr(), b.expr()}));
  return Index::on_functions<Condition>(a, b, [](const auto& x, const auto& y) { return x.le_set(y); });
}

Condition equal(const Index& a, const Index& b) {
  if (a.most_ < b.least_ || a.least_ > b.most_) return false;
  if ((a.constant() && b.constant()) || (a.expr_ && b.expr_ && is_same_graph(a.expr_, b.expr_))) return true;
  if (!a.is_static() || !b.is_static()) return Condition(make_op(Op::Eq, {a.expr(), b.expr()}));
  return Index::on_functions<Condition>(a, b, [](const auto& x, const auto& y) { return x.eq_set(y); });
}

Index floor_div(const Index& a, const Index& b) {
  if (b.is(1) || a.is(0) || b.most_ < 1) return a;
  if (a.constant() && b.constant()) return floor_quotient(a.least_, b.least_);
  if (a.is_static() && b.constant()) return {a.function_->scale_down(to_val(b.least_)).floor(), *a.space_};
  // A quotient by a symbolic size is affine if it can only be -1, 0 or 1, as in mod(k + 1, n).
  if (a.is_static() && b.is_static() && holds((-b <= a && a < b * 2) || b <= 0)) {
    return Index::select(a < 0, -1, Index::of(a >= b));
  }
  ExprPtr quotient = make_op(Op::Div, {a.expr(), b.expr()});
  if (a.least_ < 0) {
    const ExprPtr is_short =
        make_op(Op::Lt, {make_op(Op::Rem, {a.expr(), b.expr()}), make_constant(Kind::I64)});
    quotient = make_op(Op::Sub, {quotient, make_conversion(Op::Convert, Kind::I64, is_short)});
  }
  return Index::at_run_time(quotient, std::min<int64_t>(a.least_, 0), std::max<int64_t>(a.most_, 0));
}

Index modulo(const Index& a, const Index& b) {
  if (b.most_ < 1) return a;
  const Index quotient = floor_div(a, b);
  if (quotient.is_static() && b.constant()) return a - quotient * b;
  if (quotient.is_static() && b.is_static())
    return Index::select(a < 0, a + b, Index::select(a >= b, a - b, a));
  return Index::at_run_time((a - quotient * b).expr(), 0, b.most_ - 1);
}

}  // namespace kpnc::matlab
