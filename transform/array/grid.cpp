#include "transform/array/grid.hpp"

#include <algorithm>

#include "analysis/dependences/distance.hpp"

namespace kpnc::array_plan {
namespace {

using Marks = std::vector<std::vector<bool>>;

Marks marks_of(const std::vector<Footprint>& footprints, const Grid& grid) {
  Marks marks;
  for (const Footprint& footprint : footprints) marks.push_back(footprint.on(grid.axes, grid.tiles));
  return marks;
}

}  // namespace

std::vector<Carry> carries_of(const StageGraph& graph, size_t stage) {
  std::vector<Carry> carries;
  const std::vector<Input>& inputs = graph.stages[stage].inputs;
  for (size_t operand = 0; operand < inputs.size(); ++operand) {
    if (inputs[operand].stage == stage)
      carries.push_back(
          {operand, inputs[operand].value, *uniform_distance(inputs[operand].mapping.reverse())});
  }
  return carries;
}

std::vector<Reader> readers_of(const StageGraph& graph, size_t stage) {
  std::vector<Reader> readers;
  for (size_t later = stage + 1; later < graph.stages.size(); ++later) {
    for (size_t operand = 0; operand < graph.stages[later].inputs.size(); ++operand) {
      if (graph.stages[later].inputs[operand].stage == stage) readers.push_back({later, operand});
    }
  }
  return readers;
}

GridMaker::GridMaker(const StageGraph& graph, size_t stage, const std::array<Axis, 2>& axes)
    : graph_(graph),
      stage_(graph.stages[stage]),
      axes_(axes),
      carries_(carries_of(graph, stage)),
      readers_(readers_of(graph, stage)) {
  for (const Member& member : stage_.members) members_.emplace_back(member.firings, axes);
  for (const Input& input : stage_.inputs) operands_.emplace_back(input.mapping.domain(), axes);
  for (const Reader& reader : readers_) written_.emplace_back(input_of(graph, reader).mapping.range(), axes);
  for (const StageTest& test : stage_.tests) {
    holding_.emplace_back(test.holds, axes);
    failing_.emplace_back(test.known.subtract(test.holds), axes);
  }
}

Grid GridMaker::grid_of(const Position& sizes) const {
  Grid grid{axes_};
  for (size_t at = 0; at < sizes.size(); ++at) {
    grid.axes[at].size = sizes[at];
    grid.tiles[at] = axes_[at].loop ? (stage_.extents[*axes_[at].loop] + sizes[at] - 1) / sizes[at] : 1;
  }
  const Marks members = marks_of(members_, grid), operands = marks_of(operands_, grid),
              written = marks_of(written_, grid), holding = marks_of(holding_, grid),
              failing = marks_of(failing_, grid);
  grid.writers.resize(readers_.size());
  for (int64_t number = 0; number < sizes[0] * sizes[1]; ++number) {
    const auto is_marked = [&](const std::vector<bool>& marks) { return marks[static_cast<size_t>(number)]; };
    if (std::ranges::none_of(members, is_marked)) continue;
    Element& element = grid.elements.emplace_back(Element{{number / sizes[1], number % sizes[1]}});
    for (size_t at = 0; at < members.size(); ++at)
      grid.multipliers += is_marked(members[at]) ? stage_.members[at].products : 0;
    for (const std::vector<bool>& marks : operands) element.takes.push_back(is_marked(marks));
    for (size_t at = 0; at < holding.size(); ++at) {
      const bool may_hold = is_marked(holding[at]);
      element.kind.tests.push_back(may_hold && is_marked(failing[at]) ? std::nullopt
                                                                      : std::optional(may_hold));
    }
    element.kind.gives.resize(stage_.code.values.size());
    for (size_t at = 0; at < readers_.size(); ++at) {
      if (!is_marked(written[at])) continue;
      grid.writers[at].push_back(element.position);
      element.kind.gives[input_of(graph_, readers_[at]).value] = true;
    }
  }
  add_routes(grid);
  return grid;
}

void GridMaker::add_routes(Grid& grid) const {
  const SpaceTime space{grid.axes};
  for (size_t number = 0; number < carries_.size(); ++number) {
    const Carry& carry = carries_[number];
    for (Element& element : grid.elements) {
      if (!element.takes[carry.operand]) continue;
      Hop hop = hop_back(space, carry.distance, element.position);
      const auto source = std::ranges::lower_bound(grid.elements, hop.from, {}, &Element::position);
      // A footprint can mark too many elements, so the source may not exist.
      bool is_real = source != grid.elements.end() && source->position == hop.from;
      for (size_t at = 0; at < grid.axes.size(); ++at)
        is_real &= !grid.axes[at].loop || std::abs(hop.counters[*grid.axes[at].loop]) < grid.tiles[at];
      element.takes[carry.operand] = is_real;
      if (!is_real) continue;
      source->kind.gives[carry.value] = true;
      const auto same = std::ranges::find_if(grid.routes, [&](const Route& route) {
        return route.carry == number && route.hop.counters == hop.counters;
      });
      if (same != grid.routes.end()) {
        ++same->count;
      } else {
        grid.routes.push_back({number, std::move(hop), element.position, 1});
      }
    }
  }
}

}  // namespace kpnc::array_plan
