// Writes the frame of a section: its phases, with the code that takes and gives their arrays.
#pragma once

#include "transform/machine/links.hpp"
#include "transform/machine/section_plan.hpp"

namespace kpnc::machine_plan {

struct CrossingJoints {
  std::optional<Joint> from;
  std::vector<Joint> to;
};

// The end that the section offers for a crossing.
End end_of(const Draft& draft, const SectionPlan& plan, size_t section, const Crossing& crossing, bool gives);

// `joints` has an entry for each crossing.
Regions frame_of(Draft& draft, Wiring& wiring, SectionPlan plan, const std::vector<CrossingJoints>& joints);

}  // namespace kpnc::machine_plan
