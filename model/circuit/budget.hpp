// --budget: how much of the chip a design may take, and what the search for the fastest design found.
#pragma once

#include <optional>
#include <vector>

#include "model/device/device.hpp"

namespace kpnc {

struct Budget {
  bool holds(const Resources& used) const {
    return used.dsp <= dsp.value_or(used.dsp) && used.ram <= ram.value_or(used.ram) &&
           used.luts <= luts.value_or(used.luts);
  }

  // A limit that is not set allows any number.
  std::optional<int64_t> dsp, ram, luts;
};

struct DesignPoint {
  // From the start of one frame to the start of the next, unless data decide that.
  std::optional<int64_t> cycles;
  Resources resources;
};

struct BudgetOutcome {
  DesignPoint chosen;
  // The fastest design for each number of DSP blocks, by rising number. Some lie outside the budget.
  std::vector<DesignPoint> alternatives;
};

}  // namespace kpnc
