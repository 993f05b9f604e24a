// The last pass of plan_machine: cuts the tree into sections, and links them to each other and to the ports.
#pragma once

#include "transform/machine/layout.hpp"
#include "transform/stream_wishes.hpp"

namespace kpnc::machine_plan {

Machine assemble(Draft draft, const Orders& orders, const StreamWishes& wishes);

}  // namespace kpnc::machine_plan
