// Sums, extremes, products of matrices and running totals.
#include "frontend/matlab/builtins/reductions.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace kpnc::matlab {
namespace {

using Accumulators = Reduction::Accumulators;

// The running totals of up to this many constants are computed at compile time.
constexpr int64_t kMostFoldedTotals = 32;

Scalar plus(const Scalar& total, const Scalar& term) {
  return total.constant() == 0 && total.type() == term.type() ? term : total + term;
}

// Whether the call skips NaN. Removes 'omitnan' or 'includenan' from its arguments.
bool omits_nans(Call& call, bool by_default) {
  if (call.take_option("omitnan") || call.take_option("omitmissing")) return true;
  return !call.take_option("includenan") && !call.take_option("includemissing") && by_default;
}

auto extreme_of(Op which, bool omits_nan) {
  return [=](const Scalar& a, const Scalar& b, const Condition& are_real) {
    const Scalar best = extreme(which, a, b, are_real);
    if (omits_nan) return best;
    return select(is_nan(a), convert(a, best.type()), select(is_nan(b), convert(b, best.type()), best));
  };
}

Values fold(Call& call) {
  const bool is_test = call.name == "any" || call.name == "all";
  if (!is_test) check_classes(call.target, {call.arguments[0]});
  const bool omits_nan = !is_test && omits_nans(call, false);
  if (!is_test && call.take_option("double")) {
    call.arguments[0] = call_builtin("double", call.target, {call.arguments[0]}, 1)[0];
  } else if (!is_test && !call.take_option("default") && call.arguments[0].kind.type != Kind::Bool) {
    call.take_option("native");
  }
  if (call.arguments.size() > 2) call.unsupported();
  const Lanes lanes = lanes_of(call, 1);
  Class kind = lanes.source.kind;
  kind.type = arithmetic_type(kind.type, kind.type);
  const Scalar start = is_test ? Scalar::logical(call.name == "all")
                               : converted(Scalar::number(call.name == "sum" ? 0 : 1), kind);
  Tensor total = reduce(
      call.target,
      {call.name, lanes.result, lanes.over, lanes.source.effort,
       [=](const Subscripts&) { return Accumulators{start}; },
       [=, name = call.name](const Accumulators& so_far, const Subscripts& point, const Subscripts& inner) {
         const Scalar element = lanes.at(point, inner);
         if (name == "any")
           return Accumulators{
               Scalar::logical(is_nonzero(so_far[0]) || (is_nonzero(element) && !is_nan(element)))};
         if (name == "all")
           return Accumulators{Scalar::logical(is_nonzero(so_far[0]) && is_nonzero(element))};
         const Scalar term = omits_nan ? select(is_nan(element), start, converted(element, kind)) : element;
         return Accumulators{name == "sum" ? plus(so_far[0], converted(term, kind)) : so_far[0] * term};
       },
       false, call.name == "sum"})[0];
  if (is_proved_real(lanes.source)) total.realness = Realness::Real;
  return {total};
}

Values extremes(Call& call) {
  const Op which = call.name == "min" ? Op::Min : Op::Max;
  const size_t given = call.arguments.size();
  const bool omits_nan = given < 3 || omits_nans(call, true);
  const auto better = extreme_of(which, omits_nan);
  if (call.arguments.size() < given && call.arguments.size() == 2 && call.arguments[1].count().is(0))
    call.arguments.pop_back();
  if (call.arguments.size() == 2) {
    check_classes(call.target, call.arguments);
    const Tensor a = numeric(call.arguments[0]);
    const Tensor b = numeric(call.arguments[1]);
    const Tensor by_value =
        call_builtin("and", call.target, {is_real(call.target, a), is_real(call.target, b)}, 1)[0];
    Tensor best = elementwise(call.target, {a, b, by_value},
                              [better](const std::vector<Scalar>& x, const RunTimeCheck&) {
                                return better(x[0], x[1], is_nonzero(x[2]));
                              });
    if (is_proved_real(a) && is_proved_real(b)) best.realness = Realness::Real;
    return {best};
  }
  if (call.arguments.size() > 3 || (call.arguments.size() == 3 && !call.arguments[1].count().is(0)))
    call.unsupported();
  if (!is_proved_real(call.arguments[0]) && !call.arguments[0].unflattened)
    call.arguments[0] = call.target.cheapened(call.arguments[0]);
  Lanes lanes = lanes_of(call, 2);
  if (count_of(lanes.over).is(0)) {
    const Shape& shape = call.arguments[0].shape;
    return {converted(Tensor(Scalar::number(0), shape), lanes.source.kind), Tensor(Scalar::number(0), shape)};
  }
  const Index count = count_of(lanes.over);
  if (call.target.has_regions() && count.least() <= 0 && Scalar::counting(count).reads_memory()) {
    // max(x(mask)) is empty if the data select nothing.
    const Index one_or_none = min(max(count, 0), 1);
    const size_t along = lanes.dimension.value_or(call.arguments[0].vector_dimension().value_or(0));
    // A list that starts as [] has no row while it is empty.
    if (along < 2 && count_of(lanes.result).is(1))
      lanes.result[1 - along] = min(call.arguments[0].extent(1 - along), 1);
    lanes.result[along] = one_or_none;
  } else {
    call.target.assume(!Tensor(Scalar::number(0), lanes.over).is_empty(),
                       {call.name + " of no elements is empty"});
  }
  const bool finds_position = call.result_count > 1;
  const Tensor by_value = is_real(call.target, call.arguments[0]);
  const Condition are_real = is_nonzero(by_value.at({}));
  Values results = reduce(
      call.target,
      {call.name, lanes.result, lanes.over, lanes.source.effort + by_value.effort,
       [=](const Subscripts& point) {
         const Scalar first = lanes.at(point, Subscripts(lanes.over.size(), 1));
         return finds_position ? Accumulators{first, Scalar::number(1)} : Accumulators{first};
       },
       [=](const Accumulators& best, const Subscripts& point, const Subscripts& inner) {
         const Scalar element = lanes.at(point, inner);
         if (!finds_position) return Accumulators{better(best[0], element, are_real)};
         const Condition wins =
             (which == Op::Min ? exceeds(best[0], element, are_real) : exceeds(element, best[0], are_real)) ||
             (omits_nan ? is_nan(best[0]) && !is_nan(element) : !is_nan(best[0]) && is_nan(element));
         return Accumulators{select(wins, element, best[0]),
                             select(wins, Scalar::counting(position_in(lanes.over, inner)), best[1])};
       },
       true});
  results[0].has_uncertain_class = lanes.source.has_uncertain_class;
  if (is_proved_real(lanes.source)) results[0].realness = Realness::Real;
  return results;
}

Values matrix_product(Call& call) {
  Target& target = call.target;
  if (call.arguments[0].is_scalar() || call.arguments[1].is_scalar())
    return call_builtin("times", target, call.arguments, 1);
  check_classes(target, call.arguments);
  const std::pair<Tensor, Tensor> factors = matrix_factors(call);
  const Tensor &a = factors.first, &b = factors.second;
  const Class kind{arithmetic_type(a.kind.type, b.kind.type), false, a.kind.is_complex || b.kind.is_complex};
  // Octave multiplies matrices of integers in doubles, and rounds once.
  const Class inner{kind.type.is_integer() ? Kind::F64 : kind.type, false, kind.is_complex};
  const Tensor product =
      reduce(target, {"product",
                      {a.shape[0], b.shape[1]},
                      {b.shape[0].constant() ? b.shape[0] : a.shape[1]},
                      a.effort + b.effort,
                      [=](const Subscripts&) { return Accumulators{converted(Scalar::number(0), inner)}; },
                      [=](const Accumulators& sum, const Subscripts& point, const Subscripts& k) {
                        return Accumulators{plus(sum[0], convert(a.at({point[0], k[0]}), inner.type) *
                                                             convert(b.at({k[0], point[1]}), inner.type))};
                      },
                      false,
                      true})[0];
  return {converted(product, kind)};
}

// A zero of the class that sums and products of the operands have.
Scalar zero_for(const Values& operands) {
  Class kind;
  for (const Tensor& operand : operands) {
    kind = {arithmetic_type(kind.type, numeric(operand).kind.type), false,
            kind.is_complex || operand.kind.is_complex};
  }
  return converted(Scalar::number(0), kind);
}

bool is_known_finite(const Tensor& value) {
  constexpr int64_t kMostTestedConstants = 1024;
  const auto constants = value.constants(kMostTestedConstants);
  return constants && std::ranges::all_of(*constants, [](const Scalar& element) {
           return std::isfinite(real_part(element).constant().value_or(NAN)) &&
                  std::isfinite(imaginary_part(element).constant().value_or(NAN));
         });
}

// internal_correlate(x, h) sums the products of h with each window of x that has its size. A third argument
// is false where x is only padded with zeros. Those give no term, since 0 times Inf or NaN would spoil the
// sum.
Values correlate(Call& call) {
  Target& target = call.target;
  const Tensor x = target.cheapened(call.arguments[0]);
  const Tensor h = target.cheapened(call.arguments[1]);
  if (x.shape.size() > 2 || h.shape.size() > 2)
    refuse("wrong-shape", "only vectors and matrices can be convolved");
  const Tensor is_term = call.arguments.size() > 2 && !is_known_finite(call.arguments[1])
                             ? call.arguments[2]
                             : Scalar::logical(true);
  const Scalar zero = zero_for({x, h});
  const Shape result = {max(x.shape[0] - h.shape[0] + 1, 0), max(x.shape[1] - h.shape[1] + 1, 0)};
  return reduce(
      target,
      {"convolution", result, h.shape, x.effort + h.effort,
       [=](const Subscripts&) { return Accumulators{zero}; },
       [=, &target](const Accumulators& sum, const Subscripts& point, const Subscripts& tap) {
         const Subscripts at = {point[0] + tap[0] - 1, point[1] + tap[1] - 1};
         const Scalar weight = h.at(tap);
         return Accumulators{plus(sum[0], target.choose(
                                              is_nonzero(is_term.at(at)), [&] { return x.at(at) * weight; },
                                              [&] { return zero; }))};
       },
       false, true});
}

// A running total from the last element to the first.
Tensor reversed_total(Call& call) {
  const bool has_dimension = call.arguments.size() > 1 && !call.arguments[1].kind.is_text;
  const size_t dimension =
      call.dimension_or_first(has_dimension ? 1 : call.arguments.size(), call.arguments[0]);
  const auto reversed = [dimension](const Tensor& value) {
    if (dimension >= value.shape.size()) return value;
    return rearranged(value, value.shape, [dimension, length = value.shape[dimension]](const Subscripts& at) {
      return moved(at, dimension, length + 1 - at[dimension]);
    });
  };
  call.arguments[0] = reversed(call.arguments[0]);
  return reversed(call_builtin(call.name, call.target, call.arguments, 1)[0]);
}

Values running_total(Call& call) {
  Target& target = call.target;
  check_classes(target, {call.arguments[0]});
  if (call.take_option("reverse")) return {reversed_total(call)};
  call.take_option("forward");
  const bool is_extreme = call.name == "cummin" || call.name == "cummax";
  const bool omits_nan = omits_nans(call, is_extreme);
  if (call.arguments.size() > 2) call.unsupported();
  Tensor value = numeric(call.arguments[0]);
  if (!is_extreme || value.kind.type != Kind::Bool)
    value =
        converted(value, {arithmetic_type(value.kind.type, value.kind.type), false, value.kind.is_complex});
  if (omits_nan && !is_extreme) {
    value = elementwise(
        target, {value},
        [neutral = call.name == "cumsum" ? 0 : 1](const std::vector<Scalar>& x, const RunTimeCheck&) {
          return select(is_nan(x[0]), Scalar::number(neutral, x[0].type()), x[0]);
        });
  }
  const size_t dimension = call.dimension_or_first(1, value);
  if (value.extent(dimension).is(1)) return {value};
  const Condition are_real = is_extreme ? is_nonzero(is_real(target, value).at({})) : true;
  const auto combine = [&](const Scalar& a, const Scalar& b) {
    if (!is_extreme) return call.name == "cumsum" ? a + b : a * b;
    return extreme_of(call.name == "cummin" ? Op::Min : Op::Max, omits_nan)(a, b, are_real);
  };
  if (auto elements = value.vector_dimension() ? value.constants(kMostFoldedTotals) : std::nullopt) {
    for (size_t at = 1; at < elements->size(); ++at)
      (*elements)[at] = combine((*elements)[at - 1], (*elements)[at]);
    return {Tensor::table(value.kind, value.shape, *elements)};
  }
  const Storage totals = target.allocate_temporary(call.name, value.kind, value.shape);
  target.for_each(moved(value.shape, dimension, 1), [&](const Subscripts& lane) {
    target.branch(value.shape[dimension] >= 1, [&] {
      target.store({{totals, lane, converted(value.at(lane), value.kind)}});
    });
    target.loop({"term", {2, 1, value.shape[dimension]}}, [&](const Index& at) {
      const Subscripts point = moved(lane, dimension, at);
      target.store(
          {{totals, point, combine(target.load(totals, moved(lane, dimension, at - 1)), value.at(point))}});
    });
  });
  return {target.view(totals, value.shape)};
}

// As in sum(x, [1 2]).
Lanes lanes_along(Call& call, const Tensor& value, const Tensor& dimensions) {
  if (call.result_count > 1) call.unsupported();
  std::set<size_t> listed;
  for (const Scalar& number : dimensions.elements())
    listed.insert(Call{call.name, call.target, {number}}.dimension(0));
  Lanes lanes{value, {}, value.shape, {}, {listed.begin(), listed.end()}};
  lanes.result.resize(std::max(lanes.result.size(), lanes.several.back() + 1), 1);
  for (const size_t dimension : lanes.several)
    lanes.over.push_back(std::exchange(lanes.result[dimension], 1));
  return lanes;
}

}  // namespace

