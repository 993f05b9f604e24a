#include "frontend/c/nests/state/storages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/c/nests/state/tracker.hpp"
#include "frontend/c/refusals.hpp"
#include "model/polyhedra/index_expr.hpp"
#include "model/program/context.hpp"

namespace kpnc::c_source {
namespace {

// A row may be this many times as long as a size, as in image[(y * width + x) * 4 + channel].
constexpr int64_t kMostChannels = 8;

// Row lengths that split the offset into affine subscripts. Only the offset's own factors are tried.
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

size_t Storages::add_scalar(const Declaration& variable) {
  storages_.push_back(
      {&variable, builder_.add_array({variable.name, *variable.type.element, {}, variable.location})});
  return numbers_[&variable] = storages_.size() - 1;
}

size_t Storages::add_array(const Declaration& variable, std::optional<Polynomial> first,
                           std::vector<Polynomial> extents) {
  const Type& type = *variable.type.element;
  VariableStorage& storage = storages_.emplace_back(VariableStorage{&variable});
  const bool has_plain_rows =
      std::all_of(extents.begin(), extents.end(), [](const Polynomial& extent) { return extent.size(); });
  storage.is_flat = extents.empty() || !has_plain_rows;
  if (storage.is_flat && !iterations_.is_dry_run()) storage.rows = decisions_.rows[&variable];
  for (size_t at = 0; !storage.is_flat && at < extents.size(); ++at)
    storage.rows.push_back(*extents[at].size());

  if (first && !iterations_.integers().is_total(*first)) first.reset();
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
    // C forbids a negative extent only where the declaration is reached. Elsewhere it becomes 0.
    if (!iterations_.is_dry_run())
      kernel.context =
          kernel.context.subtract(iterations_.reach().params().intersect(size.lt_set(constant_aff(0))))
              .coalesce();
    const isl::set fits = size.ge_set(constant_aff(0));
    if (!kernel.context.is_subset(fits))
      size = size.intersect_params(fits).union_add(constant_aff(0).subtract_domain(fits));
    dimensions.push_back({constant_aff(0), size});
  }
  std::copy(sizes.end() - static_cast<ptrdiff_t>(storage.rows.size()), sizes.end(), storage.rows.begin());
  storage.array = storage.is_open
                      ? builder_.add_unbounded_array(variable.name, type, sizes.size() + 1, variable.location)
                      : builder_.add_array({variable.name, type, dimensions, variable.location});
  return numbers_[&variable] = storages_.size() - 1;
}

const Declaration& Storages::add_temporary(const std::string& name, const Type& type,
                                           const Location& location) {
  const Declaration& made = temporaries_.emplace_back(Declaration{name, location, kTemporary, {type}});
  add_scalar(made);
  return made;
}

Place Storages::place_of(const Declaration& variable, const Location& location) const {
  check_static(variable, location);
  if (!numbers_.contains(&variable))
    throw UserError("unsupported-syntax", location,
                    fmt::format("a case label skips the declaration of {}", variable.name),
                    "Declare it before the switch.");
  return {storages_[numbers_.at(&variable)].array, {}, &variable};
}

Place Storages::place_of(const AffinePointer& pointer, const Node& access) {
  const VariableStorage& storage = storages_[pointer.storage];
  Place place{storage.array};
  if (iterations_.is_dry_run()) return place;
  if (storage.variable->type.rank == 0) {
    if (iterations_.integers().is_zero(pointer.offset)) return place;
    throw UserError("wrong-shape", access.location,
                    fmt::format("{} is used as an array here, and it is one number", storage.variable->name));
  }
  const bool is_direct = !storage.is_flat && pointer.subscripts &&
                         std::all_of(pointer.subscripts->begin(), pointer.subscripts->end(),
                                     [](const Polynomial& one) { return one.is_affine(); });
  if (is_direct) {
    for (const Polynomial& subscript : *pointer.subscripts)
      place.subscripts.push_back(*subscript.affine(iterations_.rank()));
  } else {
    place.subscripts = delinearised(storage, pointer.offset, access);
  }
  if (storage.is_open) check_open_bounds(storage, place.subscripts, access.location);
  return place;
}

// The builder checks accesses against an array's extents, but an open array has none yet.
void Storages::check_open_bounds(const VariableStorage& storage, const std::vector<isl::pw_aff>& subscripts,
                                 const Location& location) {
  isl::set inside = iterations_.where();
  for (size_t at = 0; at < subscripts.size(); ++at) {
    inside = inside.intersect(subscripts[at].ge_set(constant_on(iterations_.rank(), 0)));
    if (at > 0)
      inside = inside.intersect(subscripts[at].lt_set(extend(storage.rows[at - 1], iterations_.rank())));
  }
  const isl::set outside = tuple_of(iterations_.where().subtract(inside), subscripts).as_map().range();
  exclude_fault(builder_.kernel(), outside, location, [&](const Sample& sample) {
    return Fault{
        fmt::format("{} is outside the array", element_text(builder_.kernel(), storage.array, sample.point)),
        "Correct the subscript or the loop's bounds, or pass a pointer to the first element that is used."};
  });
}

// The subscripts of the element at this offset, by division by each row length from the innermost.
std::vector<isl::pw_aff> Storages::delinearised(const VariableStorage& storage, const Polynomial& offset,
                                                const Node& access) {
  std::vector<isl::pw_aff> subscripts;
  Polynomial rest = offset;
  for (auto row = storage.rows.rbegin(); row != storage.rows.rend(); ++row) {
    const Polynomial length(*row);
    std::optional<Division> division;
    if (const std::optional<int64_t> constant = length.constant(); constant > 0) {
      const Polynomial quotient =
          rest.transformed(iterations_.rank(),
                           [&](const isl::pw_aff& part) { return part.scale_down(*constant).floor(); })
              .simplified(iterations_.reach());
      const Polynomial remainder = (rest - quotient.scaled(*constant)).simplified(iterations_.reach());
      if (remainder.is_affine()) division = {quotient, remainder};
    } else {
      division = iterations_.integers().divide_evenly(rest, *row);
      if (!division) division = iterations_.integers().divide(rest, *row);
    }
    const std::string what =
        fmt::format("the subscript of {}, in rows of {} elements,", storage.variable->name,
                    to_string(index_value(*row, builder_.kernel().context)));
    if (!division || !iterations_.is_defined_at_large_sizes(division->remainder.domain(iterations_.rank()),
                                                            access.location, what))
      learn_rows(storage, offset, access);
    subscripts.insert(subscripts.begin(),
                      *division->remainder.simplified(iterations_.reach()).affine(iterations_.rank()));
    rest = division->quotient.simplified(iterations_.reach());
  }
  if (!rest.is_affine()) learn_rows(storage, offset, access);
  subscripts.insert(subscripts.begin(), *rest.affine(iterations_.rank()));
  return subscripts;
}

// Starts the lowering again with the rows that this access suggests, unless they have been tried.
void Storages::learn_rows(const VariableStorage& storage, const Polynomial& offset, const Node& access) {
  const NotStatic refusal(
      "not-affine", access.location,
      fmt::format("this subscript does not split into the same rows and columns as the other uses of {}",
                  storage.variable->name),
      "Give the array one row length, as in a[i * m + j] with 0 <= j < m, or fix the sizes with --param.");
  const auto rows =
      storage.is_flat && !offset.is_affine() ? rows_for(offset, iterations_.integers()) : std::nullopt;
  std::string key = storage.variable->name;
  for (const isl::pw_aff& row : rows.value_or(std::vector<isl::pw_aff>{})) key += isl_text(row);
  if (!rows || !decisions_.tried_rows.emplace(storage.variable, key).second) throw NotStatic(refusal);
  decisions_.rows[storage.variable] = *rows;
  throw Retry(refusal);
}

}  // namespace kpnc::c_source
