#include "transform/machine/first_call.hpp"

#include <algorithm>

namespace kpnc::machine_plan {
namespace {

using Uses = std::map<size_t, int>;  // By memory: the number of regions that read or write it.

Uses uses_in(RegionSpan regions) {
  Uses uses;
  for_each_region(regions, [&](const Region& region) {
    MemorySet used = memories_read(roots_of(region));
    for (const Store& store : region.stores) used.insert(store.memory);
    for (const size_t memory : used) ++uses[memory];
  });
  return uses;
}

bool writes(const Region& region, size_t flag, bool truth) {
  return std::ranges::any_of(region.stores, [&](const Store& store) {
    return store.memory == flag && truth == (store.value->op == Op::Constant && !is_zero(store.value));
  });
}

bool runs_once(const Draft& draft, const Regions& body, const Region& region) {
  if (region.kind != Region::Kind::If || !region.otherwise.empty() || region.values[0]->op != Op::Not)
    return false;
  const Expr& flag = *region.values[0]->operands[0];
  if (flag.op != Op::Variable || !draft.lasts(flag.slot)) return false;
  return std::ranges::none_of(draft[flag.slot].initial, &Value::as_bool) &&
         std::ranges::any_of(region.body,
                             [&](const Region& inner) { return writes(inner, flag.slot, true); }) &&
         !any_region(body, [&](const Region& any) { return writes(any, flag.slot, false); });
}

}  // namespace

std::set<const Region*> first_call_branches(const Draft& draft, const Regions& body) {
  std::set<const Region*> found;
  if (!draft.tree.kernel.has_lasting_state) return found;
  Uses everywhere = uses_in(body);
  const auto search = [&](const Regions& block) {
    for (size_t at = 0; at < block.size(); ++at) {
      if (!runs_once(draft, body, block[at])) continue;
      Uses inside = uses_in({&block[at], 1}), onwards = uses_in(std::span(block).subspan(at));
      const auto is_its_own = [&](size_t memory) {
        return !draft[memory].is_resizable && !draft[memory].array &&
               (draft.lasts(memory) ? onwards : inside)[memory] == everywhere[memory];
      };
      if (std::ranges::all_of(memories_written(draft.tree, block[at].body), is_its_own))
        found.insert(&block[at]);
    }
  };
  search(body);
  for_each_region(body, [&](const Region& region) {
    search(region.body);
    search(region.otherwise);
  });
  return found;
}

}  // namespace kpnc::machine_plan
