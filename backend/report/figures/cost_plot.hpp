// The time of each design against its code size.
#pragma once

#include <string>
#include <string_view>

#include "model/network/deadline_plan.hpp"

namespace kpnc {

// "retiming alone" and so on.
std::string_view label_of(Technique technique);

// An <svg> element. The plan has a deadline and a nest.
std::string draw_costs(const DeadlinePlan& plan);

}  // namespace kpnc
