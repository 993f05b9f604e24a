#include "transform/array_circuit/element_circuit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "transform/circuit/datapath/datapath.hpp"
#include "transform/circuit/datapath/operations.hpp"
#include "transform/circuit/netlist/pipeline.hpp"
#include "transform/circuit/process/checks.hpp"

namespace kpnc {
namespace {

using enum ElementPort::Purpose;

// As-late-as-possible scheduling: the last stage for each net that delays no root.
std::map<Net, int> latest_stages(const Module& module, const Pipeline& pipeline,
                                 const std::vector<Net>& roots, const Timing& timing) {
  std::map<Net, int> latest;
  for (const Net root : roots) latest[root] = pipeline.arrival(root).stage;
  for (Net net = module.cells.size(); net-- > 0;) {
    const Cell& cell = module.cells[net];
    if (!latest.contains(net) || cell.gate <= Gate::Register) continue;
    const int latency = cell.unit ? cell.unit->latency : 0;
    const Arrival own_arrival = pipeline.arrival(net);
    const double rest = latency > 0 ? delay_of(module, net, timing) : own_arrival.delay;
    for (const Net input : cell.inputs) {
      const Arrival ready = pipeline.arrival(input);
      const bool needs_register =
          ready.stage < own_arrival.stage - latency && ready.delay > 0 && ready.delay + rest > timing.budget;
      const int stage = latest.at(net) - latency - (needs_register ? 1 : 0);
      int& known = latest.try_emplace(input, stage).first->second;
      known = std::min(known, stage);
    }
  }
  return latest;
}

class ElementBuilder {
 public:
  ElementBuilder(const ElementCode& code, const CircuitOptions& options)
      : code_(code), numbers_(builder_, options), pipeline_(builder_, builder_.constant(1), options.timing) {}

  ElementCircuit build(const Kernel& kernel) && {
    const std::vector<Number> values = build_datapath(numbers_, kernel, code_.values, leaves());
    for (size_t at = 0; at < values.size(); ++at) {
      const Datum& result = code_.results[at];
      const Format format = Format::of(result.type, result.values);
      outputs_.push_back({fmt::format("{}_out{}", identifier(result.name), at),
                          {Result, at},
                          stored_bits(numbers_, values[at], format, result.type),
                          format.bits()});
    }
    builder_.set_location({});
    schedule();
    for (const End& input : inputs_) made_.ports[input.name] = placed(input);
    for (const End& output : outputs_) {
      const ElementPort port = made_.ports[output.name] = placed(output);
      builder_.output(output.name, pipeline_.at(output.net, port.stage), output.bits);
      made_.depth = std::max(made_.depth, port.stage);
    }
    made_.longest_delay = pipeline_.longest_delay() + kRegisterOverhead;
    made_.module = std::move(builder_.module());
    return std::move(made_);
  }

 private:
  struct End {
    std::string name;
    ElementPort port;
    Net net;
    int bits;
  };

  ElementPort placed(const End& end) const {
    return {end.port.purpose, end.port.number, pipeline_.arrival(end.net).stage};
  }

  Net add_input(const std::string& name, ElementPort::Purpose purpose, size_t number, int bits) {
    const std::string port = name + std::to_string(number);
    return inputs_.emplace_back(End{port, {purpose, number}, builder_.input(port, bits), bits}).net;
  }

  DatapathLeaves leaves() {
    DatapathLeaves all;
    for (const Datum& operand : code_.operands) {
      const Format format = Format::of(operand.type, operand.values);
      const Net bits =
          add_input(identifier(operand.name) + "_in", Operand, all.operands.size(), format.bits());
      all.operands.push_back(numbers_.unpack(bits, format));
    }
    while (all.tests.size() < code_.tests) all.tests.push_back(add_input("test", Test, all.tests.size(), 1));
    for (const ValueRange& index : code_.indices) {
      const Format format = Format::of(Kind::I64, index);
      all.indices.push_back(
          numbers_.unpack(add_input("index", Index, all.indices.size(), format.bits()), format).net);
    }
    all.fail = [this](const Note& check, Net fails) {
      if (builder_.value_of(fails) == 0) return;
      outputs_.push_back(
          {fmt::format("fails{}", made_.checks.size()), {Check, made_.checks.size()}, fails, 1});
      made_.checks.push_back(check);
    };
    return all;
  }

