#include "analysis/resources/logic/adders.hpp"

#include <algorithm>

#include "analysis/resources/logic/words.hpp"

namespace kpnc::logic {
namespace {

// Up to so many bits, an adder is plain gates.
size_t longest_without_chain(Family family) { return family == Family::Ecp5 ? 4 : 2; }

Bit majority(Graph& graph, Bit a, Bit b, Bit c) {
  return graph.either(graph.both(a, b), graph.both(c, graph.differ(a, b)));
}

// a + b, or a - b, with the carry above it.
Word ripple(Graph& graph, const Word& a, const Word& b, bool subtracts) {
  Bit carry = kZero.inverted_if(subtracts);
  Word sum;
  while (sum.size() < a.size() && (b[sum.size()] == kZero || (a[sum.size()] == kZero && !subtracts)))
    sum.push_back(graph.either(a[sum.size()], b[sum.size()]));
  const bool has_chain = a.size() - sum.size() > longest_without_chain(graph.family());
  for (size_t at = sum.size(); at < a.size(); ++at) {
    const Bit other = b[at].inverted_if(subtracts);
    const Bit odd = graph.differ(a[at], other);
    if (!has_chain || odd == kZero) {
      sum.push_back(graph.differ(odd, carry));
      carry = majority(graph, a[at], other, carry);
    } else if (graph.family() == Family::Ice40) {
      sum.push_back(graph.differ(odd, carry));
      const bool is_wire = carry.is_constant() && (a[at].is_constant() || other.is_constant());
      carry = is_wire ? majority(graph, a[at], other, carry) : graph.chain(a[at], other, carry, 0);
    } else {
      // An ECP5's chain has LUTs of its own, which invert. That of the 7 series takes a ^ b from outside.
      sum.push_back(graph.family() == Family::Ecp5 ? graph.chain(a[at], b[at], carry, 1)
                                                   : graph.chain(a[at], odd, carry, 0));
      carry = graph.chain(sum.back(), kZero, kZero, 0);
    }
  }
  sum.push_back(carry);
  return sum;
}

struct Order {
  Bit is_less = kZero;
  Bit is_equal = kOne;
};

Order order_in_gates(Graph& graph, const Word& a, const Word& b) {
  Order order;
  for (size_t at = a.size(); at-- > 0;) {
    order.is_less = graph.either(order.is_less, graph.both(order.is_equal, graph.both(!a[at], b[at])));
    order.is_equal = graph.both(order.is_equal, !graph.differ(a[at], b[at]));
  }
  return order;
}

// On the 7 series, each link of the carry chain compares as many bits as a pair of LUTs has inputs for.
Bit less_in_groups(Graph& graph, const Word& a, const Word& b) {
  const size_t group = is_constant(a) || is_constant(b) ? 6 : 3;
  if (a.size() <= 2 * group) return order_in_gates(graph, a, b).is_less;
  Bit carry = kZero;
  for (size_t at = 0; at < a.size(); at += group) {
    const Order order = order_in_gates(graph, slice(a, at, group), slice(b, at, group));
    carry = graph.chain(order.is_less, order.is_equal, carry, 0);
  }
  return carry;
}

// Adds a bit to a column of a sum. The same bit twice becomes one bit of the next column.
void add_to_column(std::vector<Word>& columns, size_t place, Bit bit) {
  for (; place < columns.size() && bit != kZero; ++place) {
    if (std::erase(columns[place], bit) == 0) return columns[place].push_back(bit);
  }
}

}  // namespace

Word add(Graph& graph, const Word& a, const Word& b) {
  const size_t bits = std::min(a.size(), std::max(trimmed(a).size(), trimmed(b).size()) + 1);
  Word first = slice(a, 0, bits), second = slice(b, 0, bits);
  // Yosys makes the narrower operand the first. That matters on the 7 series, whose chain needs the first
  // operand as a separate signal.
  if (trimmed(second, true).size() < trimmed(first, true).size()) std::swap(first, second);
  return extended(slice(ripple(graph, first, second, false), 0, bits), a.size());
}

Word subtract(Graph& graph, const Word& a, const Word& b) {
  return slice(ripple(graph, a, extended(b, a.size()), true), 0, a.size());
}

Word incremented(Graph& graph, const Word& a) { return add(graph, a, {kOne}); }

Word sum_of(Graph& graph, const std::vector<Summand>& summands, size_t bits) {
  if (summands.size() == 2 && !summands[0].is_subtracted) {
    const Word a = extended(summands[0].word, bits), b = extended(summands[1].word, bits);
    return summands[1].is_subtracted ? subtract(graph, a, b) : add(graph, a, b);
  }
  std::vector<Word> columns(bits);
  for (const auto& [word, is_subtracted] : summands) {
    const Word whole = extended(word, bits);
    for (size_t at = 0; at < bits; ++at) add_to_column(columns, at, whole[at].inverted_if(is_subtracted));
    if (is_subtracted) add_to_column(columns, 0, kOne);
  }
  std::vector<Word> rows(2, Word(bits));
  for (size_t at = 0; at < bits; ++at) {
    rows.resize(std::max(rows.size(), columns[at].size()), Word(bits));
    for (size_t row = 0; row < columns[at].size(); ++row) rows[row][at] = columns[at][row];
  }
  size_t next = 0;
  for (; rows.size() - next > 2; next += 3) {
    Word sums(bits), carries(bits);
    for (size_t at = 0; at < bits; ++at) {
      const Bit a = rows[next][at], b = rows[next + 1][at], c = rows[next + 2][at];
      sums[at] = graph.differ(graph.differ(a, b), c);
      carries[at] = majority(graph, a, b, c);
    }
    rows.push_back(sums);
    rows.push_back(shifted_left(carries, 1));
  }
  return add(graph, rows[next], rows[next + 1]);
}

Bit less(Graph& graph, const Word& a, const Word& b, bool is_signed) {
  const size_t a_bits = trimmed(a, is_signed).size(), b_bits = trimmed(b, is_signed).size();
  const size_t bits = std::max(a_bits, b_bits);
  Word left = extended(a, bits, is_signed), right = extended(b, bits, is_signed);
  if (is_signed) std::swap(left.back(), right.back());
  if (graph.family() == Family::Xilinx7) return less_in_groups(graph, left, right);
  const bool fits_a_lut = bits <= 4 && (is_constant(left) || is_constant(right));
  if (fits_a_lut || bits <= longest_without_chain(graph.family()))
    return order_in_gates(graph, left, right).is_less;
  // Yosys compares by subtracting the wider operand from the other. If that gives b - a, it needs a test for
  // equality too. For equal widths its choice depends on a hash. This choice is as arbitrary, and also gives
  // a < b and b < a the same chain.
  const bool is_swapped =
      a_bits == b_bits ? (b < a) == ((a[0].node() + b[0].node()) % 2 == 0) : b_bits < a_bits;
  if (!is_swapped) return !ripple(graph, left, right, true).back();
  const Bit is_at_most = ripple(graph, right, left, true).back();
  return graph.both(is_at_most, !equal(graph, left, right));
}

}  // namespace kpnc::logic
