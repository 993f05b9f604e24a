#include <fmt/format.h>
#include <isl/aff.h>
#include <tinyxml2.h>

#include <algorithm>
#include <set>

#include "backend/c/operations.hpp"
#include "backend/report/markup.hpp"
#include "backend/report/report.hpp"
#include "backend/report/sadg/sadg_ast.hpp"
#include "backend/report/summary.hpp"
#include "model/network/latest.hpp"

namespace kpnc {
namespace sadg {
namespace {

using Element = tinyxml2::XMLElement*;
using Attributes = std::vector<std::pair<const char*, std::string>>;
// Numbers of the integer divisions that a domain has columns for, each after those that it uses.
using Controls = std::vector<size_t>;

Element add(Element parent, const char* name, const Attributes& attributes = {}) {
  const Element element = parent->InsertNewChildElement(name);
  for (const auto& [key, value] : attributes) element->SetAttribute(key, printable(value).c_str());
  return element;
}

std::string listed(const std::vector<std::string>& names) {
  return fmt::format("{}", fmt::join(names, ", "));
}
std::string matrix_text(const std::vector<std::string>& rows) {
  return fmt::format("[{}]", fmt::join(rows, "; "));
}

std::string data_type(const Type& type) {
  return type.kind == Kind::Opaque ? type.name() : c::type_name(type);
}

// A node without loops gets one index, which is 0, as in pn's files.
isl::map with_index(size_t rank) {
  return rank == 0 ? pick(0, {}).flat_range_product(constant_on(0, 0)).as_map()
                   : tuple_space(rank).identity_multi_aff_on_domain().as_map();
}

// The function that a process calls, if it does nothing else and takes its operands in order.
std::string function_name(const Kernel& kernel, const Process& process) {
  const std::vector<ExprPtr> roots = roots_of(process);
  if (roots.empty()) return process.name;
  const ExprPtr call = roots[0]->op == Op::Result ? roots[0]->operands[0] : roots[0];
  if (call->op != Op::Call) return process.name;
  const Function& function = kernel.functions[call->slot];
  bool is_plain = call->operands[0]->op == Op::Constant &&
                  call->operands.size() == process.operands.size() + 1 &&
                  process.values.size() == function.results.size();
  for (size_t at = 1; at < call->operands.size(); ++at)
    is_plain = is_plain && call->operands[at]->op == Op::Operand && call->operands[at]->slot == at - 1;
  for (size_t at = 0; at < process.values.size(); ++at) {
    const Expr& value = *process.values[at];
    is_plain = is_plain && value.op == Op::Result && value.operands[0] == call && value.slot == at;
  }
  return is_plain ? function.name : process.name;
}

class Writer {
 public:
  explicit Writer(const Network& network)
      : network_(network), words_(network.kernel.parameters), known_(simple_hull(network.kernel.context)) {}

  void write(Element root) {
    const Element adg = add(root, "adg", {{"name", network_.kernel.name}, {"levelUpNode", ""}});
    write_parameters(adg);
    for (const Process& process : network_.processes) add_hull(process);
    for (size_t at = 0; at < network_.channels.size(); ++at) cut_into_edges(at);
    for (size_t at = 0; at < network_.processes.size(); ++at) write_node(adg, at);
    for (const FileEdge& edge : edges_) write_edge(adg, edge);
    write_ast(add(root, "ast"), network_, words_);
  }

 private:
  struct Row {
    bool is_equality;
    Linear value;
  };
  using Piece = std::vector<Row>;
  struct Domain {
    size_t rank;
    Controls controls;
    std::vector<Piece> pieces;
  };
  // One affine piece of a channel.
  struct FileEdge {
    size_t channel;
    std::string reading_port, writing_port;
    Domain reads, writes;
    std::vector<Linear> mapping;
  };

