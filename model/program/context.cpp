#include "model/program/context.hpp"

#include <fmt/core.h>

#include "model/polyhedra/index_expr.hpp"

namespace kpnc {
namespace {

constexpr int64_t kTypicalSize = 200;

// The part of the context where every parameter is positive, or all of it if there is no such part.
isl::set usual_sizes(const Kernel& kernel) {
  isl::set positive = kernel.context;
  for (const std::string& name : kernel.parameters) {
    positive = positive.intersect(parameter_aff(name).gt_set(constant_aff(0)));
  }
  return positive.is_empty() ? kernel.context : positive;
}

}  // namespace

void exclude_fault(Kernel& kernel, const isl::set& faulty, const Location& location,
                   const std::function<Fault(const Sample&)>& describe) {
  const isl::set happening = faulty.intersect_params(kernel.context);
  if (happening.is_empty()) return;
  const isl::set usual = usual_sizes(kernel);
  const isl::set at_usual_sizes = happening.intersect_params(usual);
  const Sample example = first_sample(at_usual_sizes.is_empty() ? happening : at_usual_sizes);
  Fault fault = describe(example);
  if (!example.parameters.empty())
    fault.cause += fmt::format(" (with {})", parameters_text(example.parameters));
  if (usual.is_subset(happening.params()))
    throw ProvenFault("proven-fault", location, fault.cause, fault.way_out);

  const isl::set narrowed = kernel.context.subtract(happening.params()).coalesce();
  kernel.notes.push_back({location,
                          fmt::format("valid only if {}; otherwise {}",
                                      context_text(narrowed.gist(kernel.context)), fault.cause),
                          "valid-only-if"});
  kernel.context = narrowed;
}

ParameterValues typical_sizes(isl::set allowed) {
  for (const std::string& name : parameter_names(allowed)) {
    const isl::set large = allowed.intersect(parameter_aff(name).ge_set(constant_aff(kTypicalSize)));
    if (!large.is_empty()) allowed = large;
  }
  return first_sample(allowed).parameters;
}

ParameterValues typical_sizes(const Kernel& kernel) {
  ParameterValues sizes = typical_sizes(usual_sizes(kernel));
  for (const std::string& name : kernel.parameters) sizes.try_emplace(name, kTypicalSize);
  return sizes;
}

std::string context_text(const isl::set& context) {
  const IndexExpr condition = index_test(context, all_parameters());
  return condition.constant() == 1 ? "" : to_string(condition);
}

}  // namespace kpnc
