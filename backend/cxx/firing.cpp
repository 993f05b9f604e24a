#include "backend/cxx/firing.hpp"

#include <algorithm>
#include <set>

#include "backend/report/summary.hpp"

namespace kpnc::cxx {

std::string token_type(const Channel& channel) {
  return channel.is_order_only ? "bool" : c::type_name(channel.token);
}

std::string describe(const Network& network, const Channel& channel) {
  return fmt::format("{}: {}, from {} to {}",
                     channel.is_order_only ? "order only" : cargo_text(network, channel),
                     channel.classification.type_name(), network.processes[channel.producer].name,
                     network.processes[channel.consumer].name);
}

void quote_process(c::Writer& out, const Network& network, const Process& process) {
  if (process.stream) return out.comment(fmt::format("{} {}.", process.name, role_text(network, process)));
  if (process.kind == NodeKind::Tap) return out.comment(process.name + " passes tokens on, for reuse.");
  if (process.statements.empty()) return out.quote_source(process.location);
  std::set<std::string> quoted;
  for (const Location& statement : process.statements) {
    if (quoted.insert(c::short_place(statement)).second) out.quote_source(statement);
  }
}

Firing::Firing(c::Writer& out, c::Names scope, const Network& network, size_t process,
               const ParameterValues& sizes, const c::ParameterNames& parameters)
    : out_(out),
      scope_(std::move(scope)),
      network_(network),
      process_(network.processes[process]),
      control_(at_sizes(control_of(network, process), sizes)),
      syntax_(c::index_syntax(parameters, c::claim_counters(scope_, process_.counters))) {}

std::vector<std::string> Firing::elements_in(const std::string& array) const {
  std::vector<std::string> elements;
  for (const StreamLane& lane : control_.lanes)
    elements.push_back(fmt::format("{}[{}]", array, text(lane.offset)));
  return elements;
}

void Firing::declare_operands(const std::vector<std::string>& elements) {
  std::vector<std::string> wishes(process_.operands.size());
  bool keeps_order = false;
  for (const InputPort& port : control_.inputs) {
    const Channel& channel = network_.channels[port.channel];
    keeps_order = keeps_order || channel.is_order_only;
    if (!channel.is_order_only && wishes[channel.operand].empty())
      wishes[channel.operand] = variable_of(network_, channel);
  }
  for (const OutputPort& port : control_.outputs)
    keeps_order = keeps_order || network_.channels[port.channel].is_order_only;
  std::set<size_t> used;
  for (const ExprPtr& node : in_evaluation_order(roots_of(process_))) {
    if (node->op == Op::Operand) used.insert(node->slot);
  }
  for (size_t at = 0; at < wishes.size(); ++at) {
    const Type& type = process_.operands[at];
    operands_.push_back(scope_.claim(wishes[at].empty() ? "token" : wishes[at]));
    const IndexExpr is_element = process_.kind == NodeKind::Source ? control_.lanes[at].when : 0;
    out_.line("{}{} {} = {};", control_.lanes.size() > 1 || !used.contains(at) ? "KPNC_UNUSED " : "",
              c::type_name(type), operands_.back(), is_element == 1 ? elements[at] : c::literal(type));
    if (is_element != 1 && is_element != 0)
      print_if(is_element, operands_.back() + " = " + elements[at] + ";");
  }
  if (keeps_order) out_.line("KPNC_UNUSED bool {} = false;", turn_ = scope_.claim("turn"));
}

const std::string& Firing::operand(const InputPort& port) const {
  const Channel& channel = network_.channels[port.channel];
  return channel.is_order_only ? turn_ : operands_[channel.operand];
}

void Firing::compute(const c::KernelPrinter& printer, const std::vector<std::string>& states,
                     const decltype(c::GraphSyntax::element)& element) {
  c::GraphSyntax graph{.operands = operands_,
                       .state = [&](size_t state) { return "&" + states[state]; },
                       .element = element,
                       .on_failure = [](const std::string& number) { return "kpnc_fail(" + number + ");"; }};
  for (const IndexExpr& index : control_.indices) graph.indices.push_back(text(index));
  for (const IndexExpr& test : control_.tests) graph.tests.push_back(text(test));
  values_ = printer.print_computation(out_, scope_, process_, graph);
  // SystemC passes a token by its address, so each value needs a variable of exactly its channel's type.
  for (size_t at = 0; at < values_.size(); ++at) {
    const Expr& root = *process_.values[at];
    if (root.op == Op::Operand || root.op == Op::Result || (values_.size() > 1 && root.op != Op::Constant))
      continue;
    const std::string name = scope_.claim("value");
    out_.line("KPNC_UNUSED const {} {} = {};", c::type_name(root.type), name, values_[at]);
    values_[at] = name;
  }
}

const std::string& Firing::value(const OutputPort& port) const {
  const Channel& channel = network_.channels[port.channel];
  return channel.is_order_only ? turn_ : values_[channel.value];
}

void Firing::print_if(const IndexExpr& condition, const std::string& statement) {
  if (condition == 1) {
    out_.line("{}", statement);
  } else if (condition != 0) {
    out_.line("if ({}) {}", text(condition), statement);
  }
}

}  // namespace kpnc::cxx