  // The format needs bounds, so the limits of its integers stand for none.
  void write_parameters(Element adg) {
    const isl::set& context = network_.kernel.context;
    const ParameterValues sample = sample_sizes(context);
    const isl::val limit = to_val(INT32_MAX);
    isl::set limits = all_parameters();
    for (const std::string& name : network_.kernel.parameters) {
      const isl::pw_aff value = parameter_aff(name);
      limits = limits.intersect(value.ge_set(constant_aff(-INT32_MAX)))
                   .intersect(value.le_set(constant_aff(INT32_MAX)));
      parameters_.push_back(words_.parameter(name));
      add(adg, "parameter",
          {{"name", parameters_.back()},
           {"lb", std::to_string(to_int(least_of(value.intersect_params(context)).max(limit.neg())))},
           {"ub", std::to_string(to_int(greatest_of(value.intersect_params(context)).min(limit)))},
           {"value", Linear{.constant = sample.at(name)}.text()}});
    }
    Controls none;
    for (const Row& bound : piece_of(basic_sets(extend(known_.gist(limits), 0)).at(0), none))
      context_rows_.push_back(row_of(bound, parameters_));
  }

  // From isl to linear forms.

  Linear linear_of(const isl::aff& function, Controls& controls) {
    const isl::val denominator = own(isl_aff_get_denominator_val(function.get()));
    const isl::aff whole = function.scale(denominator);
    Linear sum{.constant = to_int(whole.constant_val())};
    for (const isl_dim_type kind : {isl_dim_in, isl_dim_param, isl_dim_div}) {
      for (int at = 0; at < isl_aff_dim(whole.get(), kind); ++at) {
        const int64_t factor = to_int(own(isl_aff_get_coefficient_val(whole.get(), kind, at)));
        if (factor == 0) continue;
        const auto place = static_cast<unsigned>(at);
        sum = sum.plus(kind == isl_dim_div ? linear_of(own(isl_aff_get_div(whole.get(), at)), controls)
                       : kind == isl_dim_in
                           ? Linear::of(words_.index(place))
                           : Linear::of(words_.parameter(isl_aff_get_dim_name(whole.get(), kind, place))),
                       factor);
      }
    }
    if (denominator.is_one()) return sum;
    // ESPAM merges controls by name, so a division has one name in the whole file.
    const std::string division = fmt::format("div({},{})", sum.text(), to_int(denominator));
    const auto number = static_cast<size_t>(std::ranges::find(divisions_, division) - divisions_.begin());
    if (number == divisions_.size()) divisions_.push_back(division);
    if (std::ranges::count(controls, number) == 0) controls.push_back(number);
    return Linear::of(words_.control(number));
  }

  Piece piece_of(const isl::basic_set& set, Controls& controls) {
    Piece piece;
    for (const auto& [slack, is_equality] : constraints_of(set))
      piece.push_back({is_equality, linear_of(slack, controls)});
    if (piece.empty()) piece.push_back({false, {.constant = 1}});
    return piece;
  }

  // Its pieces are disjoint, since ESPAM acts once for each.
  Domain domain_of(const isl::set& set, const Controls& of_node) {
    Domain domain{rank_of(set), of_node};
    const isl::set simple = set.intersect_params(network_.kernel.context).gist_params(known_).coalesce();
    for (const isl::basic_set& part :
         basic_sets(own(isl_set_make_disjoint(with_known_divisions(simple).release()))))
      domain.pieces.push_back(piece_of(part, domain.controls));
    if (domain.pieces.empty()) domain.pieces.push_back({{false, {.constant = -1}}});
    return domain;
  }

  static isl::set firings_of(const Process& process) {
    return process.domain.apply(with_index(rank_of(process.domain)));
  }

  static isl::map mapping_of(const Channel& channel) {
    return channel.mapping.apply_domain(with_index(channel.mapping.domain_tuple_dim()))
        .apply_range(with_index(channel.mapping.range_tuple_dim()));
  }

  // An in-order port lists the first read of each token alone.
  static isl::map listed_reads(const Channel& channel) {
    const bool holds_token = channel.classification.is_in_order && channel.classification.has_multiplicity;
    return holds_token ? mapping_of(channel).reverse().lexmin().reverse() : mapping_of(channel);
  }

  // ESPAM takes one piece for a node, so the function's domain tells which points are firings.
  void add_hull(const Process& process) {
    Domain hull = domain_of(firings_of(process), {});
    if (hull.pieces.size() > 1) {
      const isl::set firings = firings_of(process).intersect_params(network_.kernel.context);
      hull.controls.clear();
      hull.pieces = {piece_of(basic_sets(simple_hull(firings)).at(0), hull.controls)};
    }
    hulls_.push_back(hull);
  }

