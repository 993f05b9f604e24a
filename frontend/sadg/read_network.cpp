#include "frontend/sadg/read_network.hpp"

#include <fmt/core.h>
#include <tinyxml2.h>

#include <algorithm>

#include "frontend/sadg/file_network.hpp"
#include "model/support/work_limit.hpp"

namespace kpnc {
namespace sadg {
namespace {

using Element = const tinyxml2::XMLElement*;

std::vector<Element> children(Element parent, const char* name) {
  std::vector<Element> found;
  for (Element child = parent->FirstChildElement(name); child != nullptr;
       child = child->NextSiblingElement(name))
    found.push_back(child);
  return found;
}

std::string optional_text(Element element, const char* attribute) {
  const char* value = element->Attribute(attribute);
  return value == nullptr ? "" : value;
}

// What the names in a node's matrices and expressions mean.
struct Scope {
  std::vector<std::string> indices;
  std::map<std::string, isl::pw_aff> controls;
};

class Reader {
 public:
  Reader(std::shared_ptr<const SourceFile> file, const ParameterValues& fixed)
      : file_(std::move(file)), fixed_(fixed) {}

  FileNetwork read(Element root) {
    const std::string_view dialect = root->Name();
    if (dialect != "sadg" && dialect != "adg" && dialect != "model") {
      throw UserError("network-file", at(root), fmt::format("<{}> does not hold a process network", dialect),
                      "kpnc reads <sadg> and <adg>, and Compaan's <model>.");
    }
    const Element top = dialect == "sadg" ? child(root, "adg") : root;
    if (top != root && top->NextSiblingElement("adg") != nullptr)
      throw UserError("network-file", at(top->NextSiblingElement("adg")), "the file holds a second network",
                      "Give each its own file.");
    network_.kernel = {.name = text(top, "name"), .location = at(top)};
    read_parameters(top);
    const bool is_compaan = dialect == "model";
    for (const Element node : children(top, is_compaan ? "entity" : "node"))
      limit_analysis(at(node), [&] { is_compaan ? read_entity(node) : read_node(node); });
    for (const Element edge : children(top, is_compaan ? "link" : "edge"))
      is_compaan ? read_link(edge) : read_edge(edge);
    if (network_.nodes.empty()) throw UserError("network-file", at(top), "the network has no nodes");
    return network_;
  }

 private:
  // tinyxml2 keeps no columns.
  Location at(Element element) const { return {file_, element->GetLineNum(), 1}; }

  Element child(Element parent, const char* name) const {
    const Element found = parent->FirstChildElement(name);
    if (found == nullptr)
      throw UserError("network-file", at(parent), fmt::format("<{}> has no <{}>", parent->Name(), name));
    return found;
  }

  std::string text(Element element, const char* attribute) const {
    const char* value = element->Attribute(attribute);
    if (value == nullptr)
      throw UserError("network-file", at(element),
                      fmt::format("<{}> has no attribute {}", element->Name(), attribute));
    return value;
  }

  std::vector<std::string> names(Element element, const char* attribute) const {
    return parse_names(optional_text(element, attribute), at(element));
  }

  Matrix matrix(Element element) const { return parse_matrix(text(element, "matrix"), at(element)); }

  void assume(const isl::set& condition, Element element) {
    isl::set& context = network_.kernel.context;
    context = context.intersect(condition).coalesce();
    if (!context.is_empty()) return;
    throw UserError("network-file", at(element),
                    fixed_.empty() ? "no values of the parameters meet these bounds"
                                   : fmt::format("these bounds rule out {}", parameters_text(fixed_)));
  }

