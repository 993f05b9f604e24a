#include "transform/network/densify.hpp"

#include "analysis/math/affine.hpp"
#include "analysis/math/graph.hpp"
#include "transform/network/graph_edit.hpp"
#include "transform/network/tidy.hpp"

namespace kpnc {

void densify_intricate_edges(Prdg& graph) {
  const Components components = strong_components(graph.nodes.size(), arcs_of(graph.edges));
  for (Edge& edge : graph.edges) {
    const bool is_on_cycle = components.of_vertex[edge.producer] == components.of_vertex[edge.consumer];
    if (is_on_cycle || edge.is_order_only || !is_intricate(edge.mapping)) continue;
    const std::vector<AffinePiece> pieces = affine_pieces(edge.mapping);
    if (pieces.size() != 1) continue;
    Node& reader = graph.nodes[edge.consumer];
    const isl::map dense = pieces[0]
                               .function.as_map()
                               .intersect_domain(lattice_hull(pieces[0].domain).intersect(reader.domain))
                               .intersect_range(graph.nodes[edge.producer].domain)
                               .coalesce();
    if (is_intricate(dense)) continue;
    const Type type = reader.operands[edge.operand];
    override_operand(reader, edge.operand, pieces[0].domain,
                     make_leaf(Op::Operand, type, reader.operands.size(), edge.read_at));
    edge.operand = reader.operands.size();
    edge.mapping = dense;
    reader.operands.push_back(type);
  }
  tidy(graph);
}

}  // namespace kpnc
