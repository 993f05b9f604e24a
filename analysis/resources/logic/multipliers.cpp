#include "analysis/resources/logic/multipliers.hpp"

#include <algorithm>

#include "analysis/resources/logic/adders.hpp"
#include "analysis/resources/logic/words.hpp"

namespace kpnc::logic {
namespace {

constexpr size_t kShorterFactorBits = 18;
constexpr size_t kShortestXilinxProduct = 9;
constexpr size_t kXilinxAdderBits = 48;
constexpr int kXilinxInputRegisters = 2;

Word product_in_luts(Graph& graph, const Word& a, const Word& b, size_t bits, bool is_signed) {
  const Word factor = extended(a, bits, is_signed);
  std::vector<Summand> rows(1);
  for (size_t at = 0; at < std::min(b.size(), bits); ++at) {
    const bool is_negative = is_signed && at + 1 == b.size();
    const Word row = bitwise(graph, &Graph::both, is_negative ? inverted(factor) : factor, Word(bits, b[at]));
    rows.push_back({shifted_left(row, at)});
    if (is_negative) rows.push_back({shifted_left(extended({b[at]}, bits), at)});
  }
  return sum_of(graph, rows, bits);
}

bool is_plain_register(const Graph& graph, Bit bit) {
  return graph.node(bit).kind == Node::Kind::Register && graph.node(bit).inputs[2] == kZero &&
         !bit.is_inverted();
}

// The signals that a DSP48E1 reads once it has absorbed up to two input registers: their data and their
// enables.
Word before_registers(const Graph& graph, Word word) {
  const auto can_move = [&](Bit bit) { return bit.is_constant() || is_plain_register(graph, bit); };
  Word enables;
  for (int level = 0; level < kXilinxInputRegisters && std::ranges::all_of(word, can_move); ++level) {
    for (Bit& bit : word) {
      if (bit.is_constant()) continue;
      enables.push_back(graph.node(bit).inputs[1]);
      bit = graph.node(bit).inputs[0];
    }
  }
  return joined({word, enables});
}

// Cuts the factors as Yosys's mul2dsp.v does.
Word product_in_blocks(Graph& graph, const Word& a, const Word& b, size_t bits, bool is_signed) {
  const bool is_xilinx = graph.family() == Family::Xilinx7;
  if (a.size() < 2 || b.size() < 2) return product_in_luts(graph, a, b, bits, is_signed);
  const bool cuts_a = a.size() > static_cast<size_t>(graph.device().block_bits.value());
  if (!cuts_a && b.size() <= kShorterFactorBits) {
    const Word inputs =
        is_xilinx ? joined({before_registers(graph, a), before_registers(graph, b)}) : joined({a, b});
    return extended(graph.block({inputs, {.dsp = 1}}, std::min(bits, a.size() + b.size())), bits, is_signed);
  }
  // A DSP48E1 has only signed factors, so a lower piece gives up a bit.
  const size_t step = kShorterFactorBits - (is_xilinx ? 1 : 0);
  const size_t most = cuts_a ? static_cast<size_t>(graph.device().block_bits.value()) : kShorterFactorBits;
  const Word& whole = cuts_a ? a : b;
  Word sum;
  for (size_t at = 0; at < bits; at += step) {
    const bool is_last = whole.size() - at <= most;
    const Word piece = is_last ? above(whole, at) : extended(slice(whole, at, step), kShorterFactorBits);
    const Word part = product_in_blocks(graph, cuts_a ? piece : a, cuts_a ? b : piece, bits - at, is_signed);
    const bool is_in_block = has_spare_adder(graph, part, trimmed(part, true).size());
    sum = at == 0 ? part
                  : joined({slice(sum, 0, at), is_in_block ? added_in_block(graph, part, above(sum, at))
                                                           : add(graph, part, above(sum, at))});
    if (is_last) break;
  }
  return sum;
}

size_t low_zeros(const Word& word) {
  return static_cast<size_t>(std::ranges::find_if(word, [](Bit bit) { return bit != kZero; }) - word.begin());
}

}  // namespace

Word multiply(Graph& graph, Word a, Word b, size_t bits, bool is_signed) {
  const size_t zeros = low_zeros(a) + low_zeros(b);
  if (low_zeros(a) == a.size() || low_zeros(b) == b.size() || zeros >= bits) return Word(bits);
  a = trimmed(above(a, low_zeros(a)), is_signed);
  b = trimmed(above(b, low_zeros(b)), is_signed);
  if (a.size() < b.size()) std::swap(a, b);
  const size_t kept = std::min(bits - zeros, a.size() + b.size());
  const bool is_xilinx = graph.family() == Family::Xilinx7;
  const bool is_shift = is_signed && (a == constant(1, 2) || b == constant(1, 2));
  Word product;
  if (!graph.device().block_bits || b.size() < 2 || is_shift ||
      (is_xilinx && kept < kShortestXilinxProduct)) {
    product = product_in_luts(graph, a, b, kept, is_signed);
  } else if (is_xilinx && !is_signed) {
    product = product_in_blocks(graph, extended(a, a.size() + 1), extended(b, b.size() + 1), kept, true);
  } else {
    product = product_in_blocks(graph, a, b, kept, is_signed);
  }
  return extended(joined({Word(zeros), product}), bits, is_signed);
}

bool has_spare_adder(const Graph& graph, const Word& product, size_t sum_bits) {
  if (graph.family() != Family::Xilinx7 || sum_bits > kXilinxAdderBits) return false;
  const auto source = [&](Bit bit) -> const Node& {
    return graph.node(is_plain_register(graph, bit) ? graph.node(bit).inputs[0] : bit);
  };
  const Node& lowest = source(product.front());
  return lowest.kind == Node::Kind::Block && graph.blocks()[lowest.detail].takes.dsp == 1 &&
         source(trimmed(product).back()) == lowest;
}

bool has_adder_before(const Graph& graph, const Word& longer, const Word& shorter, size_t bits) {
  return graph.family() == Family::Xilinx7 && bits >= kShortestXilinxProduct &&
         std::ssize(trimmed(longer, true)) <= graph.device().block_bits.value() &&
         trimmed(shorter, true).size() <= kShorterFactorBits;
}

Word added_in_block(Graph& graph, const Word& a, const Word& b) {
  return graph.block({joined({a, b})}, a.size());
}

}  // namespace kpnc::logic
