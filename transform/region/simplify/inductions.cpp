// close_inductions of simplify.hpp: replaces `k = k + 2` in a loop by a function of the loop's counter.
#include <algorithm>

#include "transform/region/affine_form.hpp"
#include "transform/region/expressions.hpp"
#include "transform/region/simplify/simplify.hpp"

namespace kpnc::region_plan {
namespace {

// The c of a store "v = v + c" or "v = v - c".
std::optional<int64_t> increment_in(const Store& store) {
  const Expr& value = *store.value;
  if (!store.subscripts.empty() || !value.type.is_integer() || (value.op != Op::Add && value.op != Op::Sub) ||
      value.operands[0]->op != Op::Variable || value.operands[0]->slot != store.memory)
    return std::nullopt;
  const std::optional<int64_t> amount = whole_number(value.operands[1]);
  return amount && value.op == Op::Sub ? -*amount : amount;
}

size_t writes_of(size_t memory, RegionSpan regions) {
  size_t count = 0;
  for_each_region(regions, [&](const Region& region) {
    count += static_cast<size_t>(std::ranges::count(region.stores, memory, &Store::memory));
    if (region.kind == Region::Kind::Discard && region.memory == memory) ++count;
  });
  return count;
}

// The loop with each induction variable computed from the counter at the start of the body. Regions before
// the loop save the first values, and regions after it set the last.
Regions with_closed_inductions(RegionTree& tree, Region loop) {
  Regions before, after, at_start;
  const auto assignment = [&](size_t memory, const ExprPtr& value) {
    return Region{.kind = Region::Kind::Assign, .location = loop.location, .stores = {{memory, {}, value}}};
  };
  const auto steps_to = [&](const ExprPtr& end) {
    return loop.step > 0 ? make_op(Op::Sub, {end, loop.values[0]}) : make_op(Op::Sub, {loop.values[0], end});
  };
  for (const Region& region : loop.body) {
    for (const Store& store : region.stores) {
      const std::optional<int64_t> amount = increment_in(store);
      if (!amount || writes_of(store.memory, loop.body) > 1) continue;
      const Type& type = store.value->type;
      const size_t first = tree.memories.size();
      tree.memories.push_back({tree.memories[store.memory].name, type, loop.location});
      // The arithmetic wraps as the single steps would.
      const auto after_steps = [&](const ExprPtr& steps) {
        const ExprPtr moved = make_conversion(Op::Convert, type, product(steps, make_int64(*amount)));
        return assignment(store.memory, make_op(Op::Add, {read_scalar(tree, first), moved}));
      };
      before.push_back(assignment(first, read_scalar(tree, store.memory)));
      at_start.push_back(after_steps(steps_to(read_scalar(tree, loop.memory))));
      after.push_back(
          after_steps(make_op(Op::Max, {sum(steps_to(loop.values[1]), make_int64(1)), make_int64(0)})));
    }
  }
  loop.body.insert(loop.body.begin(), at_start.begin(), at_start.end());
  before.push_back(std::move(loop));
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

// Whether the loop has fixed bounds and no early exit. It must also write no persistent memory, which would
// have to be right when an error stops the loop.
bool runs_to_its_end(const RegionTree& tree, const Region& loop) {
  const MemorySet written = memories_written(tree, loop.body);
  return leave_out_of(loop.body) == nullptr && !holds_call(loop.values) &&
         std::ranges::none_of(loop.values, [&](const ExprPtr& bound) { return reads_any(bound, written); }) &&
         std::ranges::none_of(written, [&](size_t number) {
           return tree.memories[number].lifetime == Memory::Lifetime::Persistent;
         });
}

void close_in(RegionTree& tree, Regions& regions) {
  Regions done;
  for (Region& region : regions) {
    close_in(tree, region.body);
    close_in(tree, region.otherwise);
    if (region.kind == Region::Kind::For && std::abs(region.step) == 1 && runs_to_its_end(tree, region)) {
      std::ranges::move(with_closed_inductions(tree, std::move(region)), std::back_inserter(done));
    } else {
      done.push_back(std::move(region));
    }
  }
  regions = std::move(done);
}

}  // namespace

void close_inductions(RegionTree& tree) { close_in(tree, tree.body); }

}  // namespace kpnc::region_plan
