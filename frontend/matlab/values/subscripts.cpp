// What subscripts select.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/values/container.hpp"

namespace kpnc::matlab {
namespace {

// Up to this many constant subscripts are listed, to find the largest or to make a table.
constexpr int64_t kMostListedSubscripts = 256;
constexpr int64_t kMostListedChecks = 4;

// find(mask), in the shape that x(mask) has.
Tensor mask_positions(Target& target, const Tensor& mask) {
  const Tensor positions = nonzero_positions(target, mask);
  if (mask.is_scalar()) return reshaped(positions, {positions.count(), positions.count()});
  return mask.vector_dimension() == 1 ? permuted(positions, {1, 0}) : positions;
}

// Constants whose formula is not affine, as in x(2 .^ (0:3)), are looked up in a table.
Tensor with_table(const Tensor& indices) {
  if (!indices.effort.is_computed || indices.is_scalar() || indices.progression) return indices;
  const auto constants = indices.constants(kMostListedSubscripts);
  if (!constants) return indices;
  return {indices.kind, indices.shape, indices.effort,
          [indices, table = Tensor::table(indices.kind, indices.shape, *constants)](const Subscripts& at) {
            const Scalar computed = indices.at(at);
            return computed.ratio && computed.ratio->numerator.is_static() ? computed : table.at(at);
          }};
}

Complaint outside(const std::string& name, const char* verb, const Subscripts& subscripts,
                  const Shape& shape) {
  Complaint complaint{name + "(", subscripts,
                      "Correct the subscript or the loop's bounds, or make the array larger."};
  for (size_t at = 0; at < subscripts.size(); ++at) complaint.cause += at == 0 ? "{}" : ",{}";
  complaint.cause += fmt::format(") is {} outside the array, whose size is ", verb);
  for (size_t at = 0; at < shape.size(); ++at) complaint.cause += at == 0 ? "{}" : "x{}";
  complaint.shown.insert(complaint.shown.end(), shape.begin(), shape.end());
  return complaint;
}

Shape linear_result_shape(const Tensor& source, const Axis& axis) {
  const std::optional<size_t> along = source.vector_dimension();
  if (source.is_scalar() || !along || !axis.indices.vector_dimension() ||
      holds(have_same_shape(axis.indices.shape, {0, 0}))) {
    Shape shape = axis.indices.shape;
    if (axis.indices.vector_dimension() && !axis.count.constant())
      shape[*axis.indices.vector_dimension()] = axis.count;
    return shape;
  }
  Shape shape(source.shape.size(), 1);
  shape[*along] = axis.count;
  return shape;
}

// With a vector k, x(k) is a row or a column as x is if x is a vector, and as k is otherwise. Rules out the
// symbolic sizes at which x would fall in another of these cases than the one that is lowered.
void assume_direction(Target& target, const Tensor& source, const Axis& axis, const std::string& name) {
  const std::optional<size_t> given = axis.indices.vector_dimension();
  if (!given || *given > 1 || source.shape.size() > 2 || axis.count.is(1)) return;
  const bool is_fixed =
      axis.count.outside_loops() && source.shape[0].outside_loops() && source.shape[1].outside_loops();
  if (target.has_regions() ? source.vector_dimension() == given : !target.is_program() || !is_fixed) return;
  const Condition is_across = equal(source.shape[*given], 1) && !equal(source.shape[1 - *given], 1);
  const bool is_turned = !source.is_scalar() && source.vector_dimension() == 1 - *given;
  target.assume(axis.count <= 1 || (is_turned ? is_across : !is_across),
                {fmt::format("{}(...) is a {} here, and not at other sizes", name,
                             is_turned == (*given == 0) ? "column" : "row"),
                 {},
                 "Give it two subscripts."});
}

// x(k) has the shape of a matrix k. This is true at the sizes where k is in fact a row and x a column, or the
// reverse, so that the result is transposed.
Condition lies_across(const Tensor& source, const Tensor& indices) {
  const std::optional<size_t> along = source.vector_dimension();
  if (!along || *along > 1 || source.is_scalar() || indices.vector_dimension() || indices.shape.size() > 2)
    return false;
  return (equal(indices.shape[*along], 1) && !equal(indices.shape[1 - *along], 1) &&
          !equal(source.count(), 1))
      .simplified();
}

}  // namespace

Shape folded(const Shape& shape, size_t subscripts) {
  Shape extents = shape;
  extents.resize(subscripts, 1);
  if (subscripts < shape.size())
    extents.back() = count_of({shape.begin() + static_cast<ptrdiff_t>(subscripts) - 1, shape.end()});
  return extents;
}

Subscripts unfolded(const Shape& shape, Subscripts subscripts) {
  if (subscripts.size() >= shape.size()) return subscripts;
  const Index position = subscripts.back();
  subscripts.pop_back();
  const Shape rest(shape.begin() + static_cast<ptrdiff_t>(subscripts.size()), shape.end());
  for (const Index& subscript : subscripts_at(rest, position)) subscripts.push_back(subscript);
  return subscripts;
}

Axis resolve(Target& target, const Selector& selector, const Index& extent) {
  if (!selector) return {extent, [](const Index& at) { return at; }, extent, {}, range({1, 1, extent})};
  if (selector->kind.may_be_logical_or_text && !selector->is_scalar() && !target.is_trial) {
    refuse("class-varies",
           "whether this subscript is a mask or a list depends on which branch or iteration last assigned it",
           "Convert it here, with logical(...) or double(...).");
  }
  const Tensor indices = selector->kind.type == Kind::Bool ? mask_positions(target, *selector)
                         : target.is_program()             ? with_table(*selector)
                                                           : *selector;
  Axis axis{.count = indices.count(), .effort = indices.effort, .indices = indices};
  axis.effort.is_computed = false;
  axis.is_inside = selector->kind.type == Kind::Bool && holds(selector->count() <= extent);
  if (indices.is_scalar()) {
    axis.highest = target.to_subscript(indices.at({}));
    axis.pick = [only = *axis.highest](const Index&) { return only; };
  } else if (const std::optional<Progression> progression = indices.progression) {
    axis.pick = [progression](const Index& at) { return progression->first + (at - 1) * progression->step; };
    axis.highest =
        Index::select((axis.count >= 1).simplified(), axis.pick(progression->step > 0 ? axis.count : 1), 0);
  } else {
    axis.pick = [&target, indices](const Index& at) { return target.to_subscript(indices.at_linear(at)); };
    if (axis.count.constant().value_or(Index::kUnbounded) > kMostListedSubscripts ||
        !indices.constants(kMostListedSubscripts))
      return axis;
    axis.highest = 0;
    for (int64_t at = 1; at <= *axis.count.constant(); ++at) axis.highest = max(*axis.highest, axis.pick(at));
  }
  return axis;
}

void check_bounds(Target& target, const std::vector<Axis>& axes, const Shape& shape, const std::string& name,
                  const char* verb) {
  if (target.is_trial) return;
  const Shape extents = folded(shape, axes.size());
  const auto is_simple = [](const Axis& axis) {
    return axis.indices.is_scalar() || axis.indices.progression;
  };
  Subscripts example;
  for (const Axis& axis : axes) example.push_back(is_simple(axis) ? axis.pick(1) : 1);
  for (size_t at = 0; at < axes.size(); ++at) {
    const Axis& axis = axes[at];
    const auto check = [&](const Index& subscript, const Condition& is_skipped) {
      // A Program cannot check this. If the subscript is not static either, its use is refused later.
      if (target.is_program() && !(extents[at].is_static() && subscript.is_static())) return;
      const Condition is_inside = subscript >= 1 && subscript <= extents[at];
      if (holds(is_inside)) return;
      Subscripts shown = example;
      shown[at] = subscript;
      target.require(is_skipped || is_inside, outside(name, verb, shown, shape));
    };
    if (axis.is_inside) continue;
    if (is_simple(axis)) {
      check(example[at], axis.count <= 0);
      if (!axis.count.is(1)) check(axis.pick(axis.count), axis.count <= 0);
    } else if (target.has_regions() && axis.effort.is_pieced && axis.count.constant() &&
               axis.count.most() <= kMostListedChecks) {
      for (int64_t position = 1; position <= axis.count.most(); ++position) check(axis.pick(position), false);
    } else {
      target.for_each(axis.indices.shape, [&](const Subscripts& point) {
        check(target.to_subscript(axis.indices.at(point)), false);
      });
    }
  }
}

Tensor subscripted(Target& target, const Tensor& source, const std::vector<Selector>& selectors,
                   const std::string& name) {
  if (selectors.empty()) return source;
  if (source.container) return subscripted_items(target, surely_set(target, source), selectors, name);
  if (selectors.size() == 1 && !selectors[0]) return flattened(source);
  const Shape extents = folded(source.shape, selectors.size());
  std::vector<Axis> axes;
  for (size_t at = 0; at < selectors.size(); ++at)
    axes.push_back(resolve(target, selectors[at], extents[at]));
  check_bounds(target, axes, source.shape, name, "read");
  Tensor base = source;
  Shape shape;
  for (size_t at = 0; at < axes.size(); ++at) {
    Axis& axis = axes[at];
    // A range inside the array is no longer than the array.
    if (axis.indices.progression && !axis.count.is_static() && !target.is_program()) {
      axis.count = Index::at_run_time(axis.count.expr(), 0, std::min(axis.count.most(), extents[at].most()));
    }
    shape.push_back(axis.count);
    base.effort = base.effort + axis.effort;
  }
  const Shape from = source.shape;
  if (axes.size() == 1) {
    const Axis& axis = axes[0];
    assume_direction(target, source, axis, name);
    shape = linear_result_shape(source, axis);
    const Condition turns = lies_across(source, axis.indices);
    if (turns.is_static()) {
      target.assume(!turns, {fmt::format("{}(...) turns here, since its subscripts are a vector", name),
                             {},
                             "Describe the subscripts as a vector."});
    } else {
      shape = {Index::select(turns, shape[1], shape[0]), Index::select(turns, shape[0], shape[1])};
    }
    if (turns.is_static() && !axis.indices.vector_dimension() && !axis.indices.progression) {
      return rearranged(base, shape, [=, &target](const Subscripts& point) {
        return subscripts_at(from, target.to_subscript(axis.indices.at(point)));
      });
    }
    return rearranged(base, shape, [=](const Subscripts& point) {
      return subscripts_at(from, axis.pick(position_in(shape, point)));
    });
  }
  return rearranged(base, shape, [=](Subscripts point) {
    for (size_t at = 0; at < axes.size(); ++at) point[at] = axes[at].pick(point[at]);
    return unfolded(from, point);
  });
}

}  // namespace kpnc::matlab
