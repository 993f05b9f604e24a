#include "transform/ranks/phase_firings.hpp"

#include <algorithm>

#include "transform/ranks/boxes.hpp"
#include "transform/tile/schedule/bounds.hpp"

namespace kpnc::ranks {

isl::set PhaseFirings::in_iteration(size_t member) const {
  isl::set firings = survey.statement(member).domain;
  for (size_t loop = 0; loop < outer.size(); ++loop)
    firings = firings.intersect(value(member, outer[loop]).eq_set(coordinate(depth(member), loop)));
  return firings;
}

isl::set PhaseFirings::in_block(size_t member) const {
  const isl::val margin = to_val(phase.outside.margins.at(member));
  return in_iteration(member)
      .intersect(line(member).ge_set(value(member, kLow).add_constant(margin.neg())))
      .intersect(line(member).le_set(value(member, kHigh).add_constant(margin)));
}

isl::aff PhaseFirings::time_of(size_t member) const {
  return phase.strip_loop ? strip_function(*layout.lines[member], *phase.strip_loop, phase.skew)
                          : coordinate(depth(member), phase.level);
}

isl::set PhaseFirings::in_step(size_t member) const {
  if (phase.kind != Stage::Kind::Stencil && !phase.strip_loop) return in_iteration(member);
  return in_iteration(member)
      .intersect(value(member, kStepLow).le_set(time_of(member)))
      .intersect(value(member, kStepHigh).ge_set(time_of(member)));
}

Span PhaseFirings::all_steps() const {
  Footprints times;
  for (const size_t member : phase.members)
    times.push_back(in_iteration(member).intersect_params(context()).apply(time_of(member).as_map()));
  return tile::span_around(times);
}

isl::set PhaseFirings::footprint(const Access& access, const isl::set& firings) const {
  return firings.intersect_params(simple_hull(context())).apply(access.element.as_map());
}

bool PhaseFirings::is_member(size_t statement) const {
  return std::ranges::binary_search(phase.members, statement);
}

bool PhaseFirings::stays_in_iteration(const ArrayFlow::Edge& edge) const {
  return is_member(edge.write.statement) && edge.pairs.is_subset(in_same_iteration(edge.pairs, phase.level));
}

bool PhaseFirings::sees_earlier_stage(const Site& read, size_t array) const {
  const ArrayFlow& flow = survey.flows[array];
  return std::ranges::count(flow.initial_reads, read) > 0 ||
         std::ranges::any_of(flow.edges, [&](const ArrayFlow::Edge& edge) {
           return edge.read == read && !stays_in_iteration(edge);
         });
}

bool PhaseFirings::sees_earlier_step(const Site& read, size_t array) const {
  return phase.kind == Stage::Kind::Stencil &&
         std::ranges::any_of(survey.flows[array].edges, [&](const ArrayFlow::Edge& edge) {
           return edge.read == read && is_member(edge.write.statement) &&
                  !in_same_iteration(edge.pairs, phase.level)
                       .is_subset(in_same_iteration(edge.pairs, phase.level + 1));
         });
}

}  // namespace kpnc::ranks
