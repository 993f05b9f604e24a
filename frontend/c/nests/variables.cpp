#include "frontend/c/nests/variables.hpp"

#include <fmt/core.h>

#include <utility>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/nests/expressions.hpp"
#include "frontend/c/nests/numbers.hpp"
#include "frontend/c/nests/pointers.hpp"
#include "frontend/c/refusals.hpp"

namespace kpnc::c_source {
namespace {

// The declared extents after the first.
std::vector<Polynomial> inner_extents(NestWalk& walk, const Declaration& variable) {
  std::vector<Polynomial> extents;
  for (size_t level = 1; level < variable.type.rank; ++level) {
    if (!variable.extents[level])
      throw UserError("c-type", variable.location,
                      fmt::format("the rows of {} have no length", variable.name));
    extents.push_back(require_affine(walk, lower_value(walk, *variable.extents[level]),
                                     *variable.extents[level], "the size of " + variable.name));
  }
  return extents;
}

// Loops over the dimensions that have no subscript yet. Element k gets values[k], or else the last value.
void fill_array(NestWalk& walk, const VariableStorage& storage, const std::vector<ExprPtr>& values,
                const Polynomial& offset, const std::vector<isl::pw_aff>& subscripts) {
  const Array array = walk.builder.kernel().arrays[storage.array];
  if (subscripts.size() == array.dimensions.size()) {
    store(walk, {storage.array, subscripts},
          {select_by_offset(values, number_of(walk, Kind::I64, offset).expr)}, array.location);
    return walk.statement.flush();
  }
  const isl::pw_aff extent = array.dimensions[subscripts.size()].extent;
  const auto fill_part = [&](const isl::pw_aff& at) {
    std::vector<isl::pw_aff> longer = subscripts;
    longer.push_back(at);
    fill_array(walk, storage, values, *offset.times(extent) + at, longer);
  };
  walk.iterations.in_loop(fmt::format("k{}", subscripts.size()), constant_aff(0), extent.add_constant(-1), 1,
                          walk.statement.location(), fill_part, LoopOrigin::WholeArray);
}

// An element of a constant table, as a selection among its values, so that the data may give the subscripts.
// Nothing for an affine subscript that is not a constant among the listed elements: that is a plain read.
std::optional<Number> look_up(NestWalk& walk, const Node& element) {
  std::vector<const Node*> subscripts;
  const Node* table = &element;
  for (; table->form == Form::Deref && (*table)[0].form == Form::Binary && (*table)[0].op == Op::Add;
       table = &(*table)[0][0])
    subscripts.insert(subscripts.begin(), &(*table)[0][1]);
  if (table->form != Form::Variable || has_effects(element)) return std::nullopt;
  const std::vector<ExprPtr> values = constant_table(*table->variable);
  if (values.empty()) return std::nullopt;
  Number offset = number_of(walk, Kind::I64, Polynomial(0));
  for (size_t level = 0; level < subscripts.size(); ++level) {
    const Number row_start = arithmetic(
        walk, Op::Mul, offset, lower_value(walk, *table->variable->extents[level]), element.location);
    offset = arithmetic(walk, Op::Add, row_start,
                        converted(walk, Kind::I64, lower_value(walk, *subscripts[level]), element.location),
                        element.location);
  }
  const bool is_affine =
      offset.known && offset.known->is_affine() && walk.iterations.integers().is_total(*offset.known);
  if (is_affine && static_cast<size_t>(offset.known->constant().value_or(-1)) >= values.size() - 1)
    return std::nullopt;
  return number_of(walk, select_by_offset(values, offset.expr), std::nullopt);
}

}  // namespace

size_t add_storage(NestWalk& walk, const Declaration& variable, bool is_sized) {
  check_static(variable, variable.location);
  walk.tracker.forget(&variable);
  if (variable.type.rank == 0) return walk.storages.add_scalar(variable);
  std::vector<Polynomial> extents = walk.row_extents[&variable] = inner_extents(walk, variable);
  std::optional<Polynomial> first;
  if (is_sized && variable.extents[0]) first = lower_value(walk, *variable.extents[0]).known;
  const size_t storage = walk.storages.add_array(variable, std::move(first), std::move(extents));
  walk.tracker.track(variable, Polynomial(0), only_target(storage));
  return storage;
}

void declare(NestWalk& walk, const Declaration& variable) {
  check_static(variable, variable.location);
  if (variable.is_pointer) {
    walk.row_extents[&variable] = inner_extents(walk, variable);
    walk.tracker.forget(&variable);
    if (variable.initial && !is_null_pointer(*variable.initial))
      point(walk, variable, pointer_for(walk, variable, *variable.initial));
    return;
  }
  const size_t storage = add_storage(walk, variable);
  if (variable.initial)
    store(walk, walk.storages.place_of(variable, variable.location), lower_value(walk, *variable.initial),
          variable.location);
  if (variable.elements) {
    const ExprPtr zero = make_constant(*variable.type.element);
    std::vector<ExprPtr> values;
    for (const NodePtr& element : *variable.elements) {
      if (element && has_effects(*element))
        throw UserError("unsupported-syntax", element->location, "this initial value has side effects",
                        "Assign it in a statement.");
      values.push_back(element ? lower_value(walk, *element).expr : zero);
    }
    values.push_back(zero);
    fill_array(walk, walk.storages[storage], values, Polynomial(0), {});
  }
  walk.statement.flush();
}

void point(NestWalk& walk, const Declaration& variable, const AffinePointer& target) {
  walk.tracker.track(variable, target.offset, only_target(target.storage));
}

void point_anew(NestWalk& walk, const Declaration& variable, const AffinePointer& target) {
  walk.row_extents[&variable] = inner_extents(walk, variable);
  point(walk, variable, target);
}

Number load(NestWalk& walk, const Declaration& variable, const Location& location) {
  if (const auto named = walk.formula_values.find(&variable); named != walk.formula_values.end())
    return named->second;
  const auto tracked = walk.tracker.all().find(&variable);
  if (tracked != walk.tracker.all().end() && (walk.unstored_counters.contains(&variable) ||
                                              walk.iterations.integers().is_total(tracked->second.value)))
    return number_of(walk, *variable.type.element, tracked->second.value);
  const ExprPtr stored = load(walk, walk.storages.place_of(variable, location), location).expr;
  return {stored, tracked == walk.tracker.all().end() ? std::nullopt : std::optional(tracked->second.value)};
}

Number load(NestWalk& walk, const Node& element) {
  if (const std::optional<Number> looked_up = look_up(walk, element)) return *looked_up;
  return load(walk, walk.storages.place_of(lower_pointer(walk, element[0]), element), element.location);
}

Number load(NestWalk& walk, const Place& place, const Location& location) {
  if (walk.iterations.is_dry_run())
    return {make_leaf(Op::Operand, walk.builder.kernel().arrays[place.array].type, 0)};
  return {walk.builder.read(place.array, place.subscripts, location, walk.iterations.where())};
}

void store(NestWalk& walk, const Place& place, const Number& number, const Location& location) {
  if (place.variable != nullptr) walk.tracker.track(*place.variable, number.known);
  if (walk.iterations.is_dry_run() ||
      (place.variable != nullptr && walk.unstored_counters.contains(place.variable)))
    return;
  walk.statement.add({place.array, place.subscripts, number.expr, location});
}

}  // namespace kpnc::c_source
