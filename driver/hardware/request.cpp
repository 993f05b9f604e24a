#include "driver/hardware/request.hpp"

#include <algorithm>

#include "model/device/device.hpp"
#include "transform/circuit/settings.hpp"

namespace kpnc {
namespace {

Timing timing_of(const Options& options) {
  const double period = 1000 / options.clock_mhz() * device_speed(options);
  const double budget = std::max(period - kRegisterOverhead, kLutDelay);
  if (options.device.empty()) return {budget, Products::Whole};
  const Device& device = device_named(options.device);
  return {budget, device.block_bits ? Products::InBlocks : Products::InLogic,
          device.block_bits.value_or(kBlockBits), kRamOutputDelay * device.ram_slowness,
          kHardMultiplierDelay * device.block_slowness};
}

}  // namespace

double device_speed(const Options& options) {
  return options.device.empty() ? 1 : device_named(options.device).speed;
}

CircuitOptions circuit_options(const Options& options, const ParameterValues& sizes) {
  CircuitOptions circuit{sizes, timing_of(options), options.latencies};
  for (const auto& [channel, size] : options.network.sizes) circuit.fixed_channels.insert(channel);
  return circuit;
}

ParameterValues DesignRequest::largest_sizes() const {
  ParameterValues largest = sizes;
  largest.insert(wishes.maxima.begin(), wishes.maxima.end());
  return largest;
}

isl::set DesignRequest::valid_sizes(const Kernel& kernel) const {
  isl::set valid = kernel.context;
  for (const auto& [name, most] : wishes.maxima) {
    const isl::pw_aff size = parameter_aff(name);
    valid = valid.intersect(size.ge_set(constant_aff(1))).intersect(size.le_set(constant_aff(most)));
  }
  // Every stream must have an element, or its port could not tell when a frame has ended.
  for (size_t array = 0; !wishes.maxima.empty() && array < kernel.arrays.size(); ++array) {
    if (kernel.arrays[array].is_input || kernel.arrays[array].is_output)
      valid = valid.intersect(elements_of(kernel.arrays[array]).params());
  }
  return valid.coalesce();
}

CircuitOptions DesignRequest::options_for(const Kernel& kernel) const {
  CircuitOptions circuit = circuit_options(options, sizes);
  if (!wishes.maxima.empty()) circuit.run_time_sizes = fix_parameters(valid_sizes(kernel), sizes);
  circuit.registers = register_map(kernel, wishes, sizes, circuit.run_time_sizes);
  circuit.is_video = wishes.is_video;
  return circuit;
}

}  // namespace kpnc
