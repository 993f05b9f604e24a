#include "frontend/matlab/lowering/variables/element_assignment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/matlab/syntax/paths.hpp"
#include "frontend/matlab/targets/region_target.hpp"

namespace kpnc::matlab {
namespace {

// Constants assigned to the elements of a constant array are folded into it up to these sizes.
constexpr int64_t kSmallTable = 16;
constexpr int64_t kLargestTracedTable = 2048;

// An array keeps its class, but [] takes that of a fi.
Class class_after(const Tensor& old, const Tensor& value) {
  if (value.kind.fi && is_void(old)) return value.kind;
  return {old.kind.type, old.kind.is_text, old.kind.is_complex || value.kind.is_complex,
          old.kind.may_be_logical_or_text, old.kind.fi};
}

// In a(:, 1) = v with a empty, the colon takes its extent from v.
Shape extents_for_colons(const Tensor& old, const std::vector<Selector>& selectors, const Tensor& value) {
  Shape extents = folded(old.shape, selectors.size());
  if (selectors.size() == 1 ||
      std::all_of(selectors.begin(), selectors.end(), [](const Selector& s) { return s; }))
    return extents;
  const Condition is_unshaped = (old.shape[0] <= 0 && old.shape[1] <= 0).simplified();
  if (is_unshaped.constant() == false) return extents;
  const auto is_wide = [](const Selector& selector) { return !selector || !selector->is_scalar(); };
  Shape given = value.shape;
  if (given.size() > static_cast<size_t>(std::count_if(selectors.begin(), selectors.end(), is_wide))) {
    std::erase_if(given, [](const Index& extent) { return extent.is(1); });
  }
  size_t next = 0;
  for (size_t at = 0; at < selectors.size(); ++at) {
    if (!is_wide(selectors[at])) continue;
    if (!selectors[at])
      extents[at] = Index::select(is_unshaped, next < given.size() ? given[next] : 1, extents[at]);
    ++next;
  }
  return extents;
}

// A function from a point of the assigned region to the value's element. The extents of the two must agree,
// apart from those that are 1.
std::function<Scalar(const Subscripts&)> spread_over(Target& target, const Shape& region,
                                                     const Tensor& value) {
  // One element or none, as find(x, 1) gives.
  const bool is_single = !value.count().is_static() && value.count().most() <= 1;
  if (is_single)
    target.require(value.count() >= 1 || count_of(region) <= 0, "no value is assigned to elements");
  if (value.is_scalar() || is_single) return [value](const Subscripts&) { return value.at({}); };
  const auto long_dimensions = [](const Shape& shape) {
    std::vector<size_t> dimensions;
    for (size_t at = 0; at < shape.size(); ++at) {
      if (!shape[at].is(1)) dimensions.push_back(at);
    }
    return dimensions;
  };
  const std::vector<size_t> ours = long_dimensions(region);
  const std::vector<size_t> theirs = long_dimensions(value.shape);
  const Complaint mismatch{"{} elements are assigned {} values",
                           {count_of(region), value.count()},
                           "The two sides must have the same size, or the right one must be a scalar."};
  if (region.size() == 1 || ours.size() != theirs.size()) {
    const bool is_listed =
        region.size() == 1 || (ours.size() <= 1 && value.vector_dimension()) || !value.count().constant();
    target.assume(equal(count_of(region), value.count()) && (is_listed || value.is_empty()), mismatch);
    return [=](const Subscripts& point) { return value.at_linear(position_in(region, point)); };
  }
  Condition fits = true;
  for (size_t at = 0; at < ours.size(); ++at) fits = fits && equal(region[ours[at]], value.shape[theirs[at]]);
  target.assume(fits, ours.size() == 1
                          ? mismatch
                          : Complaint{fmt::format("a region of size {} is assigned a value of size {}",
                                                  shape_text(region), shape_text(value.shape)),
                                      {},
                                      mismatch.way_out});
  return [=](const Subscripts& point) {
    Subscripts subscripts(value.shape.size(), 1);
    for (size_t at = 0; at < ours.size(); ++at) subscripts[theirs[at]] = point[ours[at]];
    return value.at(subscripts);
  };
}

Shape region_of(const std::vector<Axis>& axes) {
  Shape region;
  for (const Axis& axis : axes) region.push_back(axis.count);
  return region;
}

Subscripts picked(const std::vector<Axis>& axes, const Shape& shape, const Subscripts& point) {
  Subscripts subscripts;
  for (size_t at = 0; at < axes.size(); ++at) subscripts.push_back(axes[at].pick(point[at]));
  return unfolded(shape, subscripts);
}

// Whether the subscripts are computed from the elements of the storage, as in p(p) = 1:n.
bool are_read_from(Target& target, const std::vector<Axis>& axes, const Storage& storage) {
  if (target.is_program()) return false;
  const Target::Action undo = target.checkpoint();
  const Index any_position = Index::at_run_time(make_leaf(Op::Variable, Kind::I64, 0));
  const bool are_read = std::ranges::any_of(axes, [&](const Axis& axis) {
    return !axis.count.is(0) && (depends_on_elements(axis.count.expr(), storage) ||
                                 depends_on_elements(axis.pick(any_position).expr(), storage));
  });
  undo();
  return are_read;
}

bool fits_at_some_sizes(Target& target, const std::vector<Axis>& axes, const Shape& shape,
                        const std::string& name) {
  try {
    check_bounds(target, axes, shape, name, "written");
    return true;
  } catch (const UserError&) {
    return false;
  }
}

Index highest_of(Target& target, const Axis& axis) {
  const Values highest = reduce(
      target, {"highest",
               {1, 1},
               {axis.count},
               axis.effort,
               [](const Subscripts&) { return std::vector{Scalar::number(0, Kind::I64)}; },
               [&](const Reduction::Accumulators& so_far, const Subscripts&, const Subscripts& inner) {
                 return std::vector{extreme(Op::Max, so_far[0], Scalar::of(axis.pick(inner[0]).expr()))};
               }});
  return Index::at_run_time(target.cheapened(highest[0]).at({}).real, 0);
}

// The variable's shape after the assignment. It also finds Axis::highest, where growth depends on that.
Shape grown_shape(Scope& scope, const std::string& name, const Tensor& old, std::vector<Axis>& axes) {
  Target& target = scope.target();
  const Local* local = scope.find(name);
  // An argument has no home in this scope, but a size that data set shows that it is a list that grows.
  const bool has_grown = local && (local->home ? local->home->layout.is_growable
                                               : !std::ranges::all_of(old.shape, &Index::is_static));
  for (Axis& axis : axes) {
    if (target.has_regions() && !axis.highest && !axis.is_inside && (has_grown || holds(old.is_empty())))
      axis.highest = highest_of(target, axis);
  }
  const Shape extents = folded(old.shape, axes.size());
  Condition is_inside = true;
  for (size_t at = 0; at < axes.size(); ++at)
    is_inside = is_inside && axes[at].highest.value_or(0) <= extents[at];
  const bool is_linear = axes.size() == 1;
  const bool is_row = is_linear && holds(old.shape[0] <= 1);
  const bool can_grow =
      is_linear ? old.shape.size() == 2 && (is_row || old.shape[1].is(1)) : axes.size() >= old.shape.size();
  if (!can_grow || holds(is_inside)) return old.shape;

  if (!has_grown && !holds(old.is_empty()) && !holds(!is_inside)) {
    // A preallocated array is taken not to grow, unless the subscripts are outside it at all sizes.
    if (auto* regions = dynamic_cast<RegionTarget*>(&target)) {
      if (!old.is_scalar() && !regions->fails_at_all_sizes(is_inside)) return old.shape;
    } else if (!target.is_program() || fits_at_some_sizes(target, axes, old.shape, name)) {
      return old.shape;
    }
  }
  Shape shape = extents;
  for (size_t at = 0; at < axes.size(); ++at) shape[at] = max(extents[at], axes[at].highest.value_or(0));
  if (!is_linear) return shape;
  if (is_row) return {Index::select((shape[0] >= 1).simplified(), 1, old.shape[0]), shape[0]};
  target.assume(old.shape[0] > 1 || is_inside, {fmt::format("'{}' may become a row here", name)});
  return {shape[0], 1};
}

// Folds the assignment into the variable, if all of it is constant and small. Returns whether it did.
bool assign_constants(Scope& scope, const std::string& name, const Tensor& old, const Shape& shape,
                      const std::vector<Axis>& axes, const Tensor& value) {
  Target& target = scope.target();
  const int64_t limit = scope.is_traced(name) ? kLargestTracedTable : kSmallTable;
  const Shape region = region_of(axes);
  const int64_t count = count_of(shape).constant().value_or(limit + 1);
  const auto is_constant = [&](const Axis& axis) { return axis.indices.constants(limit).has_value(); };
  if (count > limit || !value.constants(limit) || !std::all_of(axes.begin(), axes.end(), is_constant))
    return false;
  auto before = old.constants(limit);
  if (!before || target.is_trial || !(target.is_program() || target.has_regions())) return false;
  const Class kind = class_after(old, value);
  std::vector<Scalar> elements;
  // Elements keep their positions, unless rows are added to a matrix.
  const bool keeps_positions = shape.size() == 2 && (shape[1].is(1) || holds(equal(shape[0], old.shape[0])));
  if (keeps_positions && kind == old.kind) elements.swap(*before);
  elements.resize(static_cast<size_t>(count), converted(Scalar::number(0), kind));
  const auto set = [&](const Subscripts& subscripts, const Scalar& element) {
    elements.at(static_cast<size_t>(position_in(shape, subscripts).most() - 1)) = converted(element, kind);
  };
  for (size_t at = 0; at < before->size(); ++at)
    set(subscripts_at(old.shape, static_cast<int64_t>(at) + 1), (*before)[at]);
  const auto element_at = spread_over(target, region, value);
  for (int64_t at = 1; at <= count_of(region).most(); ++at) {
    const Subscripts point = subscripts_at(region, at);
    set(picked(axes, shape, point), element_at(point));
  }
  scope.locals[name] = {Tensor::table(kind, shape, std::move(elements))};
  return true;
}

// Sets the elements that growth adds to zero, other than those about to be assigned.
void fill_growth(Target& target, const Storage& storage, const Shape& before, const Shape& after,
                 const std::vector<Axis>& axes) {
  const auto is_assigned = [&](const Subscripts& subscripts) {
    Condition all = true;
    for (size_t at = 0; at < axes.size(); ++at) {
      const Axis& axis = axes[at];
      const Index subscript = axes.size() == 1         ? subscripts[0] + subscripts[1] - 1
                              : at < subscripts.size() ? subscripts[at]
                                                       : 1;
      const bool is_interval =
          axis.indices.is_scalar() || (axis.indices.progression && axis.indices.progression->step == 1);
      all = all && (is_interval ? axis.pick(1) <= subscript && subscript <= axis.pick(axis.count) : false);
    }
    return all;
  };
  const auto clear = [&](Subscripts subscripts) {
    subscripts.resize(storage.layout.shape.size(), 1);
    target.branch(target.is_program() || target.has_regions() ? !is_assigned(subscripts) : true, [&] {
      target.store({{storage, subscripts, converted(Scalar::number(0), storage.layout.kind)}});
    });
  };
  // x(end + 1) = v must take constant time, so the loop runs over the new elements alone.
  if (target.has_regions() && axes.size() == 1) {
    const size_t along = after[1].is(1) ? 0 : 1;
    return target.for_each({after[along] - count_of(before)}, [&](const Subscripts& at) {
      clear(moved({1, 1}, along, count_of(before) + at[0]));
    });
  }
  const Shape old = folded(before, after.size());
  for (size_t grown = 0; grown < after.size(); ++grown) {
    Shape slab = after;
    std::copy_n(old.begin(), grown, slab.begin());
    slab[grown] = after[grown] - old[grown];
    target.branch(target.has_regions() ? slab[grown] > 0 : true, [&] {
      target.for_each(slab, [&](const Subscripts& at) { clear(moved(at, grown, at[grown] + old[grown])); });
    });
  }
}

}  // namespace

void assign_masked(Scope& scope, const std::string& name, const Tensor& mask, const Tensor& value) {
  Target& target = scope.target();
  const Tensor old = scope.read_or_empty(name);
  const Class kind = class_after(old, value);
  const bool ends_early = holds(mask.count() < old.count()) ||
                          (mask.count().constant() && old.vector_dimension() && !old.count().constant());
  if (!holds(have_same_shape(mask.shape, old.shape))) {
    target.require(ends_early ? mask.count() <= old.count() : equal(mask.count(), old.count()),
                   fmt::format("the mask does not have the size of '{}'", name));
  }
  const auto fitted = [&](const Tensor& part) {
    if (!ends_early) return reshaped(part, old.shape);
    const Tensor rest = converted(Tensor(Scalar::number(0), {old.count() - part.count(), 1}), part.kind);
    return reshaped(concatenated(target, 0, {flattened(part), rest}), old.shape);
  };
  const Tensor chosen = fitted(mask);
  const Tensor values = value.is_scalar() ? target.cheapened(value) : fitted(value);
  scope.assign(name, {kind, old.shape, old.effort + mask.effort + values.effort + Effort{.is_computed = true},
                      [=, &target](const Subscripts& point) {
                        return target.choose(
                            is_nonzero(chosen.at(point)), [&] { return converted(values.at(point), kind); },
                            [&] { return converted(old.at(point), kind); });
                      }});
}

void assign_elements(Scope& scope, const std::string& name, const std::vector<Selector>& selectors,
                     const Tensor& value) {
  Target& target = scope.target();
  const bool is_new = !scope.find(name);
  // Elements can be assigned to an optional struct only where it is [].
  if (!is_new && scope.find(name)->value.container) {
    erase_whole(scope.locals, name);
    scope.locals[name] = {};
  }
  const Tensor old = is_new ? converted(Tensor(), value.kind) : scope.read_or_empty(name);
  if (selectors.empty() || old.closure || value.closure)
    refuse("wrong-class", "this cannot be assigned by subscripts");
  if (const Class kind = class_after(old, value); kind.fi && value.kind != kind)
    return assign_elements(scope, name, selectors, converted(value, kind));
  if (selectors.size() == 1 && !selectors[0] && !old.vector_dimension()) {
    const Tensor all = value.is_scalar() ? target.cheapened(value) : value;
    if (!all.is_scalar()) target.require(equal(old.count(), all.count()), "the two sides differ in size");
    return scope.assign(
        name,
        converted(all.is_scalar() ? rearranged(all, old.shape, [](const Subscripts&) { return Subscripts(); })
                                  : reshaped(all, old.shape),
                  class_after(old, value)));
  }
  if (selectors.size() == 1 && selectors[0] && selectors[0]->kind.type == Kind::Bool && value.is_scalar() &&
      !selectors[0]->constants(kSmallTable)) {
    return assign_masked(scope, name, *selectors[0], value);
  }
  const Shape extents = extents_for_colons(old, selectors, value);
  std::vector<Axis> axes;
  Effort effort = value.effort;
  for (size_t at = 0; at < selectors.size(); ++at) {
    axes.push_back(resolve(target, selectors[at], extents[at]));
    effort = effort + axes.back().effort;
  }
  const Shape shape = grown_shape(scope, name, old, axes);
  check_bounds(target, axes, shape, name, "written");
  if (assign_constants(scope, name, old, shape, axes, value)) return;

  const Class kind = class_after(old, value);
  const bool grows = !holds(have_same_shape(shape, old.shape));
  Layout layout = natural_layout(target, scope.locals[name]);
  layout.kind = kind;
  if (grows) {
    const Local widest{Tensor(Scalar::number(0), shape)};
    layout =
        scope.present_room(name, kind, shape)
            .value_or(Layout{
                kind, common_storage_type(target, name, widest, widest, std::nullopt).layout.shape, true});
  }
  const Shape region = region_of(axes);
  const auto element_at = spread_over(
      target, region, value.is_scalar() && !count_of(region).is(1) ? target.cheapened(value) : value);
  Storage storage = scope.home_for(name, layout);
  // The subscripts go on reading the old home, while the new one is written.
  if ((grows || !count_of(region).is(1)) && are_read_from(target, axes, storage))
    storage = scope.allocate(name, layout);
  scope.move_to(name, storage);
  if (grows) target.reserve(storage, shape);
  if (grows) fill_growth(target, storage, old.shape, shape, axes);
  if (count_of(region).is(1)) {
    Subscripts subscripts = picked(axes, shape, region);
    subscripts.resize(layout.shape.size(), 1);
    scope.write({storage, subscripts, element_at(region)});
  } else {
    target.fill(storage, region, effort, [&](const Subscripts& point) {
      return std::pair(picked(axes, shape, point), element_at(point));
    });
  }
  Local& local = scope.locals[name];
  if (grows) local.value.shape = Tensor(Scalar::number(0), target.record_shape(storage, shape)).shape;
  local.value.uniform.reset();
  local.value.realness = Realness::ByData;
  local.value.has_uncertain_class |= is_new && value.has_uncertain_class;
  local.is_defined = true;
}

void delete_elements(Scope& scope, const std::string& name, const std::vector<Selector>& selectors) {
  Target& target = scope.target();
  if (!scope.find(name)) refuse("no-value", fmt::format("'{}' has no value here", name));
  Tensor old = scope.read(name);
  if (old.container) return scope.assign(name, without_items(target, surely_set(target, old), selectors));
  const auto is_partial = [](const Selector& selector) { return selector.has_value(); };
  if (selectors.empty() || std::count_if(selectors.begin(), selectors.end(), is_partial) > 1) {
    refuse("wrong-shape", "all subscripts but one must be ':' when elements are deleted");
  }
  const auto along =
      static_cast<size_t>(std::find_if(selectors.begin(), selectors.end(), is_partial) - selectors.begin()) %
      selectors.size();
  const Index extent = folded(old.shape, selectors.size())[along];
  const Axis axis = resolve(target, selectors[along], extent);
  if (axis.count.is(0)) return;
  if (selectors.size() == 1 && !old.vector_dimension()) {
    target.assume(axis.count >= 1, {fmt::format("nothing is deleted, so '{}' stays a matrix", name)});
    old = reshaped(old, {1, old.count()});
  }
  check_bounds(target, {axis}, {extent, 1}, name, "deleted");
  std::vector<Selector> kept = selectors;
  if (axis.indices.is_scalar() || (axis.indices.progression && axis.indices.progression->step == 1)) {
    const Index first = axis.pick(1);
    kept[along] =
        Tensor({}, {1, extent - axis.count}, axis.effort, [first, gap = axis.count](const Subscripts& at) {
          return Scalar::counting(Index::select(at[1] < first, at[1], at[1] + gap));
        });
  } else {
    Scope marks = scope.scratch();
    marks.assign(name, Tensor(Scalar::logical(true), {1, extent}));
    assign_elements(marks, name, {axis.indices}, Scalar::logical(false));
    kept[along] = marks.read(name);
  }
  scope.assign(name, subscripted(target, old, kept, name));
}

}  // namespace kpnc::matlab
