#include "analysis/resources/mapping/balance.hpp"

#include <algorithm>

namespace kpnc::logic {
namespace {

using enum Node::Kind;

// Copies a graph gate by gate, operands first.
class Rewriter {
 public:
  Rewriter(const Graph& from, const Word& wanted)
      : from_(from), to_(from.device()), readers_(from.nodes().size()), copies_(from.nodes().size()) {
    std::vector<std::pair<uint32_t, size_t>> stack;
    const auto visit = [&](Bit bit) {
      const uint32_t node = from.resolved(bit).node();
      if (readers_[node]++ == 0 && node != 0) stack.emplace_back(node, 0);
    };
    for (const Bit root : wanted) {
      for (visit(root); !stack.empty();) {
        const auto [node, input] = stack.back();
        ++stack.back().second;
        if (from.nodes()[node].is_gate() && input < 3) {
          visit(from.nodes()[node].inputs[input]);
        } else {
          order_.push_back(node);
          stack.pop_back();
        }
      }
    }
    wanted_ = wanted;
  }

  // Rewrites Or and Mux as And with inverters.
  Graph lowered() {
    for (const uint32_t number : order_) {
      const Node& node = from_.nodes()[number];
      const Bit a = copy_of(node.inputs[0]), b = copy_of(node.inputs[1]), c = copy_of(node.inputs[2]);
      copies_[number] = node.kind == And   ? to_.both(a, b)
                        : node.kind == Or  ? !to_.both(!a, !b)
                        : node.kind == Xor ? to_.differ(a, b)
                        : node.kind == Mux ? choice(a, b, c)
                                           : to_.open(1)[0];
    }
    return finished();
  }

  Graph with_trees() {
    std::vector<bool> is_inside(readers_.size());
    for (const uint32_t number : order_) {
      const Node& node = from_.nodes()[number];
      for (const Bit input : node.inputs) {
        if (node.kind == And && from_.node(input).kind == And && !input.is_inverted() &&
            readers_[input.node()] == 1)
          is_inside[input.node()] = true;
      }
    }
    for (const uint32_t number : order_) {
      const Node& node = from_.nodes()[number];
      if (is_inside[number]) continue;
      copies_[number] = node.kind == And   ? tree_of(number, is_inside)
                        : node.kind == Xor ? to_.differ(copy_of(node.inputs[0]), copy_of(node.inputs[1]))
                                           : to_.open(1)[0];
    }
    return finished();
  }

 private:
  Bit copy_of(Bit bit) const {
    bit = from_.resolved(bit);
    return copies_[bit.node()].inverted_if(bit.is_inverted());
  }

  Bit choice(Bit condition, Bit if_true, Bit if_false) {
    if (if_true == if_false) return if_true;
    if (if_true == !if_false) return to_.differ(condition, if_false);
    if (if_true == kOne || if_true == condition) return !to_.both(!condition, !if_false);
    if (if_false == kOne) return !to_.both(condition, !if_true);
    if (if_false == condition) return to_.both(condition, if_true);
    const Bit when_true = to_.both(condition, if_true);
    return !to_.both(!when_true, !to_.both(!condition, if_false));
  }

  int level_of(Bit bit) {
    while (levels_.size() <= bit.node()) {
      const Node& node = to_.nodes()[levels_.size()];
      levels_.push_back(
          node.is_gate() ? 1 + std::max(levels_[node.inputs[0].node()], levels_[node.inputs[1].node()]) : 0);
    }
    return levels_[bit.node()];
  }

  // Rebuilds a chain of Ands as a tree, by joining the two shallowest operands again and again.
  Bit tree_of(uint32_t top, const std::vector<bool>& is_inside) {
    std::vector<std::pair<int, Bit>> operands;
    for (std::vector<uint32_t> pending{top}; !pending.empty();) {
      const Node& node = from_.nodes()[pending.back()];
      pending.pop_back();
      for (const Bit input : {node.inputs[0], node.inputs[1]}) {
        if (is_inside[input.node()]) {
          pending.push_back(input.node());
        } else {
          operands.emplace_back(level_of(copy_of(input)), copy_of(input));
        }
      }
    }
    std::ranges::sort(operands, std::greater{});
    while (operands.size() > 1) {
      const Bit pair = to_.both(operands.back().second, operands[operands.size() - 2].second);
      operands.resize(operands.size() - 2);
      const std::pair entry(level_of(pair), pair);
      operands.insert(std::ranges::lower_bound(operands, entry, std::greater{}), entry);
    }
    return operands[0].second;
  }

  Graph finished() {
    for (const Bit bit : wanted_) to_.outputs.push_back(copy_of(bit));
    return std::move(to_);
  }

  const Graph& from_;
  Graph to_;
  Word wanted_;
  std::vector<int> readers_;
  Word copies_;
  std::vector<uint32_t> order_;
  std::vector<int> levels_;
};

}  // namespace

Graph balanced(const Graph& graph, const Word& wanted) {
  const Graph plain = Rewriter(graph, wanted).lowered();
  return Rewriter(plain, plain.outputs).with_trees();
}

}  // namespace kpnc::logic
