#include "transform/circuit/datapath/stand_in.hpp"

#include "analysis/timing/process_timing.hpp"

namespace kpnc {
namespace {

std::optional<int64_t> chosen_cycles(const Kernel& kernel, const Expr& node, const Latencies& latencies) {
  if (node.op != Op::Call) return named_latency(latencies, node.op);
  const auto found = latencies.find(kernel.functions[node.slot].name);
  return found == latencies.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Format> widest_formats(const Kernel& kernel, const Expr& node) {
  if (node.op != Op::Call) return {Format::of(node.type)};
  const Function& function = kernel.functions[node.slot];
  std::vector<Format> formats;
  for (const size_t result : function.results) {
    const Type& type = function.variables[result].type;
    formats.push_back(type.kind == Kind::Opaque ? Format{kCondition} : Format::of(type));
  }
  return formats;
}

std::vector<Number> delayed(Numbers& numbers, std::span<const Number> operands, int64_t cycles,
                            const std::vector<Format>& formats) {
  std::vector<Net> inputs;
  for (const Number& operand : operands) inputs.push_back(operand.net);
  const Operator unit{.module = "stand_in", .latency = static_cast<int>(cycles)};
  std::vector<Number> results;
  for (const Format& format : formats) {
    const Net bits = numbers.builder.operate(unit, inputs, format.bits(), static_cast<int>(results.size()));
    results.push_back(numbers.unpack(bits, format));
  }
  return results;
}

}  // namespace

std::vector<Number> built_or_stood_in(Numbers& numbers, const Kernel& kernel, const Expr& node,
                                      std::span<const Number> operands,
                                      const std::function<std::vector<Number>()>& build) {
  const std::optional<int64_t> cycles = chosen_cycles(kernel, node, numbers.options.latencies);
  Unbuilt& unbuilt = *numbers.options.unbuilt;
  // A loop is refused only after a long unrolling, so range analysis must not try it again in every round.
  if (unbuilt.contains(&node)) return delayed(numbers, operands, 0, widest_formats(kernel, node));
  try {
    numbers.called.clear();
    std::vector<Number> results = build();
    if (!cycles || numbers.called.contains(node.op)) return results;
    std::vector<Format> formats;
    for (const Number& result : results) formats.push_back(numbers.format_of(result));
    return delayed(numbers, operands, *cycles, formats);
  } catch (const UserError& error) {
    if (!cycles) unbuilt[&node] = {error.location, error.cause};
    return delayed(numbers, operands, cycles.value_or(0), widest_formats(kernel, node));
  }
}

}  // namespace kpnc
