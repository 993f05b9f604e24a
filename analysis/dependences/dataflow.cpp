#include "analysis/dependences/dataflow.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <functional>
#include <set>

#include "analysis/dependences/last_writers.hpp"
#include "analysis/math/affine.hpp"
#include "model/network/print_network.hpp"
#include "model/network/verify_network.hpp"
#include "model/passes/pass_observer.hpp"
#include "model/program/context.hpp"
#include "model/support/work_limit.hpp"

namespace kpnc {
namespace {

Node statement_node(const Kernel& kernel, const Statement& statement) {
  Node node{statement};
  const bool only_moves = std::all_of(statement.values.begin(), statement.values.end(),
                                      [](const ExprPtr& value) { return value->op == Op::Operand; });
  node.kind = only_moves && statement.calls.empty() ? NodeKind::Copy : NodeKind::Compute;
  for (const Read& read : statement.reads) node.operands.push_back(kernel.arrays[read.array].type);
  node.labels.assign(statement.writes.begin(), statement.writes.end());
  node.position = statement.position;
  node.statements = {statement.location};
  return node;
}

// A source or sink that walks its array as it lies in memory. Dimensions of one element get no loop.
Node stream_node(const Kernel& kernel, size_t number, NodeKind kind) {
  const Array& array = kernel.arrays[number];
  const size_t rank = array.dimensions.size();
  const StreamOrder order = kernel.notation == Notation::C ? StreamOrder::Rows : StreamOrder::Columns;
  std::vector<size_t> walked;
  std::vector<Counter> counters;
  for (size_t step = 0; step < rank; ++step) {
    const size_t at = order == StreamOrder::Rows ? step : rank - 1 - step;
    if (constant_of(array.dimensions[at].extent) == 1) continue;
    walked.push_back(at);
    counters.push_back({at == 0 ? "row" : at == 1 ? "column" : fmt::format("dimension{}", at + 1)});
  }
  const isl::map firing_of = pick(rank, walked).as_map().intersect_domain(elements_of(array));
  const isl::pw_multi_aff element = firing_of.reverse().as_pw_multi_aff();
  // The array of a result may be made in any line, but it leaves the kernel through the function's signature.
  Node node{{.name = array.name + (kind == NodeKind::Source ? "_in" : "_out"),
             .location = array.is_input ? array.location : kernel.location,
             .domain = firing_of.range(),
             .counters = counters,
             .values = {make_leaf(Op::Operand, array.type, 0, array.location)},
             .implicit_rank = walked.size()}};
  node.kind = kind;
  node.operands = {array.type};
  node.labels = {Access{number, element, array.location}};
  node.stream = Stream{number, order, {element}};
  const int offset = static_cast<int>(number);
  node.position.assign(walked.size() + 1, kind == NodeKind::Source ? INT_MIN + offset : INT_MAX - offset);
  return node;
}

// Whether an earlier loop nest writes all that is read.
bool fills_before(const Touch& write, const Touch& read) {
  return write.position->front() < read.position->front() &&
         read.elements.range().is_subset(write.elements.range());
}

class DataflowFinder {
 public:
  explicit DataflowFinder(const Program& program) : program_(program), graph_{program.kernel} {
    add_streams(NodeKind::Source);
    first_statement_ = graph_.nodes.size();
    for (const Statement& statement : program.statements)
      graph_.nodes.push_back(statement_node(graph_.kernel, statement));
    add_streams(NodeKind::Sink);
  }

  Prdg find() && {
    connect_arrays();
    for (size_t state = 0; state < graph_.kernel.states.size(); ++state) connect_state(state);
    keep_what_the_context_allows();
    return std::move(graph_);
  }

  Kernel check_reads() && {
    for_each_read([&](const Read& access, const Touch& read, std::vector<Touch>& writes) {
      if (access.keeps_old_value || (!writes.empty() && fills_before(writes[0], read))) return;
      exclude_unwritten(graph_.nodes[read.node], access, last_writers(read, writes).unwritten);
    });
    return std::move(graph_.kernel);
  }

 private:
  void add_streams(NodeKind kind) {
    for (size_t array = 0; array < graph_.kernel.arrays.size(); ++array) {
      if (!(kind == NodeKind::Source ? graph_.kernel.arrays[array].is_input
                                     : graph_.kernel.arrays[array].is_output))
        continue;
      Node node = stream_node(graph_.kernel, array, kind);
      // The real and imaginary parts of an argument may have one name.
      while (!stream_names_.insert(node.name).second) node.name += '2';
      graph_.nodes.push_back(node);
    }
  }

  Touch touch(size_t node, size_t slot, const Access& access, size_t turn) const {
    const isl::map elements = access.element.as_map().intersect_params(graph_.kernel.context);
    return {node, slot, elements, access.location, &graph_.nodes[node].position, turn};
  }

