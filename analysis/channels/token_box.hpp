// Counts tokens by laying them out in a box, which takes the same time at any size and works for symbolic
// ones.
#pragma once

#include <vector>

#include "model/polyhedra/index_expr.hpp"

namespace kpnc {

// A number of tokens: an affine function of the sizes, plus products of sizes.
struct TokenCount {
  isl::pw_aff affine;
  IndexExpr products;

  TokenCount plus(int64_t more) const { return {affine.add_constant(more), products}; }
  TokenCount doubled() const { return {affine.scale(2), products == 0 ? products : 2 * products}; }
  // As an expression that is at least 1 throughout the context, even at sizes where there are no tokens.
  IndexExpr in(const isl::set& context) const;
};

// A box with a cell for each token, in their lexicographic order. To keep it small, coordinates that earlier
// ones decide are dropped, strides are divided out, and a band such as i <= j <= i + 2 is counted from its
// edge. The cells that a triangle leaves empty remain.
struct TokenBox {
  isl::pw_multi_aff cell;
  std::vector<isl::pw_aff> extents;
};

TokenBox box_around(const isl::set& tokens);
TokenCount cell_count(const TokenBox& box);

// `together` maps each token to the same or newer tokens that are live along with it. Returns a bound on the
// cells from one to the other, both included.
TokenCount longest_span(const TokenBox& box, const isl::map& together);

}  // namespace kpnc
