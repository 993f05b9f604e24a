#include "model/network/verify_network.hpp"

#include <map>
#include <set>

#include "model/network/process_control.hpp"
#include "model/program/context.hpp"
#include "model/program/verify_program.hpp"

namespace kpnc {
namespace {

void verify_node(const Invariants& check, const Kernel& kernel, const Node& node) {
  verify_computation(check, kernel, node, node.operands);
  check.require(node.labels.size() == node.values.size(), "each value has a place for a label");
  if (!node.stream) return;
  const bool is_source = node.kind == NodeKind::Source;
  check.require((is_source || node.kind == NodeKind::Sink) && node.stream->array < kernel.arrays.size(),
                "only a source or a sink streams an array");
  const Array& array = kernel.arrays[node.stream->array];
  check.require(is_source ? array.is_input : array.is_output, "inputs stream in, and outputs out");
  check.require(node.stream->lanes.size() <= (is_source ? node.operands.size() : node.values.size()),
                "each lane of a stream has its operand or value");
}

void verify_edge(const Invariants& check, const Edge& edge, const Node& producer, const Node& consumer) {
  check.require(edge.value < producer.values.size() && edge.operand < consumer.operands.size() &&
                    producer.values[edge.value]->type == consumer.operands[edge.operand],
                "an edge keeps its token's type");
  const isl::set reads = edge.mapping.domain();
  check.require(
      rank_of(reads) == rank_of(consumer.domain) && !reads.is_empty() && reads.is_subset(consumer.domain),
      "an edge is read by firings of its consumer");
  const isl::set writes = edge.mapping.range();
  check.require(rank_of(writes) == rank_of(producer.domain) && writes.is_subset(producer.domain),
                "an edge is written by firings of its producer");
  check.require(!edge.is_self() || edge.mapping.reverse().is_subset(lex_before(rank_of(reads))),
                "a node reads only its past");
}

// For Node and Edge, or Process and Channel.
template <typename Nodes, typename Edges>
void verify_graph(const Invariants& whole, const Kernel& kernel, const Nodes& nodes, const Edges& edges) {
  verify_kernel(whole, kernel);
  std::set<std::string> names;
  for (const Node& node : nodes) {
    whole.at(node.name).require(names.insert(node.name).second, "a node has a name of its own");
    verify_node(whole.at(node.name), kernel, node);
  }
  std::map<std::pair<size_t, size_t>, isl::set> delivered;
  for (const Edge& edge : edges) {
    whole.require(edge.producer < nodes.size() && edge.consumer < nodes.size(), "an edge joins two nodes");
    const Invariants check = whole.at(nodes[edge.consumer].name);
    verify_edge(check, edge, nodes[edge.producer], nodes[edge.consumer]);
    const isl::set reads = edge.mapping.domain();
    const auto [before, is_first] = delivered.try_emplace({edge.consumer, edge.operand}, reads);
    if (is_first) continue;
    check.require(before->second.is_disjoint(reads), "one edge delivers an operand");
    before->second = before->second.unite(reads);
  }
}

// Checks at one choice of sizes only, which is cheap. A channel's type may be more general than those sizes
// need.
void verify_channel(const Invariants& check, const Network& network, const Channel& channel,
                    const ParameterValues& sizes) {
  const Classification& type = channel.classification;
  const isl::map mapping = fix_parameters(channel.mapping, sizes);
  check.require(mapping.is_single_valued(), "a read takes one token");
  check.require(type.has_multiplicity || mapping.is_injective(), "without multiplicity a token is read once");
  check.require(channel.window.has_value() != type.is_in_order,
                "a channel has a window if it is out of order");
  if (type.is_in_order) {
    const isl::map writes = lex_before(mapping.domain_tuple_dim()).apply_domain(mapping).apply_range(mapping);
    check.require(writes.is_subset(lex_before_or_same(mapping.range_tuple_dim())),
                  "in order, a later read takes no older token");
  }
  const int64_t least = evaluate(at_sizes(channel.min_size, sizes));
  check.require(least >= 1, "a channel has a place");
  // min_size may overestimate, so a smaller size passes if it holds all the tokens of a run.
  const int64_t size = evaluate(at_sizes(channel.size, sizes));
  const auto whole_frame = [&] {
    return channel.window ? evaluate(at_sizes(position_count(network, channel), sizes))
                          : count_points(mapping.range()).value_or(size);
  };
  check.require(channel.declared_size || size >= least || mapping.is_empty() || size >= whole_frame(),
                "a channel is no smaller than is safe");
}

}  // namespace

void verify(const Prdg& graph, std::string_view after_pass) {
  verify_graph(Invariants(after_pass), graph.kernel, graph.nodes, graph.edges);
}

void verify(const Network& network, std::string_view after_pass) {
  const Invariants whole(after_pass);
  verify_graph(whole, network.kernel, network.processes, network.channels);
  const ParameterValues sizes = typical_sizes(network.kernel);
  std::set<std::string> names;
  for (const Channel& channel : network.channels) {
    const Invariants check = whole.at(channel.name);
    check.require(!channel.name.empty() && names.insert(channel.name).second,
                  "a channel has a name of its own");
    check.require(channel.token == network.processes[channel.consumer].operands[channel.operand],
                  "a channel has the type of its operand");
    verify_channel(check, network, channel, sizes);
  }
}

}  // namespace kpnc
