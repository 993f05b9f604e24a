// Variables and array elements.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/nests/lowering.hpp"
#include "model/polyhedra/index_expr.hpp"
#include "model/program/context.hpp"

namespace kpnc::c_source {
namespace {

// As in image[(y * width + x) * 4 + channel].
constexpr int64_t kMostChannels = 8;

// The offset of a variable that the front end makes up.
constexpr size_t kTemporary = SIZE_MAX;

// The row lengths that make every subscript of the offset affine, if its own factors give any.
std::optional<std::vector<isl::pw_aff>> rows_for(const Polynomial& offset, const Integers& integers) {
  if (offset.is_affine()) return std::vector<isl::pw_aff>{};
  for (const auto divide : {&Integers::divide_evenly, &Integers::divide}) {
    for (int64_t channels = 1; channels <= kMostChannels; ++channels) {
      for (const isl::pw_aff& factor : offset.factors()) {
        const std::optional<Division> division = (integers.*divide)(offset, factor.scale(channels));
        auto rows = division ? rows_for(division->quotient, integers) : std::nullopt;
        if (!rows) continue;
        rows->push_back(factor.scale(channels));
        return rows;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Polynomial> Lowering::inner_extents(const Declaration& variable) {
  std::vector<Polynomial> extents;
  for (size_t level = 1; level < variable.type.rank; ++level) {
    if (!variable.extents[level])
      throw UserError("c-type", variable.location,
                      fmt::format("the rows of {} have no length", variable.name));
    extents.push_back(
        require(value(*variable.extents[level]), *variable.extents[level], "the size of " + variable.name));
  }
  return extents;
}

// `is_sized` tells whether the first extent of the declaration can be trusted.
size_t Lowering::add_storage(const Declaration& variable, bool is_sized) {
  check_static(variable, variable.location);
  const Type& type = *variable.type.element;
  const size_t number = storage_of_[&variable] = storages_.size();
  Storage& storage = storages_.emplace_back(Storage{&variable});
  tracked_.erase(&variable);
  if (variable.type.rank == 0) {
    storage.array = builder_.add_array({variable.name, type, {}, variable.location});
    return number;
  }
  std::vector<Polynomial> extents = extents_of_[&variable] = inner_extents(variable);
  track(variable, Polynomial(0), only(number));
  const bool has_plain_rows =
      std::all_of(extents.begin(), extents.end(), [](const Polynomial& extent) { return extent.size(); });
  storage.is_flat = extents.empty() || !has_plain_rows;
  if (storage.is_flat && !is_probing_) storage.rows = decisions_.rows[&variable];
  for (size_t at = 0; !storage.is_flat && at < extents.size(); ++at)
    storage.rows.push_back(*extents[at].size());

  std::optional<Polynomial> first;
  if (is_sized && variable.extents[0]) first = value(*variable.extents[0]).known;
  if (first && !integers().is_total(*first)) first.reset();
  if (first) {
    extents.insert(extents.begin(), *first);
    storage.length = product_of(extents);
  }
  if (storage.is_flat) {
    first = storage.length;
    for (auto row = storage.rows.rbegin(); row != storage.rows.rend() && first; ++row)
      first = first->exact_quotient(*row);
  }
  storage.is_open = !first || !first->size();
  std::vector<isl::pw_aff> sizes = storage.rows;
  if (!storage.is_open) sizes.insert(sizes.begin(), *first->size());
  std::vector<Dimension> dimensions;
  Kernel& kernel = builder_.kernel();
  for (isl::pw_aff& size : sizes) {
    // C wants the size positive only where the declaration is reached.
    if (!is_probing_)
      kernel.context =
          kernel.context.subtract(reach().params().intersect(size.lt_set(constant_aff(0)))).coalesce();
    const isl::set fits = size.ge_set(constant_aff(0));
    if (!kernel.context.is_subset(fits))
      size = size.intersect_params(fits).union_add(constant_aff(0).subtract_domain(fits));
    dimensions.push_back({constant_aff(0), size});
  }
  std::copy(sizes.end() - static_cast<ptrdiff_t>(storage.rows.size()), sizes.end(), storage.rows.begin());
  storage.array = storage.is_open
                      ? builder_.add_unbounded_array(variable.name, type, sizes.size() + 1, variable.location)
                      : builder_.add_array({variable.name, type, dimensions, variable.location});
  return number;
}

const Declaration& Lowering::temporary(const std::string& name, const Type& type, const Location& location) {
  const Declaration& made = temporaries_.emplace_back(Declaration{name, location, kTemporary, {type}});
  add_storage(made);
  return made;
}

void Lowering::declare(const Declaration& variable) {
  check_static(variable, variable.location);
  if (variable.is_pointer) {
    extents_of_[&variable] = inner_extents(variable);
    tracked_.erase(&variable);
    if (variable.initial && !is_null_pointer(*variable.initial))
      point(variable, pointer_for(variable, *variable.initial));
    return;
  }
  const size_t storage = add_storage(variable);
  if (variable.initial)
    store(place_of(variable, variable.location), value(*variable.initial), variable.location);
  if (variable.elements) {
    const ExprPtr zero = make_constant(*variable.type.element);
    std::vector<ExprPtr> values;
    for (const NodePtr& element : *variable.elements) {
      if (element && has_effects(*element))
        throw UserError("unsupported-syntax", element->location, "this initial value has side effects",
                        "Assign it in a statement.");
      values.push_back(element ? value(*element).expr : zero);
    }
    values.push_back(zero);
    fill_array(storages_[storage], values, Polynomial(0), {});
  }
  flush();
}

// Gives the elements, in order, the values; the last value goes to all that remain.
void Lowering::fill_array(const Storage& storage, const std::vector<ExprPtr>& values,
                          const Polynomial& offset, const std::vector<isl::pw_aff>& subscripts) {
  const Array array = builder_.kernel().arrays[storage.array];
  if (subscripts.size() == array.dimensions.size()) {
    store({storage.array, subscripts}, {select_by_offset(values, number(Kind::I64, offset).expr)},
          array.location);
    return flush();
  }
  const isl::pw_aff extent = array.dimensions[subscripts.size()].extent;
  const auto fill_part = [&](const isl::pw_aff& at) {
    std::vector<isl::pw_aff> longer = subscripts;
    longer.push_back(at);
    fill_array(storage, values, *offset.times(extent) + at, longer);
  };
  in_loop(fmt::format("k{}", subscripts.size()), constant_aff(0), extent.add_constant(-1), 1, fill_part,
          LoopOrigin::WholeArray);
}

void Lowering::track(const Declaration& variable, const std::optional<Polynomial>& value,
                     const Targets& targets) {
  const bool matters = !targets.empty() || variable.offset == kTemporary ||
                       (usage_.control.contains(&variable) && !usage_.pointed_to.contains(&variable));
  if (value && matters) {
    tracked_.insert_or_assign(&variable, Tracked{*value, targets, ++versions_});
  } else {
    tracked_.erase(&variable);
  }
}

void Lowering::point(const Declaration& variable, const Pointer& target) {
  track(variable, target.offset, only(target.storage));
}

// For the argument of a call, whose rows may have another length each time.
void Lowering::point_anew(const Declaration& variable, const Pointer& target) {
  extents_of_[&variable] = inner_extents(variable);
  point(variable, target);
}

Lowering::Number Lowering::load(const Declaration& variable, const Location& location) {
  if (const auto named = named_.find(&variable); named != named_.end()) return named->second;
  const auto tracked = tracked_.find(&variable);
  if (tracked != tracked_.end() &&
      (unstored_.contains(&variable) || integers().is_total(tracked->second.value)))
    return number(*variable.type.element, tracked->second.value);
  const ExprPtr stored = load(place_of(variable, location), location).expr;
  return {stored, tracked == tracked_.end() ? std::nullopt : std::optional(tracked->second.value)};
}

Lowering::Number Lowering::load(const Node& element) {
  if (const std::optional<Number> looked_up = look_up(element)) return *looked_up;
  return load(place_of(pointer(element[0]), element), element.location);
}

Lowering::Number Lowering::load(const Place& place, const Location& location) {
  if (is_probing_) return {make_leaf(Op::Operand, builder_.kernel().arrays[place.array].type, 0)};
  return {builder_.read(place.array, place.subscripts, location, where_)};
}

// An element of a constant table, as a selection, if its subscripts are constant or come from the data.
std::optional<Lowering::Number> Lowering::look_up(const Node& element) {
  std::vector<const Node*> subscripts;
  const Node* table = &element;
  for (; table->form == Form::Deref && (*table)[0].form == Form::Binary && (*table)[0].op == Op::Add;
       table = &(*table)[0][0])
    subscripts.insert(subscripts.begin(), &(*table)[0][1]);
  if (table->form != Form::Variable || has_effects(element)) return std::nullopt;
  const std::vector<ExprPtr> values = constant_table(*table->variable);
  if (values.empty()) return std::nullopt;
  Number offset = number(Kind::I64, Polynomial(0));
  for (size_t level = 0; level < subscripts.size(); ++level) {
    const Number row_start =
        arithmetic(Op::Mul, offset, value(*table->variable->extents[level]), element.location);
    offset = arithmetic(Op::Add, row_start, converted(Kind::I64, value(*subscripts[level]), element.location),
                        element.location);
  }
  const bool is_affine = offset.known && offset.known->is_affine() && integers().is_total(*offset.known);
  if (is_affine && static_cast<size_t>(offset.known->constant().value_or(-1)) >= values.size() - 1)
    return std::nullopt;
  return number(select_by_offset(values, offset.expr), std::nullopt);
}

void Lowering::store(const Place& place, const Number& number, const Location& location) {
  if (place.variable != nullptr) track(*place.variable, number.known);
  if (is_probing_ || (place.variable != nullptr && unstored_.contains(place.variable))) return;
  effects_.assignments.push_back({place.array, place.subscripts, number.expr, location});
}

Lowering::Place Lowering::place_of(const Declaration& variable, const Location& location) const {
  check_static(variable, location);
  if (!storage_of_.contains(&variable))
    throw UserError("unsupported-syntax", location,
                    fmt::format("a case label skips the declaration of {}", variable.name),
                    "Declare it before the switch.");
  return {storages_[storage_of_.at(&variable)].array, {}, &variable};
}

Lowering::Place Lowering::place_of(const Pointer& pointer, const Node& access) {
  const Storage& storage = storages_[pointer.storage];
  Place place{storage.array};
  if (is_probing_) return place;
  if (storage.variable->type.rank == 0) {
    if (integers().is_zero(pointer.offset)) return place;
    throw UserError("wrong-shape", access.location,
                    fmt::format("{} is used as an array here, and it is one number", storage.variable->name));
  }
  const bool is_direct = !storage.is_flat && pointer.subscripts &&
                         std::all_of(pointer.subscripts->begin(), pointer.subscripts->end(),
                                     [](const Polynomial& one) { return one.is_affine(); });
  if (is_direct) {
    for (const Polynomial& subscript : *pointer.subscripts)
      place.subscripts.push_back(*subscript.affine(rank()));
  } else {
    place.subscripts = delinearised(storage, pointer.offset, access);
  }
  if (storage.is_open) check_open_bounds(storage, place.subscripts, access.location);
  return place;
}

void Lowering::check_open_bounds(const Storage& storage, const std::vector<isl::pw_aff>& subscripts,
                                 const Location& location) {
  isl::set inside = where_;
  for (size_t at = 0; at < subscripts.size(); ++at) {
    inside = inside.intersect(subscripts[at].ge_set(constant_on(rank(), 0)));
    if (at > 0) inside = inside.intersect(subscripts[at].lt_set(extend(storage.rows[at - 1], rank())));
  }
  const isl::set outside = tuple_of(where_.subtract(inside), subscripts).as_map().range();
  exclude_fault(builder_.kernel(), outside, location, [&](const Sample& sample) {
    return Fault{
        fmt::format("{} is outside the array", element_text(builder_.kernel(), storage.array, sample.point)),
        "Correct the subscript or the loop's bounds, or pass a pointer to the first element that is used."};
  });
}

std::vector<isl::pw_aff> Lowering::delinearised(const Storage& storage, const Polynomial& offset,
                                                const Node& access) {
  std::vector<isl::pw_aff> subscripts;
  Polynomial rest = offset;
  for (auto row = storage.rows.rbegin(); row != storage.rows.rend(); ++row) {
    const Polynomial length(*row);
    std::optional<Division> division;
    if (const std::optional<int64_t> constant = length.constant(); constant > 0) {
      const Polynomial quotient =
          rest.transformed(rank(),
                           [&](const isl::pw_aff& part) { return part.scale_down(*constant).floor(); })
              .simplified(reach());
      const Polynomial remainder = (rest - quotient.scaled(*constant)).simplified(reach());
      if (remainder.is_affine()) division = {quotient, remainder};
    } else {
      division = integers().divide_evenly(rest, *row);
      if (!division) division = integers().divide(rest, *row);
    }
    const std::string what =
        fmt::format("the subscript of {}, in rows of {} elements,", storage.variable->name,
                    to_string(index_value(*row, builder_.kernel().context)));
    if (!division || !is_defined_at_large_sizes(division->remainder.domain(rank()), access.location, what))
      learn_rows(storage, offset, access);
    subscripts.insert(subscripts.begin(), *division->remainder.simplified(reach()).affine(rank()));
    rest = division->quotient.simplified(reach());
  }
  if (!rest.is_affine()) learn_rows(storage, offset, access);
  subscripts.insert(subscripts.begin(), *rest.affine(rank()));
  return subscripts;
}

// Starts again with the rows that this access suggests, unless the array already has them.
void Lowering::learn_rows(const Storage& storage, const Polynomial& offset, const Node& access) {
  const NotStatic refusal(
      "not-affine", access.location,
      fmt::format("this subscript does not split into the same rows and columns as the other uses of {}",
                  storage.variable->name),
      "Give the array one row length, as in a[i * m + j] with 0 <= j < m, or fix the sizes with --param.");
  const auto rows = storage.is_flat && !offset.is_affine() ? rows_for(offset, integers()) : std::nullopt;
  std::string key = storage.variable->name;
  for (const isl::pw_aff& row : rows.value_or(std::vector<isl::pw_aff>{})) key += isl_text(row);
  if (!rows || !decisions_.tried_rows.emplace(storage.variable, key).second) throw NotStatic(refusal);
  decisions_.rows[storage.variable] = *rows;
  throw Retry(refusal);
}

}  // namespace kpnc::c_source
