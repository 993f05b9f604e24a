#include "driver/data/blocks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/support/diagnostic.hpp"

namespace kpnc {
namespace {

// The dimension that is time: the length of a vector, the rows of a matrix (its columns are channels), or the
// last dimension of a stack of frames.
size_t time_dimension(const Shape& shape) {
  return shape.size() > 2 ? shape.size() - 1 : shape[0] == 1 ? 1 : 0;
}

int64_t extent_along(const Shape& shape, size_t dimension) {
  return dimension < shape.size() ? shape[dimension] : 1;
}

// An array seen as inner x extent x outer, where `extent` is the given dimension.
struct Slab {
  Slab(const DataArray& array, size_t dimension)
      : extent(static_cast<size_t>(extent_along(array.shape, dimension))) {
    inner_bytes = static_cast<size_t>(array.type.bytes());
    for (size_t at = 0; at < array.shape.size(); ++at) {
      if (at != dimension) (at < dimension ? inner_bytes : outer) *= static_cast<size_t>(array.shape[at]);
    }
  }

  // Appends the slices from `first` to before `end` of one outer subscript. If `from` is null, it appends
  // zeros.
  void append(Bytes& to, const Bytes* from, size_t page, size_t first, size_t end) const {
    const size_t start = to.size(), bytes = (end - first) * inner_bytes;
    to.resize(start + bytes);
    if (from != nullptr)
      std::copy_n(from->data() + (page * extent + first) * inner_bytes, bytes, to.data() + start);
  }