  void cut_into_edges(size_t number) {
    const Channel& channel = network_.channels[number];
    const isl::map mapping = listed_reads(channel);
    isl::set written = isl::set::empty(mapping.range().space());
    mapping.as_pw_multi_aff().coalesce().foreach_piece([&](const isl::set& reads,
                                                           const isl::multi_aff& writer) {
      const isl::set writes = reads.apply(writer.as_map());
      FileEdge edge{number, fmt::format("{}IP_{}", network_.processes[channel.consumer].name, edges_.size()),
                    fmt::format("{}OP_{}", network_.processes[channel.producer].name, edges_.size()),
                    domain_of(reads, hulls_[channel.consumer].controls),
                    domain_of(writes.subtract(written), hulls_[channel.producer].controls)};
      written = written.unite(writes);
      for (unsigned at = 0; at < writer.size(); ++at)
        edge.mapping.push_back(linear_of(writer.at(static_cast<int>(at)), edge.reads.controls));
      edges_.push_back(edge);
    });
  }

  // Whether the operand's own variable would give the channel's token to other firings than its readers.
  bool needs_own_variable(const Channel& channel) const {
    if (channel.is_order_only) return false;
    if (!channel.classification.is_in_order || !channel.classification.has_multiplicity) return false;
    const isl::map first_reads = listed_reads(channel);
    isl::set settings = first_reads.domain();
    for (const Channel& other : network_.channels) {
      if (&other != &channel && !other.is_order_only && other.consumer == channel.consumer &&
          other.operand == channel.operand)
        settings = settings.unite(mapping_of(other).domain());
    }
    const isl::set firings = firings_of(network_.processes[channel.consumer]);
    // Its own variable is never wrong, so the question is not worth much work.
    constexpr unsigned long kBudget = 100'000;
    return !within_budget(kBudget, [&] {
              return latest_until(firings, settings).apply_range(first_reads).is_equal(mapping_of(channel));
            }).value_or(false);
  }

  // From linear forms to XML.

  static std::string row_of(const Row& constraint, const std::vector<std::string>& columns) {
    return fmt::format("{}, {}", constraint.is_equality ? 0 : 1, constraint.value.row(columns));
  }

  std::vector<std::string> indices_of(const Domain& domain) const {
    std::vector<std::string> names;
    for (size_t at = 0; at < domain.rank; ++at) names.push_back(words_.index(at));
    return names;
  }

  std::vector<std::string> controls_of(const Domain& domain) const {
    std::vector<std::string> names;
    for (const size_t control : domain.controls) names.push_back(words_.control(control));
    return names;
  }

  std::vector<std::string> columns_of(const Domain& domain) const {
    std::vector<std::string> columns;
    for (const std::vector<std::string>& names : {indices_of(domain), controls_of(domain), parameters_})
      columns.insert(columns.end(), names.begin(), names.end());
    return columns;
  }

  void write_domain(Element parent, const Domain& domain) const {
    const Element element = add(parent, "domain", {{"type", "LBS"}});
    for (const Piece& piece : domain.pieces) {
      const Element bound = add(element, "linearbound",
                                {{"index", listed(indices_of(domain))},
                                 {"staticControl", listed(controls_of(domain))},
                                 {"dynamicControl", ""},
                                 {"parameter", listed(parameters_)}});
      std::vector<std::string> rows;
      for (const Row& constraint : piece) rows.push_back(row_of(constraint, columns_of(domain)));
      add(bound, "constraint", {{"matrix", matrix_text(rows)}});
      if (!parameters_.empty()) add(bound, "context", {{"matrix", matrix_text(context_rows_)}});
      for (const size_t control : domain.controls)
        add(bound, "control", {{"name", words_.control(control)}, {"exp", divisions_[control]}});
    }
  }

  void write_port(Element node, const char* tag, const std::string& name, const Channel& channel,
                  const std::string& variable, const Domain& domain) const {
    const Element port =
        add(node, tag, {{"name", name}, {"node", node->Attribute("name")}, {"edge", channel.name}});
    add(port, "bindvariable", {{"name", variable}, {"dataType", data_type(channel.token)}});
    write_domain(port, domain);
  }