  // Calls `visit` with each read and the writes of its array, under the limit on analysis.
  void for_each_read(const std::function<void(const Read&, const Touch&, std::vector<Touch>&)>& visit) {
    std::vector<std::vector<Touch>> writes(graph_.kernel.arrays.size());
    size_t next_writer = 0;
    for (size_t node = first_statement_; node < graph_.nodes.size(); ++node) {
      const int nest = graph_.nodes[node].position.front();
      for (; next_writer < graph_.nodes.size() && graph_.nodes[next_writer].kind != NodeKind::Sink &&
             graph_.nodes[next_writer].position.front() <= nest;
           ++next_writer) {
        const std::vector<std::optional<Access>>& labels = graph_.nodes[next_writer].labels;
        for (size_t slot = 0; slot < labels.size(); ++slot)
          add_write(writes[labels[slot]->array], touch(next_writer, slot, *labels[slot], slot + 1));
      }
      const std::vector<Read> reads = graph_.nodes[node].kind == NodeKind::Sink
                                          ? std::vector{Read{*graph_.nodes[node].labels[0]}}
                                          : program_.statements[node - first_statement_].reads;
      for (size_t slot = 0; slot < reads.size(); ++slot) {
        const Read& read = reads[slot];
        limit_analysis(read.location, [&] { visit(read, touch(node, slot, read, 0), writes[read.array]); });
      }
    }
  }

  void connect_arrays() {
    for_each_read([&](const Read& access, const Touch& read, std::vector<Touch>& writes) {
      const LastWriters found = last_writers(read, writes);
      if (!access.keeps_old_value) exclude_unwritten(graph_.nodes[read.node], access, found.unwritten);
      add_edges(read, found);
    });
  }

  void add_edges(const Touch& read, const LastWriters& found) {
    const Node& reader = graph_.nodes[read.node];
    const Location& read_at = reader.kind == NodeKind::Sink ? reader.location : read.location;
    for (const auto& [write, mapping] : found.flows)
      graph_.edges.push_back(
          {write->node, write->slot, read.node, read.slot, mapping, write->location, read_at});
  }

  void exclude_unwritten(const Node& node, const Access& read, const isl::map& unwritten) {
    exclude_fault(graph_.kernel, flat_pairs(unwritten), read.location, [&](const Sample& sample) {
      const auto subscripts = sample.point.begin() + static_cast<ptrdiff_t>(node.counters.size());
      const std::string element = element_text(graph_.kernel, read.array, {subscripts, sample.point.end()});
      if (node.kind == NodeKind::Sink) {
        return Fault{fmt::format("the result {} is never written", element),
                     "Give it a value on every path."};
      }
      return Fault{fmt::format("{} is read before anything is written to it{}{}", element,
                               node.counters.empty() ? "" : ", at ", firing_text(node, sample.point)),
                   "Give it a value first, or correct the subscript."};
    });
  }

  // A state is a scalar that each of its users reads and writes. A process keeps its own firings in order,
  // so only the edges between different nodes are needed.
  void connect_state(size_t state) {
    std::vector<Touch> writes;
    for (size_t number = 0; number < graph_.nodes.size(); ++number) {
      const Node& node = graph_.nodes[number];
      const auto call = std::find_if(node.calls.begin(), node.calls.end(), [&](const ExprPtr& candidate) {
        return graph_.kernel.functions[candidate->slot].state == state;
      });
      if (call == node.calls.end()) continue;
      writes.push_back(touch(number, 0, {0, tuple_of(node.domain, {}), (*call)->location}, 1));
    }
    if (writes.size() < 2) return;
    for (Touch& write : writes) {
      Node& node = graph_.nodes[write.node];
      write.slot = node.values.size();
      node.values.push_back(make_bool(true));
      node.labels.emplace_back();
    }
    const size_t first_edge = graph_.edges.size();
    for (Touch read : std::vector(writes)) {
      read.turn = 0;
      read.slot = graph_.nodes[read.node].operands.size();
      graph_.nodes[read.node].operands.emplace_back(Kind::Bool);
      add_edges(read, last_writers(read, writes));
    }
    for (size_t edge = first_edge; edge < graph_.edges.size(); ++edge)
      graph_.edges[edge].is_order_only = true;
    std::erase_if(graph_.edges, [](const Edge& edge) { return edge.is_order_only && edge.is_self(); });
  }

  // Only now is the context final, and with it the pieces of each mapping.
  void keep_what_the_context_allows() {
    const isl::set& context = graph_.kernel.context;
    std::vector<Edge> edges;
    std::vector<bool> is_read(graph_.nodes.size());
    for (Edge edge : graph_.edges) {
      const auto split = [&] { return split_into_pieces(edge.mapping.intersect_params(context)); };
      for (const isl::map& piece : limited(edge.read_at, split)) {
        edge.mapping = piece;
        edges.push_back(edge);
        is_read[edge.producer] = true;
      }
    }
    std::vector<Node> nodes;
    std::vector<size_t> new_number;
    for (Node& node : graph_.nodes) {
      const bool is_idle_source = node.kind == NodeKind::Source && !is_read[new_number.size()];
      new_number.push_back(nodes.size());
      node.domain = node.domain.intersect_params(context).coalesce();
      if (!is_idle_source && !node.domain.is_empty()) nodes.push_back(node);
    }
    for (Edge& edge : edges) {
      edge.producer = new_number[edge.producer];
      edge.consumer = new_number[edge.consumer];
    }
    graph_.nodes = std::move(nodes);
    graph_.edges = std::move(edges);
  }

  const Program& program_;
  Prdg graph_;
  size_t first_statement_ = 0;
  std::set<std::string> stream_names_;
};

}  // namespace

Kernel with_reads_checked(const Program& program) { return DataflowFinder(program).check_reads(); }

Prdg find_dataflow(const Program& program) {
  return run_pass("dataflow", [&] { return DataflowFinder(program).find(); });
}

}  // namespace kpnc
