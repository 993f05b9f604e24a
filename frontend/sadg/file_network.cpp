#include "frontend/sadg/file_network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "model/network/latest.hpp"
#include "model/support/work_limit.hpp"

namespace kpnc::sadg {
namespace {

Type token_type(const std::string& name) {
  static const std::map<std::string, Kind> kKinds = {
      {"", Kind::I32},         {"int", Kind::I32},     {"float", Kind::F32},    {"double", Kind::F64},
      {"bool", Kind::Bool},    {"int8_t", Kind::I8},   {"uint8_t", Kind::U8},   {"int16_t", Kind::I16},
      {"uint16_t", Kind::U16}, {"int32_t", Kind::I32}, {"uint32_t", Kind::U32}, {"int64_t", Kind::I64},
      {"uint64_t", Kind::U64}};
  const auto found = kKinds.find(name);
  return found == kKinds.end() ? Type::opaque(name) : Type(found->second);
}

bool holds(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

class Joiner {
 public:
  explicit Joiner(const FileNetwork& file) : file_(file), graph_{.kernel = file.kernel} {}

  Prdg run() {
    for (size_t at = 0; at < file_.nodes.size(); ++at)
      limit_analysis(file_.nodes[at].location, [&] { add_node(at); });
    for (const Link& link : file_.links) limit_analysis(link.location, [&] { add_link(link); });
    for (const auto& [name, port] : file_.ports) {
      if (!linked_ports_.contains(name))
        throw UserError("network-file", port.location, fmt::format("port {} belongs to no edge", name));
    }
    for (size_t at = 0; at < graph_.edges.size(); ++at)
      limit_analysis(graph_.edges[at].read_at, [&] { check_edge(graph_.edges[at], written_[at]); });
    std::erase_if(graph_.edges, [](const Edge& edge) { return edge.mapping.is_empty(); });
    return graph_;
  }

 private:
  isl::set firings_of(const Port& port) const {
    const FileNode& node = file_.nodes[port.node];
    return points_of(port.pieces, node.indices.size()).intersect(node.domain);
  }

  void add_node(size_t number) {
    const FileNode& node = file_.nodes[number];
    // A node's domain in the file is convex, so it may hold points at which nothing happens.
    isl::set firings = node.calls;
    for (const auto& [name, port] : file_.ports) {
      if (port.node == number && !node.domain.is_subset(firings)) firings = firings.unite(firings_of(port));
    }
    firings = node.domain.is_subset(firings) ? node.domain : firings.intersect(node.domain).coalesce();
    if (isl_set_is_bounded(firings.intersect_params(file_.kernel.context).get()) != isl_bool_true) {
      throw UserError("network-file", node.location, fmt::format("node {} never stops firing", node.name),
                      "Bound its loops, with a parameter if need be.");
    }
    Node made{{.name = node.name, .location = node.location, .domain = firings}};
    for (const std::string& index : node.indices) made.counters.push_back({index});
    graph_.nodes.push_back(made);
  }

  const Port& take_port(const Link& link, const std::string& name, bool is_input) {
    const auto found = file_.ports.find(name);
    if (found == file_.ports.end() || found->second.is_input != is_input) {
      throw UserError("network-file", link.location,
                      fmt::format("edge {} needs an {} port named {}, and there is none", link.name,
                                  is_input ? "input" : "output", name));
    }
    if (!linked_ports_.insert(name).second)
      throw UserError("network-file", link.location, fmt::format("port {} belongs to two edges", name));
    return found->second;
  }

  isl::map stored_mapping(const Link& link, const Port& reader, const Port& writer) const {
    const size_t rank = file_.nodes[reader.node].indices.size();
    const FileNode& producer = file_.nodes[writer.node];
    if (link.mapping.size() != producer.indices.size()) {
      throw UserError("network-file", link.mapping_location,
                      fmt::format("the mapping has {} rows, but node {} has {} indices", link.mapping.size(),
                                  producer.name, producer.indices.size()));
    }
    isl::map mapping = isl::map::empty(tuple_space(rank).add_unnamed_tuple(producer.indices.size()));
    for (const Piece& piece : reader.pieces) {
      std::vector<isl::pw_aff> parts;
      for (const std::vector<int64_t>& row : link.mapping) {
        std::vector<isl::pw_aff> columns = piece.indices;
        if (row.size() != rank + piece.parameters.size() + 1)
          columns.insert(columns.end(), piece.controls.begin(), piece.controls.end());
        columns.insert(columns.end(), piece.parameters.begin(), piece.parameters.end());
        if (row.size() != columns.size() + 1) {
          throw UserError(
              "network-file", link.mapping_location,
              fmt::format("a row of the mapping has {} entries, not {}", row.size(), columns.size() + 1),
              "It needs one for each index, control and parameter of the input port, and a constant.");
        }
        parts.push_back(row_value(row, 0, columns, rank));
      }
      mapping = mapping.unite(tuple_of(piece.points, parts).as_map());
    }
    return mapping.intersect_domain(file_.nodes[reader.node].domain).intersect_params(file_.kernel.context);
  }

  // The firings of a node that use a variable, and those that set it.
  struct VariableUse {
    isl::set used, set;
    bool is_named_anywhere;
  };

  VariableUse use_of(size_t number, const std::string& variable) const {
    const FileNode& node = file_.nodes[number];
    const isl::set none = isl::set::empty(node.domain.space());
    const bool is_argument = holds(node.arguments, variable);
    VariableUse use{is_argument ? node.calls : none, none, is_argument};
    const auto add_use = [&](const isl::set& points) {
      use.used = use.used.unite(points);
      use.is_named_anywhere = true;
    };
    for (const LocalCopy& copy : node.copies) {
      if (copy.from == variable) add_use(copy.points);
      if (copy.to == variable) use.set = use.set.unite(copy.points);
    }
    for (const auto& [name, port] : file_.ports) {
      if (port.node != number || !holds(port.variables, variable)) continue;
      if (port.is_input) {
        use.set = use.set.unite(firings_of(port));
      } else {
        add_use(firings_of(port));
      }
    }
    return {use.used.intersect(node.domain), use.set.intersect(node.domain).coalesce(),
            use.is_named_anywhere};
  }

  void add_link(const Link& link) {
    const Port& writer = take_port(link, link.writing_port, false);
    const Port& reader = take_port(link, link.reading_port, true);
    isl::map mapping = stored_mapping(link, reader, writer);
    const VariableUse use = use_of(reader.node, reader.variables[0]);
    if (link.lists_first_reads_only)
      mapping = mapping.unite(latest_until(use.used.subtract(use.set), use.set).apply_range(mapping));

    const auto same = std::ranges::find(graph_.edges, link.name, &Edge::name);
    if (same == graph_.edges.end()) {
      add_edge(link, writer, reader, mapping);
      graph_.edges.back().is_order_only = !use.is_named_anywhere;
      written_.push_back(firings_of(writer));
      return;
    }
    if (same->producer != writer.node || same->consumer != reader.node)
      throw UserError("network-file", link.location,
                      fmt::format("two edges named {} join different nodes", link.name));
    same->mapping = same->mapping.unite(mapping).coalesce();
    isl::set& written = written_[static_cast<size_t>(same - graph_.edges.begin())];
    written = written.unite(firings_of(writer));
  }

  // Each channel gets a value in its writer and an operand in its reader. The value is a placeholder, since
  // the file does not say what a node computes.
  void add_edge(const Link& link, const Port& writer, const Port& reader, const isl::map& mapping) {
    const Type token = token_type(reader.type.empty() ? link.type : reader.type);
    Node& producer = graph_.nodes[writer.node];
    Node& consumer = graph_.nodes[reader.node];
    graph_.edges.push_back({.producer = writer.node,
                            .value = producer.values.size(),
                            .consumer = reader.node,
                            .operand = consumer.operands.size(),
                            .mapping = mapping.coalesce(),
                            .written_at = writer.location,
                            .read_at = reader.location,
                            .name = link.name,
                            .declared_size = link.size});
    producer.values.push_back(make_constant(token));
    producer.labels.emplace_back();
    consumer.operands.push_back(token);
  }

  void check_edge(const Edge& edge, const isl::set& written) const {
    const auto fail = [&](const isl::set& firings, std::string_view fault) {
      const Sample example = first_sample(firings);
      const Node& consumer = graph_.nodes[edge.consumer];
      const std::string sizes = parameters_text(example.parameters);
      throw UserError(
          "network-file", edge.read_at,
          fmt::format("at {}{}, node {} reads {} on edge {}", firing_text(consumer, example.point),
                      sizes.empty() ? "" : " with " + sizes, consumer.name, fault, edge.name));
    };
    if (!edge.mapping.is_single_valued())
      fail(edge.mapping.subtract(edge.mapping.lexmin()).domain(), "two tokens");
    const isl::set starved = edge.mapping.intersect_range(written.complement()).domain();
    if (!starved.is_empty()) fail(starved, "a token that is never written");
  }

  const FileNetwork& file_;
  Prdg graph_;
  std::vector<isl::set> written_;  // For each edge, the firings of its output ports.
  std::set<std::string> linked_ports_;
};

}  // namespace

isl::set points_of(const std::vector<Piece>& pieces, size_t rank) {
  isl::set points = isl::set::empty(tuple_space(rank));
  for (const Piece& piece : pieces) points = points.unite(piece.points);
  return points.coalesce();
}

isl::pw_aff row_value(const std::vector<int64_t>& row, size_t first, const std::vector<isl::pw_aff>& columns,
                      size_t rank) {
  isl::pw_aff value = constant_on(rank, row.back());
  for (size_t at = 0; at < columns.size(); ++at) {
    if (row[first + at] != 0) value = value.add(columns[at].scale(to_val(row[first + at])));
  }
  return value;
}

Prdg join_ports(const FileNetwork& network) { return Joiner(network).run(); }

}  // namespace kpnc::sadg
