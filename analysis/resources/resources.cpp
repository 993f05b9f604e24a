#include "analysis/resources/resources.hpp"

#include <algorithm>
#include <utility>

#include "analysis/resources/flatten.hpp"
#include "analysis/resources/mapping/balance.hpp"
#include "analysis/resources/mapping/cells.hpp"
#include "analysis/resources/mapping/lut_mapper.hpp"
#include "analysis/resources/parts/memory_layout.hpp"

namespace kpnc {
namespace {

Resources resources_of(logic::FlatDesign design) {
  const Family family = design.back().family();
  Resources sum;
  std::vector<std::pair<logic::LutMapper, int64_t>> mappers;
  std::vector<int64_t> copies(design.size());
  copies.back() = 1;
  // From the top down, so that all uses of a graph are known when its turn comes.
  for (; !design.empty(); design.pop_back()) {
    const int64_t count = copies[design.size() - 1];
    if (count == 0) continue;
    const logic::Cells cells = cells_of(design.back());
    sum += cells.takes * count;
    for (const auto& [number, uses] : cells.shared_uses) copies[number] += uses * count;
    mappers.emplace_back(logic::LutMapper(balanced(design.back(), cells.wanted)), count);
  }
  // ABC trades area for depth only as far as the deepest path of the whole design requires.
  int levels = 0;
  for (const auto& [mapper, count] : mappers) levels = std::max(levels, mapper.least_levels());
  // ABC also restructures the logic, which saves about as much as one more level does here. On the ECP5, its
  // wide LUTs cancel that gain.
  if (family != Family::Ecp5) ++levels;
  for (auto& [mapper, count] : mappers) sum.luts += count * mapper.luts_within(levels);
  return sum;
}

}  // namespace

Resources estimate(const Module& module, const Device& device) {
  return resources_of(logic::flatten(module, {}, device));
}

Resources estimate(const Circuit& circuit, const Device& device) {
  logic::Submodules submodules;
  for (const ProcessPart& process : circuit.processes) {
    submodules.parts[process.module.name] = &process.module;
    for (const Module& element : process.elements) submodules.elements[element.name] = &element;
  }
  for (const ChannelPart& channel : circuit.channels) {
    if (channel.module) submodules.parts[channel.module->name] = &*channel.module;
  }
  return resources_of(logic::flatten(circuit.top, submodules, device));
}

Resources ram_resources(int width, int64_t depth, const Device& device) {
  const logic::MemoryLayout layout = logic::layout_of({width, depth}, device.family);
  if (layout.rows == 1) return layout.primitives;
  // A write enable for each row, and for each bit a multiplexer, of which a LUT takes so many ways more.
  const int64_t ways_in_a_lut = device.family == Family::Xilinx7 ? 3 : 1;
  return layout.primitives + Resources{layout.rows + width * ((layout.rows - 2) / ways_in_a_lut + 1)};
}

Resources delay_resources(int width, int64_t cycles, bool is_in_ram, const Device& device) {
  if (!is_in_ram) return {width * logic::shift_register_luts(cycles, device.family)};
  // The address counter needs no LUTs on the 7 series, only its carry chain. Two LUTs detect the wrap.
  const int64_t counter_luts = (device.family == Family::Xilinx7 ? 0 : bit_length(cycles - 2)) + 2;
  return ram_resources(width, cycles - 1, device) + Resources{counter_luts};
}

}  // namespace kpnc
