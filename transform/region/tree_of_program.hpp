// A Program as a tree of regions that computes the same bits in the same order.
#pragma once

#include "model/polyhedra/control.hpp"
#include "model/region/region_tree.hpp"

namespace kpnc {

// Caches the results of isl, so that building trees for many variants of one program is cheap.
class TreeOfProgram {
 public:
  explicit TreeOfProgram(const Program& program);

  // `program` is the constructor's, or differs from it only in types, graphs and functions. Array k of the
  // kernel becomes memory k.
  RegionTree build(const Program& program) const;

 private:
  class Builder;

  struct Element {
    IndexExpr is_touched;
    std::vector<IndexExpr> subscripts;  // Counted from 0.
  };

  struct Leaves {
    std::vector<IndexExpr> indices, tests;
    std::vector<Element> reads, writes;
  };

  std::vector<std::vector<IndexExpr>> extents_;  // By array.
  std::vector<Leaves> leaves_;                   // By statement.
  Control control_;
};

}  // namespace kpnc