Scalar Lanes::at(Subscripts point, const Subscripts& inner) const {
  if (!several.empty()) {
    point.resize(result.size(), 1);
    for (size_t at = 0; at < several.size(); ++at) point[several[at]] = inner[at];
    return source.at(point);
  }
  if (!dimension) return source.at(inner);
  point.resize(std::max(point.size(), *dimension + 1), 1);
  point[*dimension] = inner[0];
  return source.at(point);
}

Lanes lanes_of(Call& call, size_t at) {
  const Tensor value = numeric(call.arguments[0]);
  const bool is_given = at < call.arguments.size();
  if (call.option(at) == "all" || (!is_given && holds(have_same_shape(value.shape, {0, 0}))))
    return {value, {}, {1, 1}, value.shape};
  if (is_given && !call.arguments[at].kind.is_text && call.arguments[at].count().constant() > 1)
    return lanes_along(call, value, call.arguments[at]);
  const size_t dimension = call.dimension_or_first(at, value);
  if (value.unflattened && value.vector_dimension() == dimension)
    return {*value.unflattened, {}, {1, 1}, value.unflattened->shape};
  Shape result = value.shape;
  result.resize(std::max(result.size(), dimension + 1), 1);
  result[dimension] = 1;
  // A list that starts as [] sums to a scalar whether or not it has grown.
  if (value.vector_dimension() == dimension && !value.count().is(0)) result.assign(result.size(), 1);
  return {value, dimension, result, {value.extent(dimension)}};
}