  void write_inputs(Element node, size_t number) {
    std::set<size_t> held;
    for (size_t at = 0; at < network_.channels.size(); ++at) {
      if (network_.channels[at].consumer == number && needs_own_variable(network_.channels[at]))
        held.insert(at);
    }
    for (const FileEdge& edge : edges_) {
      const Channel& channel = network_.channels[edge.channel];
      if (channel.consumer != number) continue;
      const std::string variable = channel.is_order_only         ? "turn"
                                   : held.contains(edge.channel) ? fmt::format("held_{}", edge.channel)
                                                                 : fmt::format("in_{}", channel.operand);
      write_port(node, "inport", edge.reading_port, channel, variable, edge.reads);
    }
    for (const size_t at : held) {
      const Channel& channel = network_.channels[at];
      const Element copy = add(node, "invar",
                               {{"name", fmt::format("copy_{}", at)},
                                {"node", node->Attribute("name")},
                                {"realName", fmt::format("held_{}", at)}});
      add(copy, "bindvariable",
          {{"name", fmt::format("in_{}", channel.operand)}, {"dataType", data_type(channel.token)}});
      write_domain(copy, domain_of(mapping_of(channel).domain(), hulls_[number].controls));
    }
  }

  void write_node(Element adg, size_t number) {
    const Process& process = network_.processes[number];
    // The arguments and results of a kernel enter and leave inside the functions of its sources and sinks.
    const size_t inputs = process.kind == NodeKind::Source ? 0 : process.operands.size();
    const size_t outputs = process.kind == NodeKind::Sink ? 0 : process.values.size();
    const Element node = add(adg, "node", {{"name", process.name}, {"levelUpNode", ""}});
    write_inputs(node, number);
    for (const FileEdge& edge : edges_) {
      const Channel& channel = network_.channels[edge.channel];
      if (channel.producer != number) continue;
      write_port(node, "outport", edge.writing_port, channel,
                 channel.is_order_only ? "next_turn" : fmt::format("out_{}", inputs + channel.value),
                 edge.writes);
    }
    const Element function = add(node, "function", {{"name", function_name(network_.kernel, process)}});
    for (size_t at = 0; at < inputs + outputs; ++at) {
      const bool is_input = at < inputs;
      add(function, is_input ? "inargument" : "outargument",
          {{"name", fmt::format("{}_{}", is_input ? "in" : "out", at)},
           {"dataType", data_type(is_input ? process.operands[at] : process.values[at - inputs]->type)},
           {"pass", "reference"}});
    }
    write_domain(function, domain_of(firings_of(process), hulls_[number].controls));
    write_domain(node, hulls_[number]);
  }

  void write_edge(Element adg, const FileEdge& edge) const {
    constexpr std::array kTypes = {"fifo", "BroadcastInOrder", "GenericOutOfOrder", "BroadcastOutOfOrder"};
    const Channel& channel = network_.channels[edge.channel];
    Attributes attributes = {{"name", channel.name},
                             {"fromPort", edge.writing_port},
                             {"fromNode", network_.processes[channel.producer].name},
                             {"toPort", edge.reading_port},
                             {"toNode", network_.processes[channel.consumer].name}};
    if (const std::optional<int64_t> size = channel.size.constant()) {
      attributes.emplace_back("size", Linear{.constant = *size}.text());
    } else {
      adg->InsertNewComment(fmt::format(" size: {} ", to_string(channel.size)).c_str());
    }
    const Element element = add(adg, "edge", attributes);
    add(element, "linearization", {{"type", kTypes[type_number(channel)]}});
    std::vector<std::string> rows;
    for (const Linear& row : edge.mapping) rows.push_back(row.row(columns_of(edge.reads)));
    add(element, "mapping", {{"matrix", matrix_text(rows)}});
  }

  const Network& network_;
  const Vocabulary words_;
  isl::set known_;  // What the file says of the parameters.
  std::vector<std::string> parameters_;
  std::vector<std::string> context_rows_;
  std::vector<std::string> divisions_;
  std::vector<Domain> hulls_;
  std::vector<FileEdge> edges_;
};

}  // namespace
}  // namespace sadg

std::string sadg_report(const Network& network) {
  tinyxml2::XMLDocument document;
  document.InsertEndChild(document.NewDeclaration());
  document.InsertEndChild(document.NewUnknown(
      R"(DOCTYPE sadg PUBLIC "-//LIACS//DTD ESPAM 1//EN" "http://www.liacs.nl/~cserc/dtd/espam_1.dtd")"));
  sadg::Writer(network).write(document.InsertEndChild(document.NewElement("sadg"))->ToElement());
  tinyxml2::XMLPrinter printer;
  document.Print(&printer);
  return printer.CStr();
}

}  // namespace kpnc
