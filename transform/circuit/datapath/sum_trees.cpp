#include "transform/circuit/datapath/sum_trees.hpp"

#include <algorithm>

#include "transform/circuit/datapath/operations.hpp"
#include "transform/circuit/netlist/pairwise.hpp"

namespace kpnc {
namespace {

// A shorter chain of adders is left as it is. For an accumulator even two in a row are too many, since they
// lengthen its recurrence.
constexpr size_t kFewestTerms = 7;
constexpr size_t kFewestTermsOfAccumulator = 3;

bool is_sum(const Expr& node) { return node.op == Op::Add || node.op == Op::AddSat; }

// Whether the node is a register of a Machine. One that the firing may have written already is `written ?
// value : register`.
bool may_be_accumulator(const Expr& node) {
  if (node.op != Op::Select) return node.op == Op::Variable;
  return node.operands[2]->op == Op::Variable || may_be_accumulator(*node.operands[1]);
}

// Whether every order of the additions gives the same bits: they wrap, or no partial sum can round or
// saturate.
bool has_any_order(const Numbers& numbers, const Expr& sum, std::span<const Number> terms) {
  if (sum.op == Op::Add && sum.type.is_integer()) return true;
  if (std::ranges::any_of(terms, &Number::is_ieee)) return false;
  Format total{.scale = std::ranges::max(terms, {}, &Number::scale).scale};
  for (const Number& term : terms) {
    const Range range = hull(numbers.builder.range(term.net), {});
    const WideInt factor = power_of_two(total.scale - term.scale);
    total.range = {total.range.low + range.low * factor, total.range.high + range.high * factor};
  }
  return sum.type.is_float() ? is_exact_in(total, sum.type)
                             : Format::of(sum.type).range.contains(total.range);
}

}  // namespace

SumTrees::SumTrees(std::span<const ExprPtr> nodes, std::span<const ExprPtr> roots) {
  std::unordered_map<const Expr*, int> uses;
  for (const ExprPtr& root : roots) ++uses[root.get()];
  for (const ExprPtr& node : nodes) {
    for (const ExprPtr& operand : node->operands) ++uses[operand.get()];
  }
  for (const ExprPtr& node : nodes) {
    if (is_sum(*node) && node->operands[0]->op == node->op && uses[node->operands[0].get()] == 1)
      partial_sums_.insert(node->operands[0].get());
  }
}

std::optional<Number> SumTrees::regrouped(Numbers& numbers, const Expr& node,
                                          const NodeValues& values) const {
  if (!is_sum(node) || partial_sums_.contains(&node)) return std::nullopt;
  // A partial sum that became a ROM counts as one term, since its operands were never built.
  const auto can_open = [&](const Expr* sum) {
    return partial_sums_.contains(sum) && values.contains(sum->operands[0].get()) &&
           values.contains(sum->operands[1].get());
  };
  std::vector<Number> terms = {values.at(node.operands[1].get())[0]};  // The last term first.
  const Expr* rest = node.operands[0].get();
  for (; can_open(rest); rest = rest->operands[0].get())
    terms.push_back(values.at(rest->operands[1].get())[0]);
  terms.push_back(values.at(rest)[0]);
  const size_t fewest = may_be_accumulator(*rest) ? kFewestTermsOfAccumulator : kFewestTerms;
  if (terms.size() < fewest || !has_any_order(numbers, node, terms)) return std::nullopt;

  const auto add = [&](const Number& a, const Number& b) {
    return build_operation(numbers, node, std::vector{a, b});
  };
  // The first term is added last: it may be an accumulator, whose recurrence must hold only one adder.
  const Number first = terms.back();
  terms.pop_back();
  while (terms.size() > 1) terms = pairwise(terms, add);
  return add(first, terms[0]);
}

}  // namespace kpnc