std::pair<Tensor, Tensor> matrix_factors(Call& call) {
  Target& target = call.target;
  Tensor a = numeric(call.arguments[0]);
  Tensor b = numeric(call.arguments[1]);
  if (a.shape.size() > 2 || b.shape.size() > 2)
    refuse("wrong-shape", "only matrices can be multiplied with '*'",
           "Use '.*' for the product of elements.");
  target.assume(equal(a.shape[1], b.shape[0]), {"a matrix of {} columns is multiplied by one of {} rows",
                                                {a.shape[1], b.shape[0]},
                                                "Use '.*' for the product of elements."});
  if (!b.shape[1].is(1)) a = target.cheapened(a);
  if (!a.shape[0].is(1)) b = target.cheapened(b);
  return {a, b};
}

void add_reductions(Builtins& builtins) {
  for (const char* name : {"sum", "prod", "any", "all"}) builtins[name] = {1, 4, fold};
  for (const char* name : {"cumsum", "cumprod", "cummin", "cummax"}) builtins[name] = {1, 4, running_total};
  builtins["min"] = builtins["max"] = {1, 4, extremes};
  builtins["mtimes"] = {2, 2, matrix_product};
  builtins["internal_correlate"] = {2, 3, correlate};
  builtins["internal_zero"] = {1, kAnyNumber, [](Call& call) { return Values{zero_for(call.arguments)}; }};
  builtins["internal_find"] = {
      1, 1, [](Call& call) { return Values{nonzero_positions(call.target, call.arguments[0])}; }};
}

}  // namespace kpnc::matlab