  size_t inner_bytes = 0, extent, outer = 1;
};

DataArray like(const DataArray& array, Shape shape) {
  return {.name = array.name,
          .type = array.type,
          .is_text = array.is_text,
          .shape = matlab_shape(std::move(shape)),
          .sample_rate = array.sample_rate};
}

// What --arg says of each of the data's extents. Nothing where it names a symbolic size.
std::vector<std::optional<int64_t>> declared_extents(const DataArray& array, const ArgumentSpec& spec,
                                                     const ParameterValues& sizes) {
  std::vector<std::optional<int64_t>> extents;
  if (spec.shape.size() == 1 && array.shape.size() == 2 && array.shape[0] == 1) extents.emplace_back(1);
  for (const Extent& extent : spec.shape) {
    const std::string* name = std::get_if<std::string>(&extent);
    extents.push_back(name == nullptr         ? std::optional(std::get<int64_t>(extent))
                      : sizes.contains(*name) ? std::optional(sizes.at(*name))
                                              : std::nullopt);
  }
  extents.resize(array.shape.size(), 1);
  return extents;
}

}  // namespace

Blocks::Blocks(std::vector<DataArray> data, const FrontendOptions& declared, int64_t calls)
    : data_(std::move(data)), calls_(calls) {
  if (calls == 1) return;
  // The arrays whose length --arg does not fix, each with its time dimension. The longest of them are cut.
  std::vector<std::pair<const DataArray*, size_t>> open;
  int64_t longest = 1;
  for (const DataArray& array : data_) {
    if (array.holds != ArgumentSpec::Holds::Elements) continue;
    const ArgumentSpec* spec = find_named(declared.arguments, array.name);
    size_t dimension = time_dimension(array.shape);
    if (spec != nullptr) {
      const auto extents = declared_extents(array, *spec, declared.parameters);
      for (size_t at = 0; at < extents.size(); ++at) {
        if (!extents[at] || *extents[at] == array.shape[at]) continue;
        if (array.shape[at] % calls != 0 || array.shape[at] / calls != *extents[at] || is_cut(array.name)) {
          throw UserError("uneven-blocks", {},
                          fmt::format("{} is {}, which is neither what its --arg says nor {} blocks of that",
                                      array.name, shape_text(array.shape), calls),
                          "--arg gives the shape that one call takes.");
        }
        dimensions_[array.name] = at;
        longest = std::max(longest, array.shape[at]);
      }
      if (extents[dimension])
        dimension =
            static_cast<size_t>(std::ranges::find(extents, std::optional<int64_t>()) - extents.begin());
      if (is_cut(array.name) || dimension == extents.size()) continue;
    }
    open.emplace_back(&array, dimension);
    longest = std::max(longest, array.shape[dimension]);
  }
  for (const auto& [array, dimension] : open) {
    if (array->shape[dimension] != longest || longest == 1) continue;
    if (longest < calls || (longest % calls != 0 && find_named(declared.arguments, array->name) == nullptr)) {
      throw UserError("uneven-blocks", {},
                      fmt::format("{} has {} samples, which do not divide into {} equal blocks", array->name,
                                  longest, calls),
                      longest < calls
                          ? "Make fewer calls, or give its whole shape with --arg to pass it to each."
                          : "Choose another number of calls, or name the block's length in --arg, so "
                            "that blocks may differ by a sample.");
    }
    dimensions_[array->name] = dimension;
  }
}

std::vector<DataArray> Blocks::of_call(int64_t call) const {
  std::vector<DataArray> arrays;
  for (const DataArray& whole : data_) {
    if (!is_cut(whole.name)) {
      arrays.push_back(whole);
      continue;
    }
    const size_t dimension = dimensions_.at(whole.name);
    const Slab slab(whole, dimension);
    const auto start_of = [&](int64_t block) {
      const auto each = static_cast<int64_t>(slab.extent) / calls_,
                 longer = static_cast<int64_t>(slab.extent) % calls_;
      return static_cast<size_t>(block * each + std::min(block, longer));
    };
    const size_t first = start_of(call), end = start_of(call + 1);
    Shape shape = whole.shape;
    shape[dimension] = static_cast<int64_t>(end - first);
    DataArray& block = arrays.emplace_back(like(whole, shape));
    if (whole.imaginary) block.imaginary.emplace();
    for (size_t page = 0; page < slab.outer; ++page) {
      slab.append(block.elements, &whole.elements, page, first, end);
      if (whole.imaginary) slab.append(*block.imaginary, &*whole.imaginary, page, first, end);
    }
  }
  return arrays;
}

DataArray Blocks::joined(std::span<const DataArray> parts) const {
  std::vector<const DataArray*> filled;
  for (const DataArray& part : parts) {
    if (count_of(part.shape) > 0) filled.push_back(&part);
  }
  if (filled.size() < 2) return filled.empty() ? parts[0] : *filled[0];
  const auto signal = std::ranges::find_if(data_, [&](const DataArray& array) { return is_cut(array.name); });
  Shape shape = filled[0]->shape;
  size_t dimension = signal != data_.end()           ? dimensions_.at(signal->name)
                     : shape[1] == 1 && shape[0] > 1 ? 0
                     : shape[0] == 1                 ? 1
                                                     : shape.size();
  const DataArray* misfit = nullptr;
  // If the results differ in one dimension, they are joined along that one.
  for (const DataArray* part : filled) {
    for (size_t at = 0; at < std::max(shape.size(), part->shape.size()); ++at) {
      if (extent_along(shape, at) == extent_along(part->shape, at)) continue;
      if (misfit != nullptr && at != dimension) {
        throw UserError(
            "uneven-blocks", {},
            fmt::format("{} is {} in one call and {} in another, so they cannot be joined", part->name,
                        shape_text(part == misfit ? shape : misfit->shape), shape_text(part->shape)),
            "Leave it out, with --output NAME=FILE for each of the others.");
      }
      misfit = part;
      dimension = at;
    }
  }
  shape.resize(std::max(shape.size(), dimension + 1), 1);
  shape[dimension] = 0;
  for (const DataArray* part : filled) shape[dimension] += extent_along(part->shape, dimension);
  DataArray whole = like(*filled[0], shape);
  if (std::ranges::any_of(filled, [](const DataArray* part) { return part->imaginary.has_value(); }))
    whole.imaginary.emplace();
  for (size_t page = 0; page < Slab(whole, dimension).outer; ++page) {
    for (const DataArray* part : filled) {
      const Slab slab(*part, dimension);
      slab.append(whole.elements, &part->elements, page, 0, slab.extent);
      if (whole.imaginary)
        slab.append(*whole.imaginary, part->imaginary ? &*part->imaginary : nullptr, page, 0, slab.extent);
    }
  }
  return whole;
}

}  // namespace kpnc
