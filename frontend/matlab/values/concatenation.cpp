// Brackets: [a, b; c].
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/matlab/values/container.hpp"

namespace kpnc::matlab {
namespace {

// Constant parts up to this size are joined into one table. A range stays a formula unless it is short.
constexpr int64_t kLargestListedPart = 1024;
constexpr int64_t kLongestListedRange = 4;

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

// Where data may leave any part empty, the shape takes its extents from the first part that is not empty.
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

// The concatenation as a table, if each part is a small array of constants.
std::optional<Tensor> concatenated_constants(const Tensor& whole, const Values& parts, size_t dimension) {
  std::vector<std::vector<Scalar>> lists;
  for (const Tensor& part : parts) {
    auto constants = part.progression && !part.is_scalar() && part.count().most() > kLongestListedRange
                         ? std::nullopt
                         : part.constants(kLargestListedPart);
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

}  // namespace

Tensor concatenated(Target& target, size_t dimension, Values parts) {
  if (has_container(parts)) return concatenated_items(target, dimension, parts);
  // [] is left out, but turns logicals into doubles. Other empty parts are left out if they do not fit.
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

}  // namespace kpnc::matlab
