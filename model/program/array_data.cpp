#include "model/program/array_data.hpp"

#include <fmt/core.h>

#include "model/program/context.hpp"

namespace kpnc {

std::vector<IndexExpr> extents_of(const Kernel& kernel, size_t array) {
  std::vector<IndexExpr> extents;
  for (const Dimension& dimension : kernel.arrays[array].dimensions) {
    extents.push_back(index_value(dimension.extent, kernel.context));
  }
  return extents;
}

IndexExpr element_count(const Kernel& kernel, size_t array) {
  IndexExpr count = 1;
  for (const IndexExpr& extent : extents_of(kernel, array)) count = count * extent;
  return count;
}

IndexExpr offset_of(const Kernel& kernel, size_t array, const isl::pw_multi_aff& element,
                    const isl::set& known) {
  const std::vector<Dimension>& dimensions = kernel.arrays[array].dimensions;
  IndexExpr offset = 0;
  for (size_t step = 0; step < dimensions.size(); ++step) {
    const size_t at = kernel.notation == Notation::C ? step : dimensions.size() - 1 - step;
    const isl::pw_aff from_first =
        element.at(static_cast<int>(at)).sub(extend(dimensions[at].first, rank_of(known)));
    offset = offset * index_value(dimensions[at].extent, known) + index_value(from_first, known);
  }
  return offset;
}

void check_parameters(const Kernel& kernel, const ParameterValues& values) {
  for (const std::string& name : kernel.parameters) {
    if (values.contains(name)) continue;
    throw UserError("undescribed", {}, fmt::format("the size {} has no value", name),
                    fmt::format("Give it one: --param {}=VALUE", name));
  }
  if (!fix_parameters(kernel.context, values).is_empty()) return;
  throw UserError("invalid-sizes", kernel.location,
                  fmt::format("{} is not valid with {}", kernel.name, parameters_text(values)),
                  fmt::format("It needs {}.", context_text(kernel.context)));
}

}  // namespace kpnc
