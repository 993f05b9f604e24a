// Implicit expansion, ranges, concatenation and reductions.
#include "frontend/matlab/values/arrays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "frontend/matlab/values/container.hpp"

namespace kpnc::matlab {
namespace {

// A reduction with at most so many steps and reads is one expression rather than a loop.
constexpr int64_t kMostUnrolledSteps = 9;
constexpr int64_t kMostUnrolledReads = 36;
constexpr int64_t kMostFoldedConstants = 1024;
// Up to here, an operand that is expanded is computed again for each element.
constexpr int64_t kSmallArray = 4;

Scalar stand_in(const Tensor& value) {
  if (value.is_scalar() && value.at({}).is_constant()) return value.at({});
  return value.kind.element([](size_t, const Type& type) { return make_leaf(Op::Variable, type, 0); });
}

// The data decide whether such an extent is 1, and so whether it expands.
bool may_be_one(const Target& target, const Index& extent) {
  return target.has_regions() && !extent.is_static() && Scalar::counting(extent).reads_memory();
}

Index expanded_extent(Target& target, const Index& a, const Index& b, const Complaint& complaint) {
  if (!may_be_one(target, a) && may_be_one(target, b)) return expanded_extent(target, b, a, complaint);
  const bool is_either = may_be_one(target, b) || b.most() <= 1;
  target.require(equal(a, b) || equal(a, 1) || (is_either ? equal(b, 1) : false), complaint);
  return is_either ? Index::select(equal(a, 1), b, a) : b;
}

// The operand with the shape, where the data decide what expands.
Tensor stretched(const Target& target, const Tensor& operand, const Shape& shape) {
  std::vector<size_t> open;
  for (size_t at = 0; at < operand.shape.size(); ++at) {
    if (may_be_one(target, operand.shape[at]) && !holds(equal(operand.shape[at], shape[at])))
      open.push_back(at);
  }
  if (open.empty()) return operand;
  Shape extents = operand.shape;
  for (const size_t at : open) extents[at] = shape[at];
  return rearranged(operand, extents, [open, own = operand.shape](Subscripts point) {
    for (const size_t at : open) point[at] = Index::select(equal(own[at], 1), 1, point[at]);
    return point;
  });
}

Shape expanded_shape(Target& target, const Values& operands) {
  Shape shape = operands[0].shape;
  for (size_t at = 1; at < operands.size(); ++at) {
    const Tensor& operand = operands[at];
    shape.resize(std::max(shape.size(), operand.shape.size()), 1);
    for (size_t dimension = 0; dimension < operand.shape.size(); ++dimension) {
      const Index& extent = operand.shape[dimension];
      if (extent.is(1)) continue;
      const Complaint mismatch{
          fmt::format("the operands have {{}} and {{}} elements along dimension {}", dimension + 1),
          {shape[dimension], extent},
          "Their sizes must agree, or be 1, in each dimension."};
      if (!shape[dimension].is(1) && (may_be_one(target, shape[dimension]) || may_be_one(target, extent)) &&
          !holds(equal(shape[dimension], extent))) {
        shape[dimension] = expanded_extent(target, shape[dimension], extent, mismatch);
        continue;
      }
      if (!shape[dimension].is(1)) target.assume(equal(shape[dimension], extent), mismatch);
      if (shape[dimension].is(1) || extent.constant() || extent.most() < shape[dimension].most())
        shape[dimension] = extent;
    }
  }
  return shape;
}

Class concatenated_class(const Values& parts) {
  // The leftmost fi decides.
  if (const auto fi =
          std::ranges::find_if(parts, [](const Tensor& part) { return part.kind.fi.has_value(); });
      fi != parts.end()) {
    return Class::of(*fi->kind.fi,
                     std::ranges::any_of(parts, [](const Tensor& part) { return part.kind.is_complex; }));
  }
  Class kind = parts[0].kind;
  for (const Tensor& part : parts) {
    const Type& type = part.kind.type;
    kind.is_complex |= part.kind.is_complex;
    kind.is_text |= part.kind.is_text;
    if (!kind.type.is_integer() && type != kind.type) kind.type = arithmetic_type(kind.type, type);
  }
  if (kind.is_text) kind.type = Kind::U16;
  kind.may_be_logical_or_text &= kind.type == Kind::F64;
  return kind;
}

// Where the data may leave any of the parts empty, the first that they do not sets the other extents.
void take_extents_from_data(Shape& shape, const Values& parts) {
  const auto is_static = [](const Tensor& part) { return part.is_empty().is_static(); };
  for (size_t at = 0; at < shape.size() && !std::ranges::all_of(parts, is_static); ++at) {
    const auto agrees = [&](const Tensor& part) { return holds(equal(part.extent(at), shape[at])); };
    if (std::ranges::all_of(parts, agrees)) continue;
    Index extent = 0;
    for (const Tensor& part : parts) extent = max(extent, part.extent(at));
    for (size_t part = parts.size(); part-- > 0;)
      extent = Index::select(parts[part].is_empty().simplified(), extent, parts[part].extent(at));
    shape[at] = extent;
  }
}

// The elements, if the parts are few constants each.
std::optional<Tensor> concatenated_constants(const Tensor& whole, const Values& parts, size_t dimension) {
  std::vector<std::vector<Scalar>> lists;
  for (const Tensor& part : parts) {
    auto constants = part.progression && !part.is_scalar() && part.count().most() > kSmallArray
                         ? std::nullopt
                         : part.constants(kMostFoldedConstants);
    if (!constants) return std::nullopt;
    lists.push_back(std::move(*constants));
  }
  // Column by column, each part gives one run of elements for each point of the later dimensions.
  size_t runs = 1;
  for (size_t at = dimension + 1; at < whole.shape.size(); ++at)
    runs *= static_cast<size_t>(whole.shape[at].most());
  std::vector<Scalar> elements;
  for (size_t run = 0; run < runs; ++run) {
    for (const std::vector<Scalar>& list : lists) {
      const size_t length = list.size() / runs;
      for (size_t at = 0; at < length; ++at)
        elements.push_back(converted(list[run * length + at], whole.kind));
    }
  }
  return Tensor::table(whole.kind, whole.shape, elements);
}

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

Values unrolled_reduction(const Reduction& reduction, int64_t steps, const Reduction::Accumulators& classes) {
  const Effort effort{reduction.effort.reads * static_cast<int>(std::max<int64_t>(steps, 1)), true,
                      reduction.effort.is_pieced};
  const auto compute = [reduction, steps](Subscripts point) {
    point.resize(reduction.result.size(), 1);
    Reduction::Accumulators accumulators = reduction.start(point);
    for (int64_t at = reduction.start_takes_first ? 2 : 1; at <= steps; ++at) {
      accumulators = reduction.step(accumulators, point, subscripts_at(reduction.over, at));
    }
    if (reduction.is_sum) accumulators[0] = without_minus_zero(accumulators[0]);
    return accumulators;
  };
  Values results;
  if (count_of(reduction.result).is(1)) {
    for (const Scalar& accumulator : compute({})) results.emplace_back(accumulator);
    return results;
  }
  for (size_t at = 0; at < classes.size(); ++at) {
    results.emplace_back(Class::of(classes[at]), reduction.result, effort,
                         [compute, at](const Subscripts& point) { return compute(point)[at]; });
  }
  return results;
}

}  // namespace

UncertainClass::UncertainClass(const Location& location)
    : UserError("class-varies", location,
                "the class of an operand here depends on which branch or iteration last assigned it",
                "Give the variable the same class everywhere, as in x = uint8(0), or convert it here.") {}

Tensor elementwise(Target& target, Values operands, const Formula& compute) {
  const RunTimeCheck check = target.run_time_check();
  const auto elements_at = [](const Values& values, const Subscripts& point) {
    std::vector<Scalar> elements;
    for (const Tensor& value : values) elements.push_back(value.at(point));
    return elements;
  };
  const Shape shape = expanded_shape(target, operands);
  if (count_of(shape).is(1)) return compute(elements_at(operands, {}), check);

  // The class of the result is that of a sample.
  std::vector<Scalar> samples;
  for (const Tensor& operand : operands) samples.push_back(stand_in(operand));
  const auto unchecked = [](const ExprPtr& value, const ExprPtr&, const std::string&, Reaction) {
    return value;
  };
  const Class kind = Class::of(compute(samples, unchecked));

  Effort effort{.is_computed = true};
  const bool is_small = count_of(shape).most() <= kSmallArray;
  for (Tensor& operand : operands) {
    const bool is_expanded = operand.is_scalar() || operand.shape.size() < shape.size() ||
                             !holds(have_same_shape(operand.shape, shape));
    if (is_expanded && !is_small) operand = target.cheapened(operand);
    operand = stretched(target, operand, shape);
    effort = effort + operand.effort;
  }
  Tensor result(kind, shape, effort, [=](const Subscripts& point) {
    return converted(compute(elements_at(operands, point), check), kind);
  });
  // So that the operation can be applied to the matrices that the vectors list.
  const auto lists = [](const Tensor& operand) { return operand.unflattened != nullptr; };
  if (const auto listed = std::find_if(operands.begin(), operands.end(), lists); listed != operands.end()) {
    Values matrices;
    for (const Tensor& operand : operands) {
      if (operand.is_scalar()) matrices.push_back(operand);
      if (operand.unflattened &&
          holds(have_same_shape(operand.unflattened->shape, listed->unflattened->shape))) {
        matrices.push_back(*operand.unflattened);
      }
    }
    if (matrices.size() == operands.size() && result.vector_dimension()) {
      result.unflattened = std::make_shared<Tensor>(elementwise(target, matrices, compute));
    }
  }
  return result;
}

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

Tensor concatenated(Target& target, size_t dimension, Values parts) {
  if (has_container(parts)) return concatenated_items(target, dimension, parts);
  // [] is left out, but makes truths numbers. Other empty parts are left out if they do not fit.
  const size_t left_out = std::erase_if(parts, [](const Tensor& part) {
    return part.kind == Class{} && holds(have_same_shape(part.shape, {0, 0}));
  });
  for (Tensor& part : parts) {
    if (left_out > 0 && part.kind.type == Kind::Bool) part = converted(part, {});
  }
  if (parts.size() <= 1) return parts.empty() ? Tensor() : parts[0];
  const Class kind = concatenated_class(parts);
  for (Tensor& part : parts) {
    if (kind.fi) part = converted(part, kind);
  }
  const auto solid =
      std::find_if(parts.begin(), parts.end(), [](const Tensor& part) { return holds(!part.is_empty()); });
  const auto possible =
      std::find_if(parts.begin(), parts.end(), [](const Tensor& part) { return !holds(part.is_empty()); });
  Shape shape = (solid != parts.end() ? *solid : possible != parts.end() ? *possible : parts[0]).shape;
  shape.resize(std::max(shape.size(), dimension + 1), 1);
  if (solid == parts.end()) take_extents_from_data(shape, parts);
  std::vector<Index> ends;
  Effort effort;
  bool is_uncertain = false;
  for (const Tensor& part : parts) {
    Shape fitting = shape;
    fitting[dimension] = part.extent(dimension);
    const Condition fits = have_same_shape(part.shape, fitting).simplified();
    if (fits.constant() != true) {
      target.require(fits || part.is_empty(),
                     fmt::format("a part of size {} does not fit with the others in these brackets",
                                 shape_text(part.shape)));
    }
    ends.push_back((ends.empty() ? 0 : ends.back()) + Index::select(fits, part.extent(dimension), 0));
    effort = {std::max(effort.reads, part.effort.reads), effort.is_computed || part.effort.is_computed, true};
    is_uncertain |= part.has_uncertain_class;
  }
  shape[dimension] = ends.back().simplified();
  Tensor result(kind, shape, effort + Tensor(Scalar::number(0), shape).effort,
                [=, &target](Subscripts point) {
                  point.resize(shape.size(), 1);
                  const std::function<Scalar(size_t, size_t)> among = [&](size_t low, size_t high) {
                    if (low == high) {
                      Subscripts inside = point;
                      if (low > 0) inside[dimension] = point[dimension] - ends[low - 1];
                      return converted(parts[low].at(inside), kind);
                    }
                    const size_t middle = (low + high) / 2;
                    return target.choose(
                        point[dimension] <= ends[middle], [&] { return among(low, middle); },
                        [&] { return among(middle + 1, high); });
                  };
                  return among(0, parts.size() - 1);
                });
  result.has_uncertain_class = is_uncertain;
  return concatenated_constants(result, parts, dimension).value_or(result);
}

Condition truth_of(Target& target, const Tensor& value) {
  const RunTimeCheck check = target.run_time_check();
  if (value.is_scalar()) return is_true(value.at({}), check);
  const Values all =
      reduce(target,
             {"all",
              {1, 1},
              value.shape,
              value.effort,
              [&](const Subscripts&) { return std::vector{Scalar::logical(!value.is_empty())}; },
              [&](const auto& so_far, const Subscripts&, const Subscripts& inner) {
                return std::vector{Scalar::logical(is_nonzero(so_far[0]) && is_true(value.at(inner), check))};
              }});
  return is_nonzero(all[0].at({}));
}

Tensor nonzero_positions(Target& target, const Tensor& value) {
  if (const auto constants = value.constants(kMostFoldedConstants)) {
    std::vector<Index> positions;
    for (size_t at = 0; at < constants->size(); ++at) {
      if (holds(is_nonzero((*constants)[at]))) positions.emplace_back(static_cast<int64_t>(at) + 1);
    }
    return flattened(Tensor::row(positions));
  }
  if (target.is_program()) {
    target.for_each(value.shape, [&](const Subscripts& point) {
      target.not_static(value.at(point).real, "the number of elements selected here");
    });
    return {Scalar::number(0), {0, 1}};
  }
  const Storage positions = target.allocate_temporary("found", {Kind::I64}, {value.count(), 1});
  const Storage counter = target.allocate_temporary("count", {Kind::I64}, {1, 1});
  const int64_t most = positions.layout.shape[0].most();
  const Index count = Index::at_run_time(target.load(counter, {1, 1}).real, 0, most);
  target.store({{counter, {1, 1}, Scalar::number(0, Kind::I64)}});
  target.for_each(value.shape, [&](const Subscripts& point) {
    target.branch(is_nonzero(value.at(point)), [&] {
      target.store({{positions, {count + 1, 1}, Scalar::of(position_in(value.shape, point).expr())}});
      target.store({{counter, {1, 1}, Scalar::of((count + 1).expr())}});
    });
  });
  return {{}, {count, 1}, {1}, [=, found = target.view(positions, {count, 1})](const Subscripts& at) {
            return Scalar::counting(Index::at_run_time(found.at(at).real));
          }};
}

Values reduce(Target& target, const Reduction& reduction) {
  const Subscripts origin(reduction.result.size(), 1);
  const Reduction::Accumulators sample = reduction.start(origin);
  const int64_t steps = count_of(reduction.over).constant().value_or(Index::kUnbounded);
  const bool may_be_shared = steps > 1 && reduction.effort.reads > 1 &&
                             (target.keeps_sums_as_loops ||
                              (target.has_rate && target.has_regions() && count_of(reduction.result).is(1)));
  const bool is_short =
      !may_be_shared && steps <= kMostUnrolledSteps && steps * reduction.effort.reads <= kMostUnrolledReads;
  const auto is_constant = [&] {
    return reduction.step(sample, origin, Subscripts(reduction.over.size(), 1))[0].is_constant();
  };
  if (is_short || (steps <= kMostFoldedConstants && reduction.effort.reads == 0 &&
                   count_of(reduction.result).is(1) && is_constant())) {
    return unrolled_reduction(reduction, steps, sample);
  }
  std::vector<Storage> storages;
  for (const Scalar& accumulator : sample) {
    storages.push_back(target.allocate_temporary(reduction.name, Class::of(accumulator), reduction.result));
  }
  target.for_each(reduction.result, [&](const Subscripts& point) {
    const auto keep = [&](const Reduction::Accumulators& accumulators) {
      std::vector<Write> writes;
      for (size_t at = 0; at < storages.size(); ++at) {
        writes.push_back({storages[at], point, converted(accumulators[at], storages[at].layout.kind)});
      }
      target.store(writes);
    };
    keep(reduction.start(point));
    Subscripts inner(reduction.over.size(), 1);
    const std::function<void(size_t)> walk = [&](size_t remaining) {
      if (remaining == 0) {
        Reduction::Accumulators so_far;
        for (const Storage& storage : storages) so_far.push_back(target.load(storage, point));
        return keep(reduction.step(so_far, point, inner));
      }
      if (reduction.over[remaining - 1].is(1)) return walk(remaining - 1);
      target.loop({"term", {1, 1, reduction.over[remaining - 1]}}, [&](const Index& counter) {
        inner[remaining - 1] = counter;
        walk(remaining - 1);
      });
    };
    walk(inner.size());
  });
  Values results;
  for (const Storage& storage : storages) results.push_back(target.view(storage, reduction.result));
  return results;
}

}  // namespace kpnc::matlab
