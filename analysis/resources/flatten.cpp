#include "analysis/resources/flatten.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "analysis/resources/logic/adders.hpp"
#include "analysis/resources/logic/multipliers.hpp"
#include "analysis/resources/logic/words.hpp"
#include "analysis/resources/net_use.hpp"
#include "analysis/resources/parts/custom_operators.hpp"
#include "analysis/resources/parts/library.hpp"
#include "analysis/resources/parts/memories.hpp"

namespace kpnc::logic {
namespace {

struct Flattening {
  // Adds an instance as a Block, and its outputs to the pins. Instances of one kind with the same parameters
  // and constant inputs share a graph, so `build` runs only for the first.
  void add_shared(Graph& outer, std::string kind, Pins& pins,
                  const std::function<void(Graph&, Pins&)>& build) {
    Graph graph(outer.device());
    Pins inner = pins;
    Word inputs;
    std::map<Bit, Bit> inner_bits{{kZero, kZero}, {kOne, kOne}};
    for (auto& [name, word] : inner.words) {
      for (Bit& bit : word) {
        const auto [place, is_new] = inner_bits.try_emplace(outer.resolved(bit));
        if (is_new) {
          place->second = graph.open(1)[0];
          inputs.push_back(place->first);
        }
        bit = place->second;
      }
    }
    for (const Parameter& parameter : pins.parameters) kind += " " + std::to_string(parameter.value);
    const auto [found, is_new] = known.try_emplace({kind, inner.words});
    auto& [number, outputs] = found->second;
    if (is_new) {
      build(graph, inner);
      for (const auto& [name, word] : inner.words) {
        if (!pins.words.contains(name)) graph.add_outputs(outputs[name] = word);
      }
      number = design.size();
      design.push_back(std::move(graph));
    }
    const Word results = outer.block({inputs, {}, number}, design[number].outputs.size());
    auto result = results.begin();
    for (const auto& [name, word] : outputs) {
      for (Bit& bit : pins.words[name] = word) {
        if (!bit.is_constant()) bit = *result;
        ++result;
      }
    }
  }

  using Words = std::map<std::string, Word>;

  const Submodules& submodules;
  FlatDesign design;
  // By a module and its inputs: the number of its graph, and its outputs there.
  std::map<std::pair<std::string, Words>, std::pair<size_t, Words>> known;
};

// Follows what backend/verilog/print_module.cpp prints for each gate.
class ModuleLogic {
 public:
  ModuleLogic(Flattening& flattening, Graph& graph, const Module& module)
      : flattening_(flattening),
        graph_(graph),
        module_(module),
        uses_(uses_of(module)),
        words_(module.cells.size()) {}

  // Connects the module's inputs to the pins, and adds its outputs to them.
  void build(Pins& pins) {
    for (const Port& port : module_.ports) {
      if (!port.is_output && pins.words.contains(port.name)) words_[port.net] = lane_of(pins, port);
    }
    for (Net net = 0; net < words_.size(); ++net) {
      const Cell& cell = module_.cells[net];
      if (uses_[net].bits == 0 || (cell.inputs.empty() && cell.gate != Gate::Constant)) continue;
      const Word value = extended(value_of(net), width(net));
      graph_.define(words_[net], value);
      words_[net] = value;
    }
    for (const Instance& instance : module_.instances) add_instance(instance);
    for (const Port& port : module_.ports) {
      if (port.is_output) set_lane(pins, port);
    }
  }

 private:
  size_t width(Net net) const { return static_cast<size_t>(module_.cells[net].range.bits()); }
  bool is_signed(Net net) const { return module_.cells[net].range.is_signed(); }

  // A net that has not been built yet gets placeholder bits, which are defined later.
  Word word(Net net, size_t bits) {
    if (words_[net].empty()) words_[net] = graph_.open(width(net));
    return extended(words_[net], bits, is_signed(net));
  }
  Word word(Net net) { return word(net, width(net)); }
  Bit bit(Net net) { return word(net, 1)[0]; }

  Word lane_of(const Pins& pins, const Port& port) const {
    const auto bits = static_cast<size_t>(port.bits);
    return slice(pins.word(port.name), static_cast<size_t>(port.lane) * bits, bits);
  }

  void set_lane(Pins& pins, const Port& port) {
    const auto bits = static_cast<size_t>(port.bits);
    Word& all_lanes = pins.words[port.name];
    all_lanes.resize(bits * static_cast<size_t>(port.lanes));
    std::ranges::copy(word(port.net, bits), all_lanes.begin() + ptrdiff_t{port.lane} * port.bits);
  }

