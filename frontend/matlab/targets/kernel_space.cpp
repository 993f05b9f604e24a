#include "frontend/matlab/targets/kernel_space.hpp"

#include <fmt/core.h>
#include <isl/aff.h>

#include "model/program/context.hpp"

namespace kpnc::matlab {
namespace {

int64_t value_at(const Index& index, const Sample& sample) {
  isl::set graph = flat_pairs(index.as_function(sample.point.size()).as_map());
  graph = fix_parameters(graph, sample.parameters);
  for (size_t at = 0; at < sample.point.size(); ++at) {
    graph =
        graph.intersect(coordinate(rank_of(graph), at).eq_set(constant_on(rank_of(graph), sample.point[at])));
  }
  return graph.is_empty() ? 0 : first_sample(graph).point.back();
}

}  // namespace

std::optional<Shape> KernelSpace::fixed_shape(const Shape& shape) {
  Shape extents;
  for (const Index& extent : shape) {
    std::optional<Index> fixed = extent.outside_loops();
    if (!fixed) fixed = extent.simplified().outside_loops();
    if (!fixed) return std::nullopt;
    extents.push_back(*fixed);
  }
  return extents;
}

std::vector<Dimension> KernelSpace::dimensions_of(const Shape& shape) {
  std::vector<Dimension> dimensions;
  if (count_of(shape).is(1)) return dimensions;
  for (const Index& extent : shape) {
    // The extent may be positive only at the sizes that reach this code, and the array exists at all sizes.
    const isl::pw_aff everywhere = own(isl_pw_aff_union_max(
        isl_pw_aff_project_domain_on_params(extent.as_function(0).release()), constant_aff(0).release()));
    dimensions.push_back(
        {constant_aff(1),
         own(isl_pw_aff_gist_params(everywhere.coalesce().release(), kernel().context.copy())).coalesce()});
  }
  return dimensions;
}

void KernelSpace::exclude_sizes(const isl::set& iterations, const Condition& condition,
                                const Complaint& complaint, const Location& location) {
  exclude_fault(kernel(), iterations.subtract(condition.as_set(depth())), location,
                [&](const Sample& sample) {
                  std::vector<std::string> texts;
                  for (const Index& index : complaint.shown)
                    texts.push_back(index.is_static() ? std::to_string(value_at(index, sample)) : "?");
                  std::string iteration;
                  for (size_t at = 0; at < depth(); ++at) {
                    const LoopHeader& loop = loops()[at];
                    if (!loop.command) continue;
                    iteration += fmt::format(", {}{} = {}", iteration.empty() ? "at " : "", loop.counter,
                                             loop.range.step < 0 ? -sample.point[at] : sample.point[at]);
                  }
                  return Fault{filled_in(complaint.cause, texts) + iteration, complaint.way_out};
                });
}

bool KernelSpace::meets_other_iteration(const Subscripts& read, const std::optional<isl::set>& only_where,
                                        const Subscripts& written, size_t loops) const {
  std::vector<isl::pw_aff> reads, writes;
  for (size_t at = 0; at < std::min(read.size(), written.size()); ++at) {
    if (!read[at].is_static() || !written[at].is_static()) continue;
    reads.push_back(read[at].as_function(depth()));
    writes.push_back(written[at].as_function(depth()));
  }
  const isl::set all = known();
  const isl::set reading = only_where ? all.intersect(extend(*only_where, depth())) : all;
  isl::map meeting = tuple_of(reading, reads).as_map().apply_range(tuple_of(all, writes).as_map().reverse());
  for (int outer = 0; outer < static_cast<int>(depth() - loops); ++outer)
    meeting = own(isl_map_equate(meeting.release(), isl_dim_in, outer, isl_dim_out, outer));
  return !meeting.is_subset(all.identity());
}

}  // namespace kpnc::matlab
