#include "transform/ranks/boxes.hpp"

#include "transform/tile/schedule/bounds.hpp"

namespace kpnc::ranks {
namespace {

IndexExpr widened(IndexExpr expr, const IndexExpr& by) {
  if (expr.name == kLow) return expr - by;
  if (expr.name == kHigh) return expr + by;
  for (IndexExpr& operand : expr.operands) operand = widened(operand, by);
  return expr;
}

}  // namespace

Box box_around(const Footprints& footprints) {
  Box box;
  const size_t rank = rank_of(footprints.at(0));
  for (size_t at = 0; at < rank; ++at) {
    Footprints subscripts;
    for (const isl::set& elements : footprints)
      subscripts.push_back(elements.apply(coordinate(rank, at).as_map()));
    box.sides.push_back(tile::span_around(subscripts));
  }
  return box;
}

Box guarded_box_around(const Footprints& footprints, const isl::set& context) {
  Box box = box_around(footprints);
  isl::set occupied = footprints[0].params();
  for (const isl::set& elements : footprints) occupied = occupied.unite(elements.params());
  box.when = index_test(simple_hull(occupied), simple_hull(context));
  return box;
}

Box for_wider_block(Box box, const IndexExpr& lines) {
  box.when = widened(box.when, lines);
  for (Span& side : box.sides) side = {widened(side.first, lines), widened(side.last, lines)};
  return box;
}

}  // namespace kpnc::ranks
