#include "model/circuit/verify_circuit.hpp"

#include <algorithm>
#include <set>

#include "model/passes/invariants.hpp"

namespace kpnc {
namespace {

bool has_its_inputs(const Cell& cell) {
  const size_t count = cell.inputs.size();
  switch (cell.gate) {
    case Gate::Constant:
    case Gate::Input: return count == 0;
    case Gate::Wire: return count <= 1;
    case Gate::Operator: return count >= 2;
    case Gate::Resize:
    case Gate::ShiftLeft:
    case Gate::ShiftRight:
    case Gate::Not: return count == 1;
    case Gate::Mux: return count == 3;
    default: return count == 2;
  }
}

// `drivers` is the number of instance outputs that are connected to the net.
void verify_cell(const Invariants& check, const Module& module, Net net, size_t drivers) {
  const Cell& cell = module.cells[net];
  const auto is_condition = [&](Net some) { return Range{0, 1}.contains(module.cells[some].range); };
  check.require(has_its_inputs(cell), "a gate has its number of inputs");
  check.require(
      cell.gate == Gate::Constant ? cell.range.low == cell.range.high : cell.range.low <= cell.range.high,
      "a range holds a value, and that of a constant no other");
  check.require(cell.gate == Gate::Wire ? drivers + cell.inputs.size() == 1 : drivers == 0,
                "a net has one driver");
  check.require((cell.gate == Gate::Operator) == (cell.unit != nullptr), "an operator has a module");
  check.require(
      !cell.reset || (cell.gate == Gate::Register && cell.range.contains({*cell.reset, *cell.reset})),
      "a register resets to a value of its range");
  if (cell.gate == Gate::Register || cell.gate == Gate::Operator)
    check.require(is_condition(cell.inputs.back()), "an enable is one bit");
  if (cell.gate == Gate::Mux || cell.gate == Gate::Not)
    check.require(is_condition(cell.inputs[0]), "a condition is one bit");
  if (cell.gate == Gate::Equal || cell.gate == Gate::Less)
    check.require(is_condition(net), "a comparison is one bit");
}

// Looks for a combinational loop by a topological sort: the cells of a loop are never free of users.
bool has_logic_loop(const Module& module, const std::vector<bool>& is_live) {
  const auto inputs_of = [&](Net net) {
    const Cell& cell = module.cells[net];
    const bool is_logic =
        is_live[net] && cell.gate != Gate::Register && (!cell.unit || cell.unit->latency == 0);
    return is_logic ? std::span(cell.inputs).first(cell.inputs.size() - (cell.unit ? 1 : 0))
                    : std::span<const Net>();
  };
  std::vector<size_t> users(module.cells.size());
  for (Net net = 0; net < users.size(); ++net) {
    for (const Net input : inputs_of(net)) ++users[input];
  }
  std::vector<Net> unused;
  for (Net net = 0; net < users.size(); ++net) {
    if (users[net] == 0) unused.push_back(net);
  }
  for (size_t at = 0; at < unused.size(); ++at) {
    for (const Net input : inputs_of(unused[at])) {
      if (--users[input] == 0) unused.push_back(input);
    }
  }
  return unused.size() < users.size();
}

void verify_ports(const Invariants& check, const Module& module, const std::vector<Port>& ports) {
  std::set<std::pair<std::string, int>> names;
  for (const Port& port : ports) {
    check.at(port.name).require(port.net < module.cells.size() && port.bits >= 1,
                                "a port has a net and a width");
    check.at(port.name).require(names.emplace(port.name, port.lane).second, "a port has a name of its own");
  }
}

void verify_module(const Invariants& check, const Module& module) {
  verify_ports(check, module, module.ports);
  check.require(module.ports.size() >= 2 && module.ports[0].net == kClock && module.ports[1].net == kResetN,
                "a module starts with its clock and its reset");
  for (const Port& port : module.ports) {
    const Cell& cell = module.cells[port.net];
    check.at(port.name).require(
        port.is_output || (cell.gate == Gate::Input && cell.range.bits() == port.bits),
        "an input is a cell of its width");
  }
  std::vector<size_t> drivers(module.cells.size());
  for (const Instance& instance : module.instances) {
    verify_ports(check.at(instance.name), module, instance.ports);
    for (const Port& port : instance.ports) drivers[port.net] += port.is_output ? 1 : 0;
  }
  for (Net net = 0; net < module.cells.size(); ++net) {
    const Cell& cell = module.cells[net];
    const Net end = cell.gate == Gate::Wire || cell.gate == Gate::Register ? module.cells.size() : net;
    check.require(std::ranges::all_of(cell.inputs, [&](Net input) { return input < end; }),
                  "a gate comes after its inputs");
  }
  // Pipelining leaves the original logic behind as dead cells, which need not be valid.
  const std::vector<bool> is_live = live_cells(module);
  for (Net net = 0; net < module.cells.size(); ++net) {
    if (is_live[net]) verify_cell(check.at(fmt::format("%{}", net)), module, net, drivers[net]);
  }
  check.require(!has_logic_loop(module, is_live), "every loop passes through a register");
}

void verify_part(const Invariants& check, const Module& top, const Module& part) {
  verify_module(check, part);
  check.require(std::ranges::count(top.instances, part.name, &Instance::module) == 1,
                "the top module holds a part once");
  const auto is_same = [](const Port& a, const Port& b) {
    return a.name == b.name && a.bits == b.bits && a.is_output == b.is_output;
  };
  const Instance& instance = *std::ranges::find(top.instances, part.name, &Instance::module);
  check.require(std::ranges::is_permutation(instance.ports, part.ports, is_same),
                "an instance has its module's ports");
  for (const Port& port : instance.ports)
    check.at(port.name).require(top.cells[port.net].range.bits() == port.bits,
                                "both ends of a link have one width");
}

}  // namespace

void verify(const Circuit& circuit, std::string_view after_pass) {
  const Invariants whole(after_pass);
  verify_module(whole.at(circuit.top.name), circuit.top);
  for (const ProcessPart& process : circuit.processes) {
    verify_part(whole.at(process.name), circuit.top, process.module);
    for (const Module& element : process.elements) verify_module(whole.at(element.name), element);
  }
  for (const ChannelPart& channel : circuit.channels) {
    if (!channel.module) continue;
    whole.at(channel.name).require(channel.capacity >= 1, "a channel has a place");
    verify_part(whole.at(channel.name), circuit.top, *channel.module);
  }
  for (const StreamPort& stream : circuit.streams) {
    const auto is_lane = [&](const Port& port) {
      return port.name == stream.name + "_tdata" && port.bits == stream.bits() &&
             port.is_output == stream.is_output;
    };
    whole.at(stream.name)
        .require(std::ranges::count_if(circuit.top.ports, is_lane) == std::ssize(stream.lanes),
                 "the top module has each lane of a stream");
  }
}

}  // namespace kpnc
