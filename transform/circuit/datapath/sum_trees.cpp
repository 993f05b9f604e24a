#include "transform/circuit/datapath/sum_trees.hpp"

#include <algorithm>

#include "transform/circuit/datapath/operations.hpp"

namespace kpnc {
namespace {

constexpr size_t kFewestTerms = 7;

bool is_sum(const Expr& node) { return node.op == Op::Add || node.op == Op::AddSat; }

bool is_variable(const Expr& node) {
  return node.op == Op::Variable ||
         (node.op == Op::Select && (is_variable(*node.operands[1]) || node.operands[2]->op == Op::Variable));
}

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
  std::vector<Number> terms;
  const Expr* rest = &node;
  // A partial sum that became a table has no terms.
  for (; rest == &node || (partial_sums_.contains(rest) && values.contains(rest->operands[0].get()) &&
                           values.contains(rest->operands[1].get()));
       rest = rest->operands[0].get())
    terms.push_back(values.at(rest->operands[1].get())[0]);
  terms.push_back(values.at(rest)[0]);
  // Even two additions in a row would make the recurrence of a running sum long.
  if (terms.size() < (is_variable(*rest) ? 3 : kFewestTerms) || !has_any_order(numbers, node, terms))
    return std::nullopt;
  const auto add = [&](const Number& a, const Number& b) {
    return build_operation(numbers, node, std::vector{a, b});
  };
  // The first term goes in last, since it may be a running sum, whose recurrence must be short.
  const Number first = terms.back();
  terms.pop_back();
  while (terms.size() > 1) {
    std::vector<Number> sums;
    for (size_t at = 0; at < terms.size(); at += 2)
      sums.push_back(at + 1 < terms.size() ? add(terms[at], terms[at + 1]) : terms[at]);
    terms = std::move(sums);
  }
  return add(first, terms[0]);
}

}  // namespace kpnc