  void read_parameters(Element top) {
    for (const Element parameter : children(top, "parameter")) {
      const std::string name = text(parameter, "name");
      if (!is_name(name) || parameters_.contains(name))
        throw UserError("network-file", at(parameter),
                        fmt::format("\"{}\" cannot be the name of a new parameter", name));
      const bool is_fixed = fixed_.contains(name);
      const isl::pw_aff value = is_fixed ? constant_aff(fixed_.at(name)) : parameter_aff(name);
      parameters_.emplace(name, value);
      if (!is_fixed) network_.kernel.parameters.push_back(name);
      // The format writes "no bound" as the lowest or the highest integer.
      const auto bound = [&](const char* attribute) {
        const char* given = parameter->Attribute(attribute);
        const int64_t number = given == nullptr ? INT32_MAX : parse_integer(given, at(parameter));
        return std::abs(number) >= INT32_MAX ? value : constant_aff(number);
      };
      assume(value.ge_set(bound("lb")).intersect(value.le_set(bound("ub"))), parameter);
    }
    for (const auto& [name, value] : fixed_) {
      if (!parameters_.contains(name))
        throw UserError("no-such-name", at(top), fmt::format("the network has no parameter {}", name));
    }
  }

  isl::pw_aff value_of(const std::string& name, const Scope& scope, Element user) const {
    const size_t rank = scope.indices.size();
    if (const auto index = std::ranges::find(scope.indices, name); index != scope.indices.end())
      return coordinate(rank, static_cast<size_t>(index - scope.indices.begin()));
    if (scope.controls.contains(name)) return scope.controls.at(name);
    if (parameters_.contains(name)) return extend(parameters_.at(name), rank);
    throw UserError("network-file", at(user),
                    fmt::format("{} is not an index, a parameter or a control defined before", name));
  }

  std::vector<isl::pw_aff> values_of(Element element, const char* attribute, const Scope& scope) const {
    std::vector<isl::pw_aff> values;
    for (const std::string& name : names(element, attribute))
      values.push_back(value_of(name, scope, element));
    return values;
  }

  isl::pw_aff expression(Element element, const char* attribute, const Scope& scope) const {
    return parse_expression(
        text(element, attribute), scope.indices.size(),
        [&](const std::string& name) { return value_of(name, scope, element); }, at(element));
  }

  isl::set constrained(Element element, const std::vector<isl::pw_aff>& columns, size_t rank) const {
    isl::set points = tuple_space(rank).universe_set();
    for (const std::vector<int64_t>& row : matrix(element)) {
      if (row.size() != columns.size() + 2) {
        throw UserError("network-file", at(element),
                        fmt::format("a row has {} entries, not {}", row.size(), columns.size() + 2),
                        "It needs a flag, an entry for each name that its domain lists, and a constant.");
      }
      if (row[0] != 0 && row[0] != 1)
        throw UserError("network-file", at(element), fmt::format("a row starts with {}", row[0]),
                        "Its flag is 0 for == and 1 for >=.");
      const isl::pw_aff value = row_value(row, 1, columns, rank);
      const isl::pw_aff zero = constant_on(rank, 0);
      points = points.intersect(row[0] == 0 ? value.eq_set(zero) : value.ge_set(zero));
    }
    return points;
  }

  // `bound` lists the columns and holds the constraints: a <linearbound>, or Compaan's <domain>.
  std::vector<Piece> pieces_in(Element bound, const char* controls, const Scope& scope) {
    const size_t rank = scope.indices.size();
    Piece piece{tuple_space(rank).universe_set(), values_of(bound, "index", scope),
                values_of(bound, controls, scope), values_of(bound, "parameter", scope)};
    for (const Element context : children(bound, "context"))
      assume(constrained(context, piece.parameters, rank).params(), context);
    std::vector<isl::pw_aff> columns = piece.indices;
    columns.insert(columns.end(), piece.controls.begin(), piece.controls.end());
    columns.insert(columns.end(), piece.parameters.begin(), piece.parameters.end());
    child(bound, "constraint");
    std::vector<Piece> pieces;
    for (const Element constraint : children(bound, "constraint")) {
      piece.points = constrained(constraint, columns, rank);
      pieces.push_back(piece);
    }
    return pieces;
  }

  void add_node(FileNode node) {
    if (std::ranges::count(network_.nodes, node.name, &FileNode::name) != 0)
      throw UserError("network-file", node.location, fmt::format("there are two nodes named {}", node.name));
    network_.nodes.push_back(std::move(node));
  }

  void add_port(const std::string& name, const Port& port) {
    if (!network_.ports.emplace(name, port).second)
      throw UserError("network-file", port.location, fmt::format("there are two ports named {}", name));
  }

