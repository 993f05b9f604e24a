// Counts tokens by laying them out in a box, which takes the same time at any size and works for symbolic
// ones.
#pragma once

#include <vector>

#include "model/polyhedra/index_expr.hpp"

namespace kpnc {

// A number of tokens: an affine part, and products of parameters.
struct TokenCount {
  isl::pw_aff affine;
  IndexExpr products;

  TokenCount plus(int64_t more) const { return {affine.add_constant(more), products}; }
  TokenCount doubled() const { return {affine.scale(2), products == 0 ? products : 2 * products}; }
  // At least 1 throughout the context, even at sizes where there are no tokens.
  IndexExpr in(const isl::set& context) const;
};

// A cell for each token, in their lexicographic order. The box drops coordinates that earlier ones decide,
// closes the gaps of strides and straightens bands; the cells that a triangle leaves empty stay.
struct TokenBox {
  isl::pw_multi_aff cell;
  std::vector<isl::pw_aff> extents;
};

TokenBox box_around(const isl::set& tokens);
TokenCount cell_count(const TokenBox& box);

// `together` takes tokens to tokens that are not older. Bounds the cells from one to the other, both
// included.
TokenCount longest_span(const TokenBox& box, const isl::map& together);

}  // namespace kpnc