  void add_instance(const Instance& instance) {
    Pins pins{instance.parameters};
    for (const Port& port : instance.ports) {
      if (!port.is_output) set_lane(pins, port);
      if (port.is_output) pins.feeds_only_a_register = uses_[port.net].feeds_only_a_register;
    }
    const size_t input_count = pins.words.size();
    const auto& [parts, elements] = flattening_.submodules;
    if (const auto part = parts.find(instance.module); part != parts.end()) {
      ModuleLogic(flattening_, graph_, *part->second).build(pins);
    } else if (const auto element = elements.find(instance.module); element != elements.end()) {
      flattening_.add_shared(graph_, instance.module, pins, [&](Graph& graph, Pins& inner) {
        ModuleLogic(flattening_, graph, *element->second).build(inner);
      });
    } else {
      add_library_module(graph_, instance.module, pins);
    }
    if (pins.words.size() == input_count) {
      // An unknown module may read all that it is given.
      for (const auto& [name, input] : pins.words) graph_.add_outputs(input);
    }
    for (const Port& port : instance.ports) {
      if (port.is_output && pins.words.contains(port.name))
        graph_.define(word(port.net), lane_of(pins, port));
    }
  }

  Word value_of(Net net) {
    const Cell& cell = module_.cells[net];
    const size_t bits = width(net), amount = static_cast<size_t>(cell.amount);
    if (cell.gate == Gate::Constant) return constant(cell.range.low, bits);
    const Net a = cell.inputs.front(), b = cell.inputs.back();
    const Range both = hull(module_.cells[a].range, module_.cells[b].range);
    const auto common = static_cast<size_t>(both.bits());
    const auto gates = [&](Bit (Graph::*gate)(Bit, Bit)) {
      const Word left = word(a, bits);
      return bitwise(graph_, gate, left, word(b, bits));
    };
    for (const Net input : cell.inputs) word(input);
    switch (cell.gate) {
      case Gate::Register:
        return delayed_with_reset(graph_, word(a, bits), bit(b), cell.reset ? !bit(kResetN) : kZero,
                                  cell.reset.value_or(0));
      case Gate::Operator: return result_of(net);
      case Gate::ShiftLeft: return shifted_left(word(a, bits), amount);
      case Gate::ShiftRight: return above(word(a, bits + amount), amount);
      case Gate::Join: return joined({word(b, amount), word(a, bits)});
      case Gate::Add:
      case Gate::Subtract: return sum(net);
      case Gate::Multiply: return product(net, both.is_signed());
      case Gate::And: return gates(&Graph::both);
      case Gate::Or: return gates(&Graph::either);
      case Gate::Xor: return gates(&Graph::differ);
      case Gate::Not: return {!bit(a)};
      case Gate::Equal: return {equal(graph_, word(a, common), word(b, common))};
      case Gate::Less: return {less(graph_, word(a, common), word(b, common), both.is_signed())};
      case Gate::Mux: return mux(graph_, bit(a), word(cell.inputs[1], bits), word(b, bits));
      case Gate::ShiftLeftBy: return shifted_left_by(graph_, word(a, bits), word(b));
      case Gate::ShiftRightBy: return shifted_right_by(graph_, word(a), word(b), cell.range.is_signed());
      default: return word(a, bits);
    }
  }

  // The cell that drives the net, through resizes and perhaps one register. Nothing if any net on the way has
  // a second reader.
  std::optional<Net> sole_source(Net net, bool passes_a_register) const {
    for (; uses_[net].readers == 1; net = module_.cells[net].inputs[0]) {
      const Cell& cell = module_.cells[net];
      const bool is_passed = cell.gate == Gate::Resize ||
                             (cell.gate == Gate::Register && std::exchange(passes_a_register, false));
      if (!is_passed || cell.inputs.empty()) return net;
    }
    return std::nullopt;
  }

  // Whether Yosys merges the sum `inner` into the sum that reads it. It does not if a sign extension lies in
  // between.
  bool can_merge(Net inner, size_t bits) const {
    const auto found = summands_.find(inner);
    if (found == summands_.end()) return false;
    if (static_cast<size_t>(uses_[inner].bits) == bits) return true;
    WideInt most = 0;
    for (const Summand& summand : found->second) {
      if (summand.is_subtracted) return false;
      most +=
          power_of_two(static_cast<int>(std::min<size_t>(trimmed(summand.word).size(), kWidestSummand))) - 1;
    }
    return !is_signed(inner) && bit_length(most) <= uses_[inner].bits;
  }

