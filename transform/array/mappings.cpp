#include "transform/array/mappings.hpp"

#include <algorithm>

#include "analysis/resources/resources.hpp"
#include "transform/array/schedule.hpp"
#include "transform/array_circuit/array_circuit.hpp"
#include "transform/array_circuit/delay_lines.hpp"

namespace kpnc::array_plan {
namespace {

// Rough costs, only for ranking the options. The chosen design is built, and estimated from its netlist.
constexpr int64_t kLutsOfARamBlock = 200;
constexpr int64_t kLutsOfABank = 6;
constexpr int64_t kFlipFlopsForALut = 8;
constexpr int64_t kLutsOfALoop = 20;

// The axis sizes worth trying: the smallest for each number of tiles, since a larger one only adds idle
// elements.
std::vector<int64_t> sizes_for(int64_t extent, int64_t most) {
  std::vector<int64_t> sizes;
  for (int64_t size = 2; size <= std::min(extent, most); ++size) {
    if ((extent + size - 1) / size < (extent + size - 2) / (size - 1)) sizes.push_back(size);
  }
  return sizes;
}

}  // namespace

Mappings::Mappings(const StageGraph& graph, size_t stage, const CircuitOptions& options, const Device& device)
    : graph_(graph),
      number_(stage),
      stage_(graph.stages[stage]),
      device_(device),
      element_(element_circuit(stage_.code, graph.kernel, options)),
      of_whole_element_(estimate(element_.module, device)),
      carries_(carries_of(graph, stage)),
      readers_(readers_of(graph, stage)) {
  for (const Carry& carry : carries_) latencies_.push_back(element_.latency_of(carry));
  for (const Reader& reader : readers_) fixed_loops_.push_back(fixed_loops(input_of(graph, reader)));
}

int Mappings::bits_of(const Input& input) const {
  const Datum& datum = graph_.stages[input.stage].code.results[input.value];
  return Format::of(datum.type, datum.values).bits();
}

Resources Mappings::of_delay(int bits, int64_t cycles) const {
  const bool is_in_ram = delays_in_ram(bits, cycles);
  Resources taken = delay_resources(bits, cycles, is_in_ram, device_);
  if (!is_in_ram) taken.luts = std::max(taken.luts, bits * (cycles - 1) / kFlipFlopsForALut);
  return taken;
}

Resources Mappings::of_elements(const Grid& grid) {
  Resources all;
  for (const Element& element : grid.elements) {
    const auto [kind, is_new] = kinds_.try_emplace(element.kind);
    if (is_new) kind->second = estimate(specialised(element_, element.kind), device_);
    all += kind->second;
  }
  return all;
}

Resources Mappings::of_banks(const Input& input, const Banking& banking, Buffering buffering) const {
  const int64_t depth = std::max<int64_t>(banking.depth(input) * frames_of(input, buffering), 2);
  return (ram_resources(bits_of(input), depth, device_) + Resources{.luts = kLutsOfABank}) *
         std::ssize(banking.banks);
}

Resources Mappings::of_drain(const Input& input, const Banking& banking, Buffering buffering) const {
  const int bits = bits_of(input), word = bits + Range{0, banking.depth(input)}.bits();
  Resources all =
      of_banks(input, banking, buffering) + Resources{.luts = (std::ssize(banking.banks) - 1) * bits / 2};
  for (size_t axis = 0; axis < banking.axes.size(); ++axis) {
    if (banking.spreads[axis] == Spread::Collected)
      all += (of_delay(word, banking.hop_cycles) + Resources{.luts = word}) *
             ((banking.axes[axis].size - 1) * std::ssize(banking.banks));
  }
  return all;
}

Banking Mappings::drain_for(size_t reader, const Grid& grid, const SpaceTime& mapping) const {
  const Input& input = input_of(graph_, readers_[reader]);
  std::vector<Banking> ways =
      drain_bankings(input, fixed_loops_[reader], grid.writers[reader], grid, mapping);
  return std::move(*std::ranges::min_element(ways, {}, [&](const Banking& way) {
    const Resources taken = of_drain(input, way, Buffering::Overlapped);
    // Collecting must take only a small part of the frame.
    constexpr int64_t kLeastHopsInAFrame = 16;
    const bool is_slow = way.hop_cycles > 1 &&
                         way.hop_cycles * kLeastHopsInAFrame * std::max(way.axes[0].size, way.axes[1].size) >
                             mapping.last_start();
    return std::pair(is_slow, taken.luts + kLutsOfARamBlock * taken.ram);
  }));
}

void Mappings::add_options(const Grid& grid, std::vector<Option>& options) {
  const Resources fixed = of_elements(grid) + Resources{.luts = kLutsOfALoop * std::ssize(stage_.extents)};
  std::array<Resources, 2> shared = {fixed, fixed};
  for (size_t operand = 0; operand < stage_.inputs.size(); ++operand) {
    if (stage_.inputs[operand].stage == number_) continue;
    const Banking banking = feed_banking(stage_.inputs[operand], operand, grid);
    for (size_t at = 0; at < shared.size(); ++at)
      shared[at] += of_banks(stage_.inputs[operand], banking, kBufferings[at]);
  }
  for (std::vector<TimeLoop>& order : loop_orders(stage_, grid, carries_)) {
    const std::optional<SpaceTime> mapping = schedule(grid, std::move(order), latencies_);
    if (!mapping) continue;
    Resources lines;
    for (const Route& route : grid.routes) {
      const int64_t cycles = cycles_of(*mapping, route.hop, route.position) - latencies_[route.carry] + 1;
      lines += of_delay(bits_of(stage_.inputs[carries_[route.carry].operand]), cycles) * route.count;
    }
    Option option{*mapping, 0, {shared[0] + lines, shared[1] + lines}};
    int64_t collecting = 0;
    for (size_t reader = 0; reader < readers_.size(); ++reader) {
      const Banking banking = drain_for(reader, grid, *mapping);
      for (size_t at = 0; at < shared.size(); ++at) {
        option.by_buffering[at] += of_drain(input_of(graph_, readers_[reader]), banking, kBufferings[at]);
        if (banking.spreads[at] == Spread::Collected)
          collecting = std::max(collecting, banking.hop_cycles * (grid.axes[at].size - 1));
      }
    }
    option.cycles = mapping->last_start() +
                    mapping->start_of({grid.axes[0].size - 1, grid.axes[1].size - 1}) + element_.depth +
                    collecting + kUsualTurnaround;
    options.push_back(std::move(option));
  }
}

std::vector<Option> Mappings::options(int64_t most_elements) {
  std::vector<Option> found;
  add_options(GridMaker(graph_, number_, {}).grid_of({1, 1}), found);
  ensure(!found.empty(), "one element can run the loops in their own order");
  const std::vector<int64_t>& extents = stage_.extents;
  for (size_t first = 0; first < extents.size(); ++first) {
    const std::vector<int64_t> heights = sizes_for(extents[first], most_elements);
    const GridMaker line(graph_, number_, {Axis{first}, Axis{}});
    for (const int64_t height : heights) add_options(line.grid_of({height, 1}), found);
    for (size_t second = first + 1; second < extents.size(); ++second) {
      const GridMaker plane(graph_, number_, {Axis{first}, Axis{second}});
      for (const int64_t height : heights) {
        for (const int64_t width : sizes_for(extents[second], most_elements / height))
          add_options(plane.grid_of({height, width}), found);
      }
    }
  }
  return found;
}

Placement Mappings::placement(const SpaceTime& mapping) const {
  Placement placed{
      mapping,
      GridMaker(graph_, number_, mapping.axes).grid_of({mapping.axes[0].size, mapping.axes[1].size})};
  for (size_t operand = 0; operand < stage_.inputs.size(); ++operand) {
    if (stage_.inputs[operand].stage != number_)
      placed.feeds.emplace(operand, feed_banking(stage_.inputs[operand], operand, placed.grid));
  }
  for (size_t reader = 0; reader < readers_.size(); ++reader)
    placed.drains.push_back(drain_for(reader, placed.grid, mapping));
  return placed;
}

}  // namespace kpnc::array_plan
