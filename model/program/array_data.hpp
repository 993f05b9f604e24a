// The data of a run, and where an element lies in them.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "model/polyhedra/index_expr.hpp"
#include "model/program/kernel.hpp"

namespace kpnc {

struct RunData {
  ParameterValues parameters;
  // By the array's number in Kernel::arrays: its elements as raw bytes, laid out as the kernel's Notation
  // says.
  std::map<size_t, std::vector<std::byte>> arrays;
  std::optional<Note> warning;  // In a run's outputs: a warning (Step::Kind::Warn) that the run raised.
};

std::vector<IndexExpr> extents_of(const Kernel& kernel, size_t array);
IndexExpr element_count(const Kernel& kernel, size_t array);

// The linear offset of `element` in the array, simplified for the firings in `known`.
IndexExpr offset_of(const Kernel& kernel, size_t array, const isl::pw_multi_aff& element,
                    const isl::set& known);

// Throws UserError unless the values fix every parameter and lie in the kernel's context.
void check_parameters(const Kernel& kernel, const ParameterValues& values);

}  // namespace kpnc
