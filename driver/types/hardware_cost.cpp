#include "driver/types/hardware_cost.hpp"

#include "analysis/resources/resources.hpp"
#include "driver/errors.hpp"
#include "driver/hardware/hardware.hpp"
#include "model/support/activity.hpp"

namespace kpnc {
namespace {

HardwareCost cost_of(const Options& options, const ParameterValues& sizes) {
  HardwareCost cost;
  const std::optional<UserError> refusal = refusal_of([&] {
    Compilation compilation(options);
    cost = {estimate(quiet_circuit_of(compilation, sizes), device_named(options.device))};
  });
  return refusal ? HardwareCost{std::nullopt, refusal->cause} : cost;
}

}  // namespace

HardwareCosts hardware_costs(const Options& options, const std::string& types, const ParameterValues& sizes) {
  const Activity activity("estimating the hardware");
  Options before = options;
  before.chooses_types = false;
  before.wants_hardware = true;
  // The C library's functions have no hardware.
  before.has_portable_math = true;
  before.types.clear();
  if (before.device.empty()) before.device = "ecp5";
  const TemporaryFolder folder;
  Options after = before;
  after.types = folder / "types.json";
  write_file(after.types, types);
  return {before.device, cost_of(before, sizes), cost_of(after, sizes)};
}

}  // namespace kpnc