  bool lists_first_reads_only(Element parent) const {
    const Element linearization = child(parent, "linearization");
    const std::string type = text(linearization, "type");
    if (type == "sticky_fifo" || type == "BroadcastInOrder") return true;
    if (type == "fifo" || type == "shift_register" || type == "GenericOutOfOrder" ||
        type == "BroadcastOutOfOrder")
      return false;
    throw UserError(
        "network-file", at(linearization), fmt::format("\"{}\" is not a type of channel", type),
        "The types are fifo, shift_register, sticky_fifo, BroadcastInOrder, GenericOutOfOrder and "
        "BroadcastOutOfOrder.");
  }

  // The <sadg> dialect.

  std::vector<Piece> domain_in(Element parent, Scope& scope) {
    const Element domain = child(parent, "domain");
    const auto refuse_dynamic = [&](Element element) {
      throw UserError("network-file", at(element), "this domain depends on data",
                      "kpnc analyses static networks only.");
    };
    for (const Element filter : children(domain, "filterset")) {
      if (!matrix(child(filter, "constraint")).empty()) refuse_dynamic(filter);
    }
    std::vector<Piece> pieces;
    for (const Element bound : children(domain, "linearbound")) {
      if (!names(bound, "dynamicControl").empty()) refuse_dynamic(bound);
      for (const Element control : children(bound, "control"))
        scope.controls.insert_or_assign(text(control, "name"), expression(control, "exp", scope));
      // If a <linearbound> has several constraint matrices, ESPAM, which reads these files too, keeps the
      // last.
      pieces.push_back(pieces_in(bound, "staticControl", scope).back());
    }
    return pieces;
  }

  void read_node(Element element) {
    Scope scope{names(child(child(element, "domain"), "linearbound"), "index")};
    const auto points_in = [&](Element parent) {
      return points_of(domain_in(parent, scope), scope.indices.size());
    };
    const isl::set domain = points_in(element);
    const Element function = element->FirstChildElement("function");
    const bool has_own_domain = function != nullptr && function->FirstChildElement("domain") != nullptr;
    FileNode node{text(element, "name"), at(element), scope.indices, domain,
                  has_own_domain ? points_in(function) : domain};
    if (function != nullptr) {
      for (const Element argument : children(function, "inargument"))
        node.arguments.push_back(text(argument, "name"));
    }
    for (const Element copy : children(element, "invar")) {
      node.copies.push_back(
          {optional_text(copy, "realName"), text(child(copy, "bindvariable"), "name"), points_in(copy)});
    }
    for (const bool is_input : {true, false}) {
      for (const Element port : children(element, is_input ? "inport" : "outport")) {
        std::vector<std::string> variables;
        for (const Element bound : children(port, "bindvariable")) variables.push_back(text(bound, "name"));
        add_port(text(port, "name"),
                 {at(port), network_.nodes.size(), is_input, variables,
                  optional_text(child(port, "bindvariable"), "dataType"), domain_in(port, scope)});
      }
    }
    add_node(node);
  }

  void read_edge(Element edge) {
    const Element mapping = child(edge, "mapping");
    Link link{text(edge, "name"), at(edge),    text(edge, "fromPort"),      text(edge, "toPort"),
              matrix(mapping),    at(mapping), lists_first_reads_only(edge)};
    if (const std::string size = optional_text(edge, "size"); !size.empty() && size != "-1")
      link.size = parse_integer(size, at(edge));
    network_.links.push_back(link);
  }

  // Compaan's <model> dialect.

  std::vector<Piece> statement_domain(Element statement, Scope& scope) {
    for (const Element index : children(statement, "index"))
      scope.controls.insert_or_assign(text(index, "key"), expression(index, "exp", scope));
    std::vector<Piece> pieces = pieces_in(child(statement, "domain"), "control", scope);
    for (const Element filter : children(statement, "filter")) {
      const isl::pw_aff value = expression(filter, "exp", scope);
      const isl::pw_aff zero = constant_on(scope.indices.size(), 0);
      const std::string type = text(filter, "type");
      if (type != "EQU" && type != "GEQ" && type != "LEQ")
        throw UserError("network-file", at(filter),
                        fmt::format("the type of a filter is EQU, GEQ or LEQ, not \"{}\"", type));
      const isl::set passing = type == "EQU"   ? value.eq_set(zero)
                               : type == "GEQ" ? value.ge_set(zero)
                                               : value.le_set(zero);
      for (Piece& piece : pieces) piece.points = piece.points.intersect(passing);
    }
    return pieces;
  }

