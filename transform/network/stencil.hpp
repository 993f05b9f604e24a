// Recognises reads that form a window sliding over one value's tokens.
#pragma once

#include <optional>
#include <vector>

#include "analysis/math/affine.hpp"
#include "model/network/prdg.hpp"

namespace kpnc {

struct StencilRead {
  size_t edge;
  isl::map mapping;  // The edge's, or a part of it.
  Distance lag;  // How far its token is behind the window's front, in the producer's coordinates. No entry is
                 // negative.
};

struct Stencil {
  isl::multi_aff front;  // Reading firing -> the corner of the window that is written last
  std::vector<StencilRead> reads;
};

// Among edges from one value to one other node. Short inner loops over the window count as unrolled.
// Nothing unless some token is read at two places of the window.
std::optional<Stencil> find_stencil(const Prdg& graph, const std::vector<size_t>& edges);

}  // namespace kpnc