  Word sum(Net net) {
    const Cell& cell = module_.cells[net];
    const auto bits = static_cast<size_t>(uses_[net].bits);
    std::vector<Summand> summands;
    for (size_t at = 0; at < 2; ++at) {
      const Word operand = word(cell.inputs[at], bits);
      const std::optional<Net> source = sole_source(cell.inputs[at], true);
      if (cell.gate == Gate::Add && source && module_.cells[*source].gate == Gate::Multiply &&
          has_spare_adder(graph_, operand, bits))
        return added_in_block(graph_, operand, word(cell.inputs[1 - at], bits));
      const std::optional<Net> inner = sole_source(cell.inputs[at], false);
      for (Summand summand :
           inner&& can_merge(*inner, bits) ? summands_.at(*inner) : std::vector<Summand>{{operand}}) {
        summand.is_subtracted = summand.is_subtracted != (at == 1 && cell.gate == Gate::Subtract);
        summands.push_back(std::move(summand));
      }
    }
    return sum_of(graph_, summands_[net] = summands, bits);
  }

  Word product(Net net, bool has_sign) {
    const std::vector<Net>& inputs = module_.cells[net].inputs;
    const auto bits = static_cast<size_t>(uses_[net].bits);
    const size_t at = width(inputs[0]) >= width(inputs[1]) ? 0 : 1;
    Word longer = word(inputs[at], width(net));
    const Word shorter = word(inputs[1 - at], width(net));
    const std::optional<Net> source = sole_source(inputs[at], true);
    if (source && module_.cells[*source].gate == Gate::Add && is_signed(*source) &&
        width(*source) == width(inputs[at]) && has_adder_before(graph_, longer, shorter, bits)) {
      const std::vector<Net>& terms = module_.cells[*source].inputs;
      const Word first = word(terms[0], width(*source));
      longer = extended(added_in_block(graph_, first, word(terms[1])), width(net), true);
    }
    return at == 0 ? multiply(graph_, longer, shorter, bits, has_sign)
                   : multiply(graph_, shorter, longer, bits, has_sign);
  }

  Word result_of(Net net) {
    const Cell& cell = module_.cells[net];
    const Operator& unit = *cell.unit;
    const Bit enable = bit(cell.inputs.back());
    std::vector<Word> operands;
    for (size_t at = 0; at + 1 < cell.inputs.size(); ++at)
      operands.push_back(
          word(cell.inputs[at],
               static_cast<size_t>(unit.port_bits.empty() ? unit.operand_bits : unit.port_bits[at])));
    if (unit.custom)
      return custom_results(graph_, unit, operands, enable).at(static_cast<size_t>(cell.amount));
    if (!unit.contents.empty()) {
      return rom(graph_, unit.contents, width(net),
                 {operands.at(0), unit.latency > 0 ? std::optional(enable) : std::nullopt,
                  uses_[net].feeds_only_a_register});
    }
    Pins pins{unit.parameters, {{"enable", {enable}}}};
    const std::vector<std::string> names =
        unit.port_names.empty() ? std::vector<std::string>{"a", "b", "result"} : unit.port_names;
    for (size_t at = 0; at < operands.size(); ++at) pins.words[names.at(at)] = operands[at];
    const auto add_module = [&](Graph& graph, Pins& its_pins) {
      add_library_module(graph, unit.module, its_pins);
    };
    if (unit.module.starts_with(kFloatPrefix) && unit.latency > 0) {
      flattening_.add_shared(graph_, unit.module, pins, add_module);
    } else {
      add_module(graph_, pins);
    }
    return pins.words.contains(names.back()) ? pins.word(names.back())
                                             : graph_.block({joined(operands)}, width(net));
  }

  static constexpr size_t kWidestSummand = 100;  // So that their sum fits a WideInt.

  Flattening& flattening_;
  Graph& graph_;
  const Module& module_;
  std::vector<NetUse> uses_;
  std::vector<Word> words_;
  std::map<Net, std::vector<Summand>> summands_;
};

}  // namespace

FlatDesign flatten(const Module& top, const Submodules& submodules, const Device& device) {
  Flattening flattening{submodules};
  Graph graph(device);
  Pins pins;
  ModuleLogic(flattening, graph, top).build(pins);
  for (const auto& [name, word] : pins.words) graph.add_outputs(word);
  flattening.design.push_back(std::move(graph));
  return std::move(flattening.design);
}

}  // namespace kpnc::logic
