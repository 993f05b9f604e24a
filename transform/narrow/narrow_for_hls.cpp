#include "transform/narrow/narrow_for_hls.hpp"

#include <algorithm>
#include <cmath>

#include "transform/circuit/process/firing_order.hpp"
#include "transform/circuit/value_ranges.hpp"
#include "transform/narrow/narrow_arithmetic.hpp"

namespace kpnc {
namespace {

// C widens anything narrower, and synthesis trims the bits that the operands cannot fill.
constexpr int kLeastBits = 32;
constexpr int kFinestStoredScale = 60;
// This many firings between a write and its read hide the latency of any RAM, so a larger distance is not
// worth proving.
constexpr int kEnoughDistance = 8;

std::optional<StoredWidth> width_of(const Format& format, const Type& type) {
  if (format.is_ieee || format.bits() >= type.bits() || format.scale < 0 || format.scale > kFinestStoredScale)
    return std::nullopt;
  return StoredWidth{format.range.bits(), format.range.is_signed(), format.scale, format.has_negative_zero};
}

ValueRange values_of(const Format& format, const Type& type) {
  if (format.is_ieee || format.scale < 0) return ValueRange::of(type);
  const auto scaled = [&](WideInt bound) {
    return std::ldexp(static_cast<ValueRange::Bound>(bound), -format.scale);
  };
  return {scaled(format.range.low), scaled(format.range.high), format.scale, false, format.has_negative_zero};
}

std::vector<Format> formats_if_any(const Network& network, const CircuitOptions& options) {
  const auto is_opaque = [](const Channel& channel) { return channel.token.kind == Kind::Opaque; };
  if (std::ranges::any_of(network.channels, is_opaque) ||
      std::ranges::any_of(network.kernel.functions, &Function::is_linked))
    return {};
  try {
    return channel_formats(network, options);
  } catch (const UserError&) {
    return {};
  }
}

void narrow_process(Network& network, size_t number, const std::vector<Format>& formats,
                    const ParameterValues& sizes) {
  Process& process = network.processes[number];
  if (process.stream || !process.calls.empty()) return;
  std::vector<ValueRange> operands(process.operands.size());  // An operand without a channel is zero.
  for (size_t at = 0; at < formats.size(); ++at) {
    const Channel& channel = network.channels[at];
    if (channel.consumer == number && !channel.is_order_only)
      operands[channel.operand] = hull(operands[channel.operand], values_of(formats[at], channel.token));
  }
  GraphRanges ranges([&](const Expr& leaf) {
    if (leaf.op == Op::Operand) return operands[leaf.slot];
    if (leaf.op == Op::Index) return values_of({range_of_index(process, leaf.slot, sizes)}, leaf.type);
    return ValueRange::of(leaf.type);
  });
  process.values = narrowed(process.values, ranges, kLeastBits);
}

std::vector<int> counter_bits(const Network& network, size_t process, const ParameterValues& sizes) {
  const isl::set firings = fix_parameters(network.processes[process].domain, sizes);
  std::vector<int> bits;
  for (const Loop& loop : control_of(network, process).nest.loops) {
    const isl::val least = least_of(firings, bits.size()), greatest = greatest_of(firings, bits.size());
    const bool is_bounded = least.is_int() && greatest.is_int();
    const Range range = is_bounded ? Range{std::min<WideInt>(WideInt{to_int(least)} - loop.step, -1),
                                           WideInt{to_int(greatest)} + loop.step}
                                   : Range::of_signed_bits(64);
    bits.push_back(std::min(range.bits(), 64));
  }
  return bits;
}

void narrow_regions(const Machine& machine, Regions& regions) {
  for (Region& region : regions) {
    GraphRanges ranges([&](const Expr& leaf) {
      if (leaf.op == Op::Variable) return machine.ranges[leaf.slot];
      return leaf.op == Op::Load ? hull(machine.ranges[leaf.slot], {}) : ValueRange::of(leaf.type);
    });
    set_roots(region, narrowed(roots_of(region), ranges, kLeastBits));
    narrow_regions(machine, region.body);
    narrow_regions(machine, region.otherwise);
  }
}

}  // namespace

HlsStorage narrow_for_hls(Network& network, const CircuitOptions& options) {
  const std::vector<Format> formats = formats_if_any(network, options);
  HlsStorage storage;
  for (size_t at = 0; at < network.channels.size(); ++at) {
    const Channel& channel = network.channels[at];
    ChannelStorage& stored = storage.channels.emplace_back();
    if (!formats.empty() && !channel.is_order_only) stored.width = width_of(formats[at], channel.token);
    stored.size = options.most(channel.size);
    if (channel.window) stored.positions = options.most(position_count(network, channel));
    if (channel.is_self() && stored.size > 1) {
      stored.distance = least_distance(
          fix_parameters(channel.mapping, options.sizes),
          fix_parameters(network.processes[channel.consumer].domain, options.sizes), kEnoughDistance);
    }
  }
  for (size_t at = 0; at < network.processes.size(); ++at) {
    storage.counter_bits.push_back(counter_bits(network, at, options.sizes));
    if (!formats.empty()) narrow_process(network, at, formats, options.sizes);
  }
  return storage;
}

HlsStorage narrow_for_hls(Machine& machine, const std::vector<ChannelPart>& channels) {
  HlsStorage storage;
  for (const Link& link : machine.links) {
    const auto built = std::ranges::find(channels, link.name, &ChannelPart::name);
    storage.channels.push_back({width_of(Format::of(link.type, link.values), link.type),
                                built == channels.end() ? 0 : built->capacity});
  }
  for (size_t at = 0; at < machine.ranges.size(); ++at) {
    const Type& type = machine.tree.memories[at].type;
    storage.memories.push_back(width_of(Format::of(type, machine.ranges[at]), type));
  }
  for (Section& section : machine.sections) narrow_regions(machine, section.frame);
  return storage;
}

}  // namespace kpnc
