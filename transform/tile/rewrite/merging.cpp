#include "transform/tile/rewrite/merging.hpp"

#include <algorithm>

#include "model/program/access.hpp"

namespace kpnc::tile {
namespace {

// Simplifies `g ? f(g ? a : b) : c` to `g ? f(a) : c`.
ExprPtr without_repeated_guard(const ExprPtr& value) {
  if (value->op != Op::Select) return value;
  const ExprPtr& guard = value->operands[0];
  const std::vector<ExprPtr> nodes = in_evaluation_order(std::vector{value->operands[1]});
  // Rewriting a part of the graph would copy a call that the rest shares.
  if (std::ranges::any_of(nodes, [](const ExprPtr& node) { return node->op == Op::Call; })) return value;
  const auto known = [&](const ExprPtr& node) {
    return node->op == Op::Select && node->operands[0] == guard ? node->operands[1] : node;
  };
  return make_op(Op::Select, {guard, rewrite(std::vector{value->operands[1]}, known)[0], value->operands[2]},
                 value->location);
}

// Extends `update` to the domain of `earlier`. In the added firings it writes earlier's value again. Returns
// false if it cannot.
bool widen_writes(Statement& earlier, Statement& update) {
  if (has_call(update) || !update.domain.is_subset(earlier.domain)) return false;
  const ExprPtr runs = add_test(earlier, update.domain.gist(earlier.domain));
  for (size_t at = 0; at < update.writes.size(); ++at) {
    Access& write = update.writes[at];
    const auto same = std::ranges::find_if(earlier.writes, [&](const Access& other) {
      return other.array == write.array && write.element.as_map().is_subset(other.element.as_map());
    });
    if (same == earlier.writes.end() || std::ranges::count(earlier.writes, write.array, &Access::array) > 1)
      return false;
    write = *same;
    update.values[at] = make_op(
        Op::Select,
        {runs, update.values[at], earlier.values[static_cast<size_t>(same - earlier.writes.begin())]});
  }
  return true;
}

}  // namespace

ExprPtr add_read(Statement& statement, const Read& read, const Type& type) {
  const auto found =
      std::ranges::find_if(statement.reads, [&](const Read& other) { return is_same_access(other, read); });
  const auto slot = static_cast<size_t>(found - statement.reads.begin());
  if (slot == statement.reads.size()) statement.reads.push_back(read);
  statement.reads[slot].keeps_old_value &= read.keeps_old_value;
  return make_leaf(Op::Operand, type, slot, read.location);
}

std::optional<Statement> merged(const Statement& first, Statement second) {
  std::vector<ExprPtr> forwarded(second.reads.size());
  for (size_t slot = 0; slot < second.reads.size(); ++slot) {
    const isl::map read = second.reads[slot].element.as_map();
    for (size_t at = 0; at < first.writes.size(); ++at) {
      if (first.writes[at].array != second.reads[slot].array) continue;
      const isl::map written = first.writes[at].element.as_map();
      if (read.is_disjoint(written)) continue;
      if (!read.is_subset(written)) return std::nullopt;
      forwarded[slot] = first.values[at];
    }
  }
  Statement both = first;
  rewrite_graph(second, [&](const ExprPtr& node) {
    if (node->op == Op::Index) return add_index(both, second.indices[node->slot]);
    if (node->op == Op::Test) return add_test(both, second.tests[node->slot]);
    if (node->op != Op::Operand) return node;
    return forwarded[node->slot] ? forwarded[node->slot]
                                 : add_read(both, second.reads[node->slot], node->type);
  });
  both.calls.insert(both.calls.end(), second.calls.begin(), second.calls.end());
  if (!second.domain.is_equal(first.domain) && !widen_writes(both, second)) return std::nullopt;
  for (size_t at = 0; at < second.writes.size(); ++at) {
    for (size_t earlier = both.writes.size(); earlier-- > 0;) {
      if (!is_same_access(both.writes[earlier], second.writes[at])) continue;
      both.writes.erase(both.writes.begin() + static_cast<ptrdiff_t>(earlier));
      both.values.erase(both.values.begin() + static_cast<ptrdiff_t>(earlier));
    }
    both.writes.push_back(second.writes[at]);
    both.values.push_back(without_repeated_guard(second.values[at]));
  }
  both.location = second.location;
  drop_unused_reads(both);
  return both;
}

}  // namespace kpnc::tile
