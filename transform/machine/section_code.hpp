// Generates the body of a section: its phases, and the code that moves their arrays through links and
// buffers.
#pragma once

#include "transform/machine/links.hpp"
#include "transform/machine/section_plan.hpp"

namespace kpnc::machine_plan {

// Where a crossing's old contents come from, and where its new contents go.
struct CrossingJoints {
  std::optional<Joint> from;
  std::vector<Joint> to;
};

// The section's end of a crossing's connection: the outgoing one if `gives` is set.
End end_of(const Draft& draft, const SectionPlan& plan, size_t section, const Crossing& crossing, bool gives);

// `joints` has an entry for each crossing.
Regions frame_of(Draft& draft, Wiring& wiring, SectionPlan plan, const std::vector<CrossingJoints>& joints);

}  // namespace kpnc::machine_plan