  void read_entity(Element entity) {
    const Element assignment = child(entity, "assignstatement");
    Scope scope{names(child(assignment, "domain"), "index")};
    const isl::set domain = points_of(statement_domain(assignment, scope), scope.indices.size());
    FileNode node{text(entity, "name"), at(entity), scope.indices, domain, domain};
    for (const bool is_input : {true, false}) {
      for (const Element port : children(entity, is_input ? "ipdstatement" : "opdstatement")) {
        add_port(text(port, "port"), {at(port),
                                      network_.nodes.size(),
                                      is_input,
                                      {text(port, "arg")},
                                      "",
                                      statement_domain(port, scope)});
        if (!is_input) continue;
        node.arguments.push_back(text(port, "arg"));
        input_statements_[text(port, "port")] = port;
      }
    }
    add_node(node);
  }

  // A link runs from the reader to the writer, and the reader holds its mapping and type.
  void read_link(Element element) {
    Link link{text(element, "name"), at(element), text(element, "to"), text(element, "from")};
    if (const auto reader = input_statements_.find(link.reading_port); reader != input_statements_.end()) {
      const Element mapping = child(child(reader->second, "domain"), "mapping");
      link.mapping = matrix(mapping);
      link.mapping_location = at(mapping);
      link.lists_first_reads_only = lists_first_reads_only(reader->second);
    }
    for (const Element property : children(element, "property")) {
      if (optional_text(property, "name") == "doc") link.type = optional_text(property, "type");
    }
    network_.links.push_back(link);
  }

  std::shared_ptr<const SourceFile> file_;
  const ParameterValues& fixed_;
  FileNetwork network_;
  std::map<std::string, isl::pw_aff> parameters_;
  std::map<std::string, Element> input_statements_;  // By the name of their port.
};

std::string_view fault_of(tinyxml2::XMLError error) {
  switch (error) {
    case tinyxml2::XML_ERROR_EMPTY_DOCUMENT: return "the file is empty";
    case tinyxml2::XML_ERROR_MISMATCHED_ELEMENT: return "this element is closed by the wrong tag";
    case tinyxml2::XML_ERROR_PARSING_ATTRIBUTE:
      return "an attribute is not of the form name=\"value\", or is repeated";
    case tinyxml2::XML_ERROR_PARSING_COMMENT: return "this comment never ends";
    case tinyxml2::XML_ERROR_PARSING_TEXT: return "this text is not inside an element that ends";
    case tinyxml2::XML_ERROR_PARSING_DECLARATION:
      return "the <?xml ...?> declaration must be whole and come first";
    case tinyxml2::XML_ELEMENT_DEPTH_EXCEEDED: return "elements are nested too deeply";
    default: return "this element is broken or never ends";
  }
}

}  // namespace
}  // namespace sadg

Prdg read_network(const std::shared_ptr<const SourceFile>& file, const ParameterValues& fixed) {
  if (file->text.find('\0') != std::string::npos)
    throw UserError("text-encoding", {file}, "the file holds zero bytes, as UTF-16 and binary files do",
                    "Save it as UTF-8.");
  // tinyxml2 counts only line feeds as the ends of lines.
  std::string text = file->text;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';
  }
  tinyxml2::XMLDocument document;
  if (document.Parse(text.data(), text.size()) != tinyxml2::XML_SUCCESS) {
    throw UserError("network-file", {file, document.ErrorLineNum(), 1},
                    fmt::format("malformed XML: {}", sadg::fault_of(document.ErrorID())));
  }
  const sadg::Element root = document.RootElement();
  if (root == nullptr) throw UserError("network-file", {file}, "malformed XML: the file holds no element");
  if (const sadg::Element second = root->NextSiblingElement(); second != nullptr)
    throw UserError("network-file", {file, second->GetLineNum(), 1}, "malformed XML: a second root element");
  return sadg::join_ports(sadg::Reader(file, fixed).read(root));
}

}  // namespace kpnc