  void schedule() {
    std::vector<Net> roots;
    for (const End& output : outputs_) roots.push_back(output.net);
    pipeline_.schedule(roots);
    const std::map<Net, int> latest =
        latest_stages(builder_.module(), pipeline_, roots, numbers_.options.timing);
    std::vector<Feedback> starts;
    for (const End& input : inputs_) {
      if (latest.contains(input.net))
        starts.push_back(
            {.read = input.net, .written = builder_.constant(0), .first_stage = latest.at(input.net)});
    }
    pipeline_.schedule(roots, starts);
  }

  const ElementCode& code_;
  ModuleBuilder builder_;
  Numbers numbers_;
  Pipeline pipeline_;
  ElementCircuit made_;
  std::vector<End> inputs_, outputs_;
};

// Propagates constant bits through registers and gates, and removes the multiplexers that they decide.
void fold_conditions(std::vector<Cell>& cells) {
  const auto truth_of = [&](Net net) {
    const Cell& cell = cells[net];
    return cell.gate == Gate::Constant && kCondition.contains(cell.range) ? std::optional(cell.range.low == 1)
                                                                          : std::nullopt;
  };
  for (Cell& cell : cells) {
    const auto become = [&](Net net) {
      const std::optional<bool> truth = cell.range == kCondition ? truth_of(net) : std::nullopt;
      cell = truth ? Cell{Gate::Constant, cells[net].range} : Cell{Gate::Resize, cell.range, {net}};
    };
    if (!cell.inputs.empty() && truth_of(cell.inputs[0])) {
      const bool holds = cells[cell.inputs[0]].range.low == 1;
      if (cell.gate == Gate::Mux) become(cell.inputs[holds ? 1 : 2]);
      if (cell.gate == Gate::Register) become(cell.inputs[0]);
      if (cell.gate == Gate::Not) cell = {Gate::Constant, holds ? Range{0, 0} : Range{1, 1}};
    }
    for (size_t at = 0;
         at < 2 && (cell.gate == Gate::And || cell.gate == Gate::Or) && cell.range == kCondition; ++at) {
      const std::optional<bool> truth = truth_of(cell.inputs[at]);
      if (truth && kCondition.contains(cells[cell.inputs[1 - at]].range))
        become(cell.inputs[*truth == (cell.gate == Gate::Or) ? at : 1 - at]);
    }
  }
}

}  // namespace

int ElementCircuit::stage_of(ElementPort::Purpose purpose, size_t number) const {
  const auto is_it = [&](const auto& port) {
    return port.second.purpose == purpose && port.second.number == number;
  };
  return std::ranges::find_if(ports, is_it)->second.stage;
}

int64_t ElementCircuit::latency_of(const Carry& carry) const {
  return stage_of(Result, carry.value) + 1 - stage_of(Operand, carry.operand);
}

ElementCircuit element_circuit(const ElementCode& code, const Kernel& kernel, const CircuitOptions& options) {
  return ElementBuilder(code, options).build(kernel);
}

Module specialised(const ElementCircuit& element, const ElementKind& kind) {
  Module module = element.module;
  std::vector<Port> inputs;
  std::erase_if(module.ports, [&](const Port& port) {
    if (port.net <= kResetN && !port.is_output) return false;
    const ElementPort& role = element.ports.at(port.name);
    if (port.is_output) return role.purpose == Result && !kind.gives[role.number];
    if (role.purpose == Test && kind.tests[role.number]) {
      module.cells[port.net] = {Gate::Constant, *kind.tests[role.number] ? Range{1, 1} : Range{0, 0}};
    } else {
      inputs.push_back(port);
    }
    return true;
  });
  fold_conditions(module.cells);
  const std::vector<bool> is_live = live_cells(module);
  std::erase_if(inputs, [&](const Port& port) { return !is_live[port.net]; });
  module.ports.insert(module.ports.begin() + 2, inputs.begin(), inputs.end());
  return module;
}

}  // namespace kpnc
