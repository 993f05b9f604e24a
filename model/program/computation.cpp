#include "model/program/computation.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace kpnc {
namespace {

// The slots of the leaves of one kind, in rising order.
std::vector<size_t> used_slots(const std::vector<ExprPtr>& nodes, Op leaf) {
  std::vector<size_t> slots;
  for (const ExprPtr& node : nodes) {
    if (node->op == leaf) slots.push_back(node->slot);
  }
  std::sort(slots.begin(), slots.end());
  slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
  return slots;
}

template <typename Item>
void keep_only(std::vector<Item>& items, const std::vector<size_t>& kept) {
  std::vector<Item> remaining;
  remaining.reserve(kept.size());
  for (const size_t at : kept) remaining.push_back(items[at]);
  items = std::move(remaining);
}

template <typename Item, typename Same>
size_t find_or_add(std::vector<Item>& items, const Item& item, Same same) {
  const auto at = static_cast<size_t>(std::find_if(items.begin(), items.end(), same) - items.begin());
  if (at == items.size()) items.push_back(item);
  return at;
}

}  // namespace

std::vector<ExprPtr> roots_of(const Computation& computation) {
  std::vector<ExprPtr> roots = computation.calls;
  roots.insert(roots.end(), computation.values.begin(), computation.values.end());
  return roots;
}

bool has_call(const Computation& computation) {
  return std::ranges::any_of(in_evaluation_order(roots_of(computation)),
                             [](const ExprPtr& node) { return node->op == Op::Call; });
}

void rewrite_graph(Computation& computation, const std::function<ExprPtr(const ExprPtr&)>& replace) {
  set_roots(computation, rewrite(roots_of(computation), replace));
}

void set_roots(Computation& computation, const std::vector<ExprPtr>& roots) {
  const auto first_value = roots.begin() + static_cast<ptrdiff_t>(computation.calls.size());
  computation.calls.assign(roots.begin(), first_value);
  computation.values.assign(first_value, roots.end());
}

ExprPtr add_index(Computation& computation, const isl::pw_aff& index) {
  const isl::pw_aff simple = extend(index, rank_of(computation.domain)).gist(computation.domain).coalesce();
  if (simple.isa_aff() && simple.as_aff().is_cst()) {
    return make_constant(Kind::I64, Value::of_int(to_int(simple.as_aff().constant_val())));
  }
  const auto same = [&](const isl::pw_aff& other) { return other.plain_is_equal(simple); };
  return make_leaf(Op::Index, Kind::I64, find_or_add(computation.indices, simple, same));
}

ExprPtr add_test(Computation& computation, const isl::set& test) {
  const isl::set inside = extend(test, rank_of(computation.domain)).intersect(computation.domain).coalesce();
  if (inside.is_empty()) return make_bool(false);
  if (computation.domain.is_subset(inside)) return make_bool(true);
  const auto same = [&](const isl::set& other) { return other.is_equal(inside); };
  return make_leaf(Op::Test, Kind::Bool, find_or_add(computation.tests, inside, same));
}

std::vector<size_t> drop_unused_leaves(Computation& computation) {
  const std::vector<ExprPtr> nodes = in_evaluation_order(roots_of(computation));
  std::map<Op, std::vector<size_t>> used;
  for (const Op leaf : {Op::Operand, Op::Index, Op::Test}) used[leaf] = used_slots(nodes, leaf);
  keep_only(computation.indices, used[Op::Index]);
  keep_only(computation.tests, used[Op::Test]);
  rewrite_graph(computation, [&](const ExprPtr& node) {
    if (!used.contains(node->op)) return node;
    const std::vector<size_t>& slots = used[node->op];
    const auto slot =
        static_cast<size_t>(std::lower_bound(slots.begin(), slots.end(), node->slot) - slots.begin());
    return slot == node->slot ? node : make_leaf(node->op, node->type, slot, node->location);
  });
  return used[Op::Operand];
}

std::string firing_text(const Computation& computation, const std::vector<int64_t>& point) {
  std::string text;
  for (size_t at = 0; at < computation.counters.size(); ++at) {
    const Counter& counter = computation.counters[at];
    text += fmt::format("{}{} = {}", at == 0 ? "" : ", ", counter.name,
                        counter.is_descending ? -point[at] : point[at]);
  }
  return text;
}

}  // namespace kpnc
