#include "transform/machine/definitions.hpp"

#include <algorithm>
#include <utility>

namespace kpnc::machine_plan {
namespace {

constexpr int64_t kLongestPrefix = 1024;

// c, if the offset is counter + c.
std::optional<int64_t> lead_of(const ExprPtr& offset, size_t counter) {
  if (offset->op == Op::Variable) return offset->slot == counter ? std::optional<int64_t>(0) : std::nullopt;
  if ((offset->op != Op::Add && offset->op != Op::Sub) || offset->operands[1]->op != Op::Constant)
    return std::nullopt;
  const std::optional<int64_t> lead = lead_of(offset->operands[0], counter);
  const int64_t amount = offset->operands[1]->value.as_int();
  return lead ? std::optional(*lead + (offset->op == Op::Add ? amount : -amount)) : std::nullopt;
}

// The first offset, if the loop steps through the array element by element, and ends on the last.
std::optional<int64_t> start_of_sweep(const Draft& draft, const Region& loop, size_t array,
                                      const ExprPtr& offset) {
  const std::optional<int64_t> lead = lead_of(offset, loop.memory);
  if (!lead || *lead + loop.values[1]->value.as_int() != length_of(draft[array]) - 1) return std::nullopt;
  return *lead + loop.values[0]->value.as_int();
}

// The loop's only store, if that writes an array from some element to the last.
const Store* sweeping_store(const Draft& draft, const Region& loop) {
  if (!trips_of(loop) || loop.step != 1 || loop.body.size() != 1 || loop.body[0].stores.size() != 1 ||
      !loop.body[0].values.empty())
    return nullptr;
  const Store& store = loop.body[0].stores[0];
  const bool sweeps =
      !store.subscripts.empty() && start_of_sweep(draft, loop, store.memory, store.subscripts[0]);
  return sweeps && !draft.holds_state(store.memory) ? &store : nullptr;
}

// The value, simplified for the iterations from `first` on.
ExprPtr from_iteration(const Region& loop, const ExprPtr& value, int64_t first) {
  const ValueRange counter =
      hull(ValueRange::of(Kind::I64, Value::of_int(first)), ValueRange::of(Kind::I64, loop.values[1]->value));
  GraphRanges ranges([&](const Expr& leaf) {
    return leaf.op == Op::Variable && leaf.slot == loop.memory ? counter : ValueRange::of(leaf.type);
  });
  return rewrite({&value, 1}, [&](const ExprPtr& node) {
    if (node->op == Op::Load && is_zero(node->operands[0])) return make_constant(node->type);
    const ValueRange range = node->type == Kind::Bool ? ranges.of(node) : ValueRange{0, 1};
    return range.low == range.high ? make_bool(range.low != 0) : node;
  })[0];
}

bool reads_state(const Draft& draft, const ExprPtr& value) {
  return std::ranges::any_of(memories_read({&value, 1}),
                             [&](size_t memory) { return draft.holds_state(memory); });
}

Regions split(Draft& draft, const Region& loop) {
  const Store* store = sweeping_store(draft, loop);
  if (store == nullptr || start_of_sweep(draft, loop, store->memory, store->subscripts[0]) != 0 ||
      reads_any(store->value, {store->memory}))
    return {loop};
  const int64_t first = loop.values[0]->value.as_int(), length = length_of(draft[store->memory]);
  const int64_t longest = std::min(length - 1, kLongestPrefix);
  if (!reads_state(draft, store->value) ||
      reads_state(draft, from_iteration(loop, store->value, first + longest)))
    return {loop};
  Region prefix = assignment({}, loop.location);
  for (int64_t at = 0; reads_state(draft, from_iteration(loop, store->value, first + at)); ++at) {
    const auto fixed = [&](const ExprPtr& node) {
      return node->op == Op::Variable && node->slot == loop.memory ? make_int64(first + at) : node;
    };
    prefix.stores.push_back(draft.store(store->memory, at, rewrite({&store->value, 1}, fixed)[0]));
  }
  const int64_t shift = std::ssize(prefix.stores);
  Region copy = loop;
  copy.values[0] = make_int64(first + shift);
  copy.body[0].stores[0].value = from_iteration(loop, store->value, first + shift);
  if (as_definition(draft, copy)) return {copy, prefix};
  const size_t rest = draft.add_like(store->memory, length - shift);
  const ExprPtr offset = plus(draft.read(loop.memory), -first - shift);
  Region compute = copy;
  compute.body[0].stores[0] = {rest, {offset}, copy.body[0].stores[0].value};
  copy.body[0].stores[0].value = draft.load(rest, offset);
  return {{.kind = Region::Kind::Discard, .location = loop.location, .memory = rest}, compute, copy, prefix};
}

}  // namespace

std::optional<Definition> as_definition(const Draft& draft, const Region& region) {
  if (region.kind == Region::Kind::Discard && !draft.holds_state(region.memory))
    return Definition{region.memory};
  const Store* store = sweeping_store(draft, region);
  if (store == nullptr) return std::nullopt;
  const int64_t shift = *start_of_sweep(draft, region, store->memory, store->subscripts[0]);
  const Expr& value = *store->value;
  if (value.op == Op::Constant && shift == 0) return Definition{store->memory, store->value};
  const bool is_copy = value.op == Op::Load && value.operands[0]->op == Op::Constant &&
                       value.slot != store->memory && draft[value.slot].lifetime == Memory::Lifetime::Call &&
                       !draft.holds_state(value.slot) && !draft.registers.contains(value.slot) &&
                       start_of_sweep(draft, region, value.slot, value.operands[1]) == 0;
  return is_copy && shift >= 0 ? std::optional(Definition{store->memory, nullptr, value.slot, shift})
                               : std::nullopt;
}

void find_state_copies(Draft& draft) {
  for (size_t known = SIZE_MAX;
       std::exchange(known, draft.state_copies.size()) != draft.state_copies.size();) {
    for (const Region& loop : draft.tree.body) {
      if (trips_of(loop).value_or(INT64_MAX) > kLongestPrefix || loop.body.size() != 1 ||
          loop.body[0].stores.size() != 1)
        continue;
      const Store& store = loop.body[0].stores[0];
      const auto is_inner_array = [&](size_t array) {
        return length_of(draft[array]) == trips_of(loop) && !draft[array].array;
      };
      if (store.value->op != Op::Load || !is_inner_array(store.memory) || !is_inner_array(store.value->slot))
        continue;
      if (draft.holds_state(store.memory) || draft.holds_state(store.value->slot))
        draft.state_copies.insert({store.memory, store.value->slot});
    }
  }
}

void split_concatenations(Draft& draft) {
  Regions done;
  for (const Region& region : draft.tree.body) append(done, split(draft, region));
  draft.tree.body = std::move(done);
}

}  // namespace kpnc::machine_plan
