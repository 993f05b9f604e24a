// Lays a stage out on a grid: which processing elements exist, and which values each of them takes and gives.
#pragma once

#include "transform/array/footprint.hpp"
#include "transform/array/stages.hpp"

namespace kpnc::array_plan {

// An input of a later stage that reads this one.
struct Reader {
  size_t stage, operand;
};

// The processing elements that get one carried operand over the same differences of the time counters, and so
// over equal delay lines.
struct Route {
  size_t carry;
  Hop hop;
  Position position;  // One of those elements.
  int64_t count;
};

struct Grid {
  std::array<Axis, 2> axes;
  Position tiles;
  std::vector<Element> elements;
  std::vector<Route> routes;
  std::vector<std::vector<Position>> writers;  // By reader.
  int64_t multipliers = 0;
};

// Makes grids of any size for one choice of the loops that are axes.
class GridMaker {
 public:
  GridMaker(const StageGraph& graph, size_t stage, const std::array<Axis, 2>& axes);

  Grid grid_of(const Position& sizes) const;

 private:
  void add_routes(Grid& grid) const;

  const StageGraph& graph_;
  const Stage& stage_;
  std::array<Axis, 2> axes_;
  std::vector<Carry> carries_;
  std::vector<Reader> readers_;
  std::vector<Footprint> members_, operands_, written_, holding_, failing_;
};

std::vector<Carry> carries_of(const StageGraph& graph, size_t stage);
std::vector<Reader> readers_of(const StageGraph& graph, size_t stage);
inline const Input& input_of(const StageGraph& graph, const Reader& reader) {
  return graph.stages[reader.stage].inputs[reader.operand];
}

}  // namespace kpnc::array_plan
