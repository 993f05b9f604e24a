// The colon operator: first:step:last.
#include <cmath>
#include <limits>

#include "frontend/matlab/values/arrays.hpp"

namespace kpnc::matlab {
namespace {

// The count of a range with fractions, with the tolerance that makes 0:0.1:0.3 reach its end.
Scalar fractional_count(const Scalar& first, const Scalar& step, const Scalar& last) {
  const Scalar one = Scalar::number(1);
  const double epsilon = first.type() == Kind::F32 ? std::numeric_limits<float>::epsilon()
                                                   : std::numeric_limits<double>::epsilon();
  const Scalar steps = rounded(Op::Floor, (last - first) / step);
  const Scalar beyond = first + (steps + one) * step;
  const Scalar slack = extreme(Op::Max, magnitude(beyond), magnitude(last)) * Scalar::number(3 * epsilon);
  const Scalar count = steps + one + Scalar::logical(compare(Op::Lt, magnitude(beyond - last), slack));
  const Condition runs = is_nonzero(step) && compare(Op::Ge, steps, Scalar::number(0));
  return convert(select(runs, count, Scalar::number(0, count.type())), Kind::F64);
}

}  // namespace

Tensor range(const Progression& progression, const std::optional<Index>& span) {
  const auto& [first, step, last] = progression;
  const Index length = span ? *span * (step > 0 ? 1 : -1) : step > 0 ? last - first : first - last;
  const Index count = max(floor_div(length, std::abs(step)) + 1, 0);
  const Effort effort{Scalar::counting(first).reads_memory() || Scalar::counting(last).reads_memory()};
  Tensor result({}, {1, count}, effort, [progression](const Subscripts& at) {
    return Scalar::counting(progression.first + (at[1] - 1) * progression.step);
  });
  result.progression = progression;
  return result;
}

Tensor range(Target& target, const Tensor& first, const Tensor& step, const Tensor& last) {
  if (first.kind.fi || step.kind.fi || last.kind.fi)
    refuse("fi-unsupported", "a range of fi numbers is not supported",
           "Convert its ends and its step with double(...).");
  if (holds(first.is_empty() || step.is_empty() || last.is_empty())) return {Scalar::number(0), {1, 0}};
  if (const Condition is_void = first.is_empty() || step.is_empty() || last.is_empty();
      !is_void.is_static()) {
    // As in 1:find(x, 1).
    const auto or_else = [&](const Tensor& part, double other) -> Tensor {
      return select(is_void, converted(Scalar::number(other), part.kind), part.at({}));
    };
    Tensor whole =
        range(target, first.is_scalar() ? first : or_else(first, 1),
              step.is_scalar() ? step : or_else(step, 1), last.is_scalar() ? last : or_else(last, 0));
    Tensor some = rearranged(whole, {1, Index::select(is_void, 0, whole.count())}, std::identity());
    if (const std::optional<Progression> all = whole.progression)
      some.progression = {all->first, all->step, Index::select(is_void, all->first - all->step, all->last)};
    return some;
  }
  const auto number = [](const Tensor& value) {
    return real_part(value.kind.is_text ? convert(value.at({}), Kind::F64) : value.at({}));
  };
  const Scalar from = number(first);
  const Scalar by = number(step);
  const Scalar to = number(last);
  const Class kind = first.kind.is_text && last.kind.is_text
                         ? first.kind
                         : Class{arithmetic_type(arithmetic_type(from.type(), by.type()), to.type())};
  const int64_t stride = by.whole().value_or(0).simplified().constant().value_or(0);
  if (stride != 0 && from.whole() && (to.ratio || to.constant() || !target.is_program())) {
    const Index limit =
        target.to_index(rounded(stride > 0 ? Op::Floor : Op::Ceil, to), "the end of this range");
    Tensor whole = range({*from.whole(), stride, limit});
    const std::optional<Progression> progression = whole.progression;
    whole = converted(whole, kind);
    whole.progression = progression;
    return whole;
  }
  const Type type = kind.type == Kind::F32 ? Kind::F32 : Kind::F64;
  const Scalar start = convert(from, type);
  const Scalar increment = convert(by, type);
  const Scalar limit = convert(to, type);
  if (target.is_program() && !increment.constant())
    target.not_static(increment.real, "the step of this range");
  const bool is_affine =
      start.ratio && increment.ratio && limit.ratio && increment.constant().value_or(0) != 0;
  const Scalar steps = is_affine ? rounded(Op::Floor, (limit - start) / increment) + Scalar::number(1)
                                 : fractional_count(start, increment, limit);
  const Index count = max(target.to_index(steps, "the length of this range"), 0);
  const Effort effort = first.effort + step.effort + last.effort + Effort{.is_computed = !is_affine};
  return {kind, {1, count}, effort, [=](const Subscripts& at) {
            const Scalar value = start + convert(Scalar::counting(at[1] - 1), type) * increment;
            if (is_affine) return convert(value, kind.type);
            const Condition rises = compare(Op::Gt, increment, Scalar::number(0));
            return convert(select(rises, extreme(Op::Min, value, limit), extreme(Op::Max, value, limit)),
                           kind.type);
          }};
}

}  // namespace kpnc::matlab
