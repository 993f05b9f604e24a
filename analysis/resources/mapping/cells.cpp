#include "analysis/resources/mapping/cells.hpp"

#include <algorithm>

#include "analysis/resources/logic/words.hpp"

namespace kpnc::logic {
namespace {

using enum Node::Kind;

struct FlipFlop {
  Bit next, enable, reset;
  bool resets_only_if_enabled = false;
};

class CellFinder {
 public:
  explicit CellFinder(Graph& graph) : graph_(graph), readers_(graph.nodes().size()) {}

  Cells find() {
    sweep();
    std::map<size_t, FlipFlop> flip_flops;
    for (size_t number = 0; number < readers_.size(); ++number) {
      const Node node = graph_.nodes()[number];
      if (readers_[number] == 0) continue;
      if (node.kind == Register) flip_flops[number] = flip_flop_of(Bit::of_node(number));
      if (node.kind != Chain) continue;
      cells_.takes.luts += node.detail;
      for (const Bit input : node.inputs) want(input);
    }
    add_shift_registers(flip_flops);
    for (const auto& [number, flip_flop] : flip_flops) want_inputs(flip_flop);
    std::ranges::sort(cells_.wanted);
    cells_.wanted.erase(std::unique(cells_.wanted.begin(), cells_.wanted.end()), cells_.wanted.end());
    cells_.wanted.insert(cells_.wanted.end(), unshared_.begin(), unshared_.end());
    return std::move(cells_);
  }

 private:
  void want(Bit bit) { cells_.wanted.push_back(graph_.resolved(bit)); }

  void sweep() {
    std::vector<bool> is_block_live(graph_.blocks().size());
    Word pending = graph_.outputs;
    for (const Bit output : pending) want(output);
    while (!pending.empty()) {
      const Bit bit = graph_.resolved(pending.back());
      pending.pop_back();
      if (readers_[bit.node()]++ > 0) continue;
      const Node& node = graph_.node(bit);
      pending.insert(pending.end(), node.inputs.begin(), node.inputs.end());
      if (node.kind != Block || is_block_live[node.detail]) continue;
      is_block_live[node.detail] = true;
      const auto& [inputs, takes, shared_graph] = graph_.blocks()[node.detail];
      cells_.takes += takes;
      if (shared_graph) ++cells_.shared_uses[*shared_graph];
      for (const Bit input : inputs) want(input);
      pending.insert(pending.end(), inputs.begin(), inputs.end());
    }
  }

  // The inputs of the multiplexer that makes this bit, if it has no other reader.
  std::optional<std::array<Bit, 3>> sole_mux(Bit bit) const {
    if (bit.is_inverted() || bit.node() >= readers_.size() || graph_.node(bit).kind != Mux ||
        readers_[bit.node()] != 1)
      return std::nullopt;
    std::array<Bit, 3> inputs = graph_.node(bit).inputs;
    for (Bit& input : inputs) input = graph_.resolved(input);
    return inputs;
  }

  // Infers a clock enable: removes the multiplexer branches that feed the register `own` back, and adds their
  // conditions to `holds`.
  Bit without_feedback(Bit value, Bit own, Bit path, Word& holds) {
    const auto inputs = sole_mux(value);
    if (!inputs) return value;
    const auto [condition, if_true, if_false] = *inputs;
    const size_t before = holds.size();
    if (if_true == own || if_false == own) {
      const Bit keeps = condition.inverted_if(if_false == own);
      holds.push_back(graph_.both(path, keeps));
      return without_feedback(if_true == own ? if_false : if_true, own, path, holds);
    }
    const Bit when_true = without_feedback(if_true, own, graph_.both(path, condition), holds);
    const Bit when_false = without_feedback(if_false, own, graph_.both(path, !condition), holds);
    return holds.size() == before ? value : graph_.mux(condition, when_true, when_false);
  }

  // As Yosys's opt_dff infers it.
  FlipFlop flip_flop_of(Bit own) {
    const Node node = graph_.node(own);
    FlipFlop made{graph_.resolved(node.inputs[0]), graph_.resolved(node.inputs[1]),
                  graph_.resolved(node.inputs[2])};
    Bit value{node.detail};
    made.resets_only_if_enabled = made.reset == kZero && made.enable != kOne;
    const bool can_add_resets = made.reset == kZero || made.enable == kOne;
    while (const auto inputs = can_add_resets ? sole_mux(made.next) : std::nullopt) {
      const auto [condition, if_true, if_false] = *inputs;
      if (made.reset == kZero) value = if_true.is_constant() ? if_true : if_false;
      if (!value.is_constant() || (if_true != value && if_false != value)) break;
      const Bit resets = condition.inverted_if(if_true != value);
      // Two active-low resets combine into an active-low one.
      made.reset = made.reset.is_inverted() && resets.is_inverted() ? !graph_.both(!made.reset, !resets)
                                                                    : graph_.either(made.reset, resets);
      made.next = if_true == value ? if_false : if_true;
    }
    Word holds;
    made.next = without_feedback(made.next, own, kOne, holds);
    made.enable = graph_.both(made.enable, all(graph_, inverted(holds)));
    return made;
  }

  // Yosys adds the gates that adapt a flip-flop's enable and reset to the device late in its flow. Only on
  // the iCE40 do flip-flops share them.
  void want_inputs(const FlipFlop& flip_flop) {
    const auto [next, enable, reset, resets_only_if_enabled] = flip_flop;
    want(next);
    if (graph_.family() == Family::Ice40) {
      want(reset);
      want(resets_only_if_enabled ? enable : graph_.either(enable, reset));
      return;
    }
    if (graph_.family() == Family::Xilinx7 && enable.is_inverted()) {
      unshared_.push_back(enable);
    } else {
      want(Bit::of_node(enable.node()));
    }
    const Bit clears = resets_only_if_enabled ? graph_.both(reset, enable) : reset;
    if (resets_only_if_enabled || reset.is_inverted()) {
      unshared_.push_back(clears);
    } else {
      want(clears);
    }
  }

  void add_shift_registers(const std::map<size_t, FlipFlop>& flip_flops) {
    if (graph_.family() != Family::Xilinx7) return;
    std::vector<size_t> before(readers_.size());
    std::vector<bool> is_followed(readers_.size());
    for (const auto& [number, flip_flop] : flip_flops) {
      const auto source = flip_flops.find(flip_flop.next.node());
      if (source == flip_flops.end() || flip_flop.next.is_inverted() || readers_[source->first] != 1)
        continue;
      if (flip_flop.reset != kZero || source->second.reset != kZero ||
          flip_flop.enable != source->second.enable)
        continue;
      before[number] = source->first;
      is_followed[source->first] = true;
    }
    for (const auto& [number, flip_flop] : flip_flops) {
      if (is_followed[number]) continue;
      int64_t length = 0;
      for (size_t at = number; at != 0; at = before[at]) ++length;
      cells_.takes.luts += shift_register_luts(length, graph_.family());
    }
  }

  Graph& graph_;
  std::vector<int> readers_;
  Word unshared_;
  Cells cells_;
};

}  // namespace

Cells cells_of(Graph& graph) { return CellFinder(graph).find(); }

int64_t shift_register_luts(int64_t length, Family family) {
  constexpr int64_t kShortest = 3, kLongestInALut = 32;
  // One stage that is left over stays a flip-flop.
  return family != Family::Xilinx7 || length < kShortest ? 0 : (length + kLongestInALut - 2) / kLongestInALut;
}

}  // namespace kpnc::logic
