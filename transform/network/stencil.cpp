#include "transform/network/stencil.hpp"

#include <algorithm>

#include "analysis/channels/classify.hpp"
#include "transform/network/split.hpp"

namespace kpnc {
namespace {

constexpr int64_t kWidestUnrolledLoop = 7;
constexpr size_t kMostUnrolledReads = 49;

struct Candidate {
  size_t edge;
  isl::map mapping;
  size_t outer_loops;  // Those that were not unrolled.
  size_t dimension;
};

// The edge as pieces in order, unrolling as few innermost loops as that takes. None if it cannot be done.
std::vector<Candidate> unroll(const isl::map& mapping, size_t edge) {
  std::vector<isl::map> pieces = {mapping};
  size_t outer_loops = mapping.domain_tuple_dim();
  while (!std::all_of(pieces.begin(), pieces.end(), is_in_order)) {
    const auto values =
        outer_loops > 1 ? by_value(mapping.domain(), --outer_loops, kWidestUnrolledLoop) : std::nullopt;
    if (!values || pieces.size() * values->size() > kMostUnrolledReads) return {};
    std::vector<isl::map> finer;
    for (const isl::map& piece : pieces) {
      for (const isl::set& value : *values) {
        if (const isl::map part = piece.intersect_domain(value); !part.is_empty()) finer.push_back(part);
      }
    }
    pieces = finer;
  }
  std::vector<Candidate> candidates;
  for (const isl::map& piece : pieces) {
    for (const isl::map& part : split_into_pieces(piece))
      candidates.push_back({edge, part, outer_loops, dimension_of(part.range())});
  }
  return candidates;
}

// The candidate's function of its outer loops alone, which the other reads are compared with.
isl::multi_aff anchor_of(const Candidate& candidate) {
  const size_t rank = candidate.mapping.domain_tuple_dim();
  std::vector<size_t> outer;
  while (outer.size() < candidate.outer_loops) outer.push_back(outer.size());
  const isl::multi_aff to_outer = pick(rank, outer);
  return affine_pieces(candidate.mapping.apply_domain(to_outer.as_map()))[0].function.pullback(to_outer);
}

bool share_tokens(const std::vector<StencilRead>& reads) {
  for (const StencilRead& a : reads) {
    for (const StencilRead& b : reads) {
      if (a.lag < b.lag && !a.mapping.range().is_disjoint(b.mapping.range())) return true;
    }
  }
  return false;
}

}  // namespace

std::optional<Stencil> find_stencil(const Prdg& graph, const std::vector<size_t>& edges) {
  if (edges.size() == 1 && graph.edges[edges[0]].mapping.is_injective()) return std::nullopt;
  std::vector<Candidate> candidates;
  for (const size_t edge : edges) {
    if (is_intricate(graph.edges[edge].mapping)) continue;
    const std::vector<Candidate> pieces = unroll(graph.edges[edge].mapping, edge);
    candidates.insert(candidates.end(), pieces.begin(), pieces.end());
  }
  if (candidates.size() < 2) return std::nullopt;
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& a, const Candidate& b) { return a.dimension > b.dimension; });
  const isl::multi_aff anchor = anchor_of(candidates[0]);

  // The reads of full dimension span the window. Those along a border join if they fall inside it.
  Distance low(anchor.size()), high(anchor.size());
  std::vector<StencilRead> reads;
  for (const Candidate& candidate : candidates) {
    const std::optional<Distance> offset = uniform_distance(candidate.mapping.apply_domain(anchor.as_map()));
    if (!offset) continue;
    bool is_inside = true;
    for (size_t at = 0; at < offset->size(); ++at) {
      if (candidate.dimension == candidates[0].dimension) {
        low[at] = std::min(low[at], (*offset)[at]);
        high[at] = std::max(high[at], (*offset)[at]);
      }
      is_inside = is_inside && low[at] <= (*offset)[at] && (*offset)[at] <= high[at];
    }
    if (is_inside) reads.push_back({candidate.edge, candidate.mapping, *offset});
  }
  for (StencilRead& read : reads) {
    for (size_t at = 0; at < high.size(); ++at) read.lag[at] = high[at] - read.lag[at];
  }
  if (!share_tokens(reads)) return std::nullopt;
  return Stencil{translation(high).pullback(anchor), reads};
}

}  // namespace kpnc
