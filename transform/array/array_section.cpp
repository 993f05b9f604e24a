#include "transform/array/array_section.hpp"

#include <algorithm>

#include "transform/array/array_loops.hpp"

namespace kpnc::array_plan {
namespace {

// Turns functions of a stage's coordinates into those of an array's counters and positions.
class Coordinates {
 public:
  explicit Coordinates(const SpaceTime& mapping) {
    const size_t loops = mapping.loops.size();
    while (coordinates_.size() < loops) coordinates_.push_back(IndexExpr::counter(coordinates_.size()));
    for (size_t at = 0; at < mapping.axes.size(); ++at) {
      const Axis& axis = mapping.axes[at];
      if (!axis.loop) continue;
      tiles_[at] = IndexExpr::counter(*axis.loop);
      positions_[at] = IndexExpr::counter(loops + at);
      coordinates_[*axis.loop] = tiles_[at] * axis.size + positions_[at];
    }
  }

  IndexExpr of(const IndexExpr& expr) const {
    if (expr.kind == IndexExpr::Kind::Counter) return coordinates_[static_cast<size_t>(expr.value)];
    std::vector<IndexExpr> operands;
    for (const IndexExpr& operand : expr.operands) operands.push_back(of(operand));
    return operands.empty() ? expr : IndexExpr::make(expr.kind, std::move(operands));
  }

  Banks banks_of(const Crossing& crossing, IndexExpr Key::*side) const {
    std::vector<IndexExpr> keys;
    for (const Key& key : crossing.input->keys)
      keys.push_back(key.loop ? coordinates_[*key.loop] : of(key.*side));
    return {crossing.banking.address(*crossing.input, keys, tiles_, positions_),
            crossing.banking.shared_axes(), crossing.buffers};
  }

 private:
  std::vector<IndexExpr> coordinates_;
  std::array<IndexExpr, 2> tiles_, positions_;
};

// The stage's iterations, rounded up to whole tiles.
isl::set padded_box(const Stage& stage, const Grid& grid) {
  std::vector<int64_t> extents = stage.extents;
  for (size_t at = 0; at < grid.axes.size(); ++at) {
    if (grid.axes[at].loop) extents[*grid.axes[at].loop] = grid.axes[at].size * grid.tiles[at];
  }
  return box_of(extents);
}

}  // namespace

void write_array_section(machine_plan::Draft& draft, Machine& machine, const Crossings& crossings,
                         const StageGraph& graph, size_t number, const Placement& placement) {
  const Stage& stage = graph.stages[number];
  const Coordinates coordinates(placement.mapping);
  const isl::set box = padded_box(stage, placement.grid);
  ProcessorArray array{.counters = stage.counters,
                       .mapping = placement.mapping,
                       .code = stage.code,
                       .elements = placement.grid.elements,
                       .carries = carries_of(graph, number),
                       .multipliers = placement.grid.multipliers};
  for (const Member& member : stage.members) array.products += member.count * member.products;
  for (const StageTest& test : stage.tests)
    array.tests.push_back(coordinates.of(index_test(test.holds, test.known.intersect(box))));
  for (const IndexExpr& index : stage.indices) array.indices.push_back(coordinates.of(index));
  for (const auto& [operand, banking] : placement.feeds) {
    const Crossing& crossing = crossings.into(number, operand);
    array.feeds.push_back({operand, coordinates.banks_of(crossing, &Key::read)});
  }
  for (const Crossing* crossing : crossings.out_of(number)) {
    array.drains.push_back({crossing->input->value,
                            coordinates.of(index_test(crossing->input->mapping.range(), box)),
                            coordinates.banks_of(*crossing, &Key::written),
                            placement.grid.writers[array.drains.size()], crossing->banking.hop_cycles});
  }
  Section& section = machine.sections[number];
  section.frame = crossings.with_turns(number, array_loops(draft, machine, array, section.location));
  section.counts.firings = placement.mapping.steps();
  section.array = std::make_shared<const ProcessorArray>(std::move(array));
}

}  // namespace kpnc::array_plan
