#include "transform/machine/registers.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace kpnc::machine_plan {
namespace {

// The longest array in registers: if all its offsets are constants, and if it needs multiplexers.
constexpr int64_t kLongestFixed = 8192;
constexpr int64_t kLongestMultiplexed = 1024;
constexpr int64_t kMostReadPorts = 4;
constexpr int64_t kMostWriteSites = 4;
constexpr int64_t kMostReadSites = 8;
constexpr size_t kMostChoicesOfSetting = 64;

// The offsets that an access can have, by the value of `key`. That is the offset itself, or a loop counter
// that decides it.
struct Choices {
  ExprPtr key;
  std::map<int64_t, int64_t> offsets;
};

Choices choices_of(const Draft& draft, size_t array, const SiteUse& site, const ExprPtr& offset) {
  for (const auto& [counter, offsets] : site.by_counter) {
    if (offsets.size() > site.offsets.size()) continue;
    const int64_t least = std::min<int64_t>(offsets.begin()->first, 0);
    Choices choices{plus(draft.read(counter), -least)};
    for (const auto& [value, chosen] : offsets) choices.offsets[value - least] = chosen;
    return choices;
  }
  Choices choices{offset};
  for (const int64_t seen : site.offsets) choices.offsets[seen] = seen;
  for (int64_t at = 0; site.offsets.empty() && at < length_of(draft[array]); ++at) choices.offsets[at] = at;
  return choices;
}

// A multiplexer tree, with a level for each bit of the key that tells choices apart.
ExprPtr chosen(const Choices& choices, const std::function<ExprPtr(int64_t)>& element) {
  std::map<int64_t, ExprPtr> level;
  for (const auto& [key, offset] : choices.offsets) level[key] = element(offset);
  for (int64_t bit = 1; level.size() > 1; bit *= 2) {
    const ExprPtr is_set = compared(Op::Ne, make_op(Op::And, {choices.key, make_int64(bit)}), 0);
    std::map<int64_t, ExprPtr> next;
    for (const auto& [key, value] : level) {
      const auto [pair, is_new] = next.try_emplace(key / 2, value);
      if (!is_new) pair->second = make_op(Op::Select, {is_set, value, pair->second});
    }
    level = std::move(next);
  }
  return level.begin()->second;
}

class Scalariser {
 public:
  Scalariser(Draft& draft, const Uses& uses, MemorySet arrays)
      : draft_(draft), uses_(uses), arrays_(std::move(arrays)) {}

  void edit(Region& region) {
    std::unordered_map<const Expr*, ExprPtr> made;
    for (const ExprPtr& node : in_evaluation_order(roots_of(region))) {
      Expr copy = *node;
      for (ExprPtr& operand : copy.operands) operand = made.at(operand.get());
      const ExprPtr same =
          copy.operands == node->operands ? node : std::make_shared<const Expr>(std::move(copy));
      made[node.get()] = node->op == Op::Load ? read(same, site_of(node->slot, {&region, node.get()})) : same;
    }
    for (ExprPtr& value : region.values) value = made.at(value.get());
    std::vector<Store> stores;
    std::map<size_t, ExprPtr> latest;
    for (const Store& store : region.stores) {
      Store same{store.memory, store.subscripts, made.at(store.value.get())};
      for (ExprPtr& subscript : same.subscripts) subscript = made.at(subscript.get());
      if (!arrays_.contains(store.memory)) stores.push_back(same);
      if (const SiteUse* site =
              arrays_.contains(store.memory) ? site_of(store.memory, {&region, &store}) : nullptr)
        write(same, *site, latest);
    }
    for (const auto& [scalar, value] : latest) stores.push_back({scalar, {}, value});
    region.stores = std::move(stores);
  }

 private:
  // Null if the access never runs.
  const SiteUse* site_of(size_t array, const Site& site) const {
    const auto use = uses_.arrays.find(array);
    return use == uses_.arrays.end() || !use->second.sites.contains(site) ? nullptr
                                                                          : &use->second.sites.at(site);
  }

  size_t scalar_of(size_t array, int64_t offset) {
    const auto [found, is_new] = scalars_.try_emplace({array, offset});
    if (!is_new) return found->second;
    found->second = draft_.add_like(array);
    const Memory& whole = draft_[array];
    Memory& element = draft_.tree.memories.back();
    const bool counts_from_one = draft_.tree.kernel.notation == Notation::Matlab;
    if (!whole.name.empty()) element.name += fmt::format("_{}", offset + (counts_from_one ? 1 : 0));
    element.lifetime = whole.lifetime;
    if (offset < std::ssize(whole.initial)) element.initial = {whole.initial[static_cast<size_t>(offset)]};
    return found->second;
  }

  ExprPtr read(const ExprPtr& load, const SiteUse* site) {
    const size_t array = load->slot;
    if (draft_[array].lifetime == Memory::Lifetime::Constant) return load;
    const ExprPtr zero = make_constant(load->type);
    if (site == nullptr) return zero;
    const bool is_setting = draft_.registers.contains(array) && !site->offsets.empty() &&
                            site->offsets.size() <= kMostChoicesOfSetting;
    if (!arrays_.contains(array) && !is_setting) return load;
    const ExprPtr value = chosen(choices_of(draft_, array, *site, load->operands[1]), [&](int64_t offset) {
      return is_setting ? draft_.element(array, offset) : draft_.read(scalar_of(array, offset));
    });
    return make_op(Op::Select, {load->operands[0], value, zero});
  }

  void write(const Store& store, const SiteUse& site, std::map<size_t, ExprPtr>& latest) {
    const Choices choices = choices_of(draft_, store.memory, site, store.subscripts[0]);
    for (const auto& [key, offset] : choices.offsets) {
      const size_t scalar = scalar_of(store.memory, offset);
      ExprPtr& value = latest.try_emplace(scalar, draft_.read(scalar)).first->second;
      value = choices.offsets.size() == 1
                  ? store.value
                  : make_op(Op::Select, {compared(Op::Eq, choices.key, key), store.value, value});
    }
  }

  Draft& draft_;
  const Uses& uses_;
  const MemorySet arrays_;
  std::map<std::pair<size_t, int64_t>, size_t> scalars_;
};

}  // namespace

bool suits_registers(const Draft& draft, size_t array, const ArrayUse& use, const SectionCounts& counts) {
  const int64_t length = length_of(draft[array]);
  const int64_t write_sites =
      std::ranges::count_if(use.sites, [](const auto& site) { return site.second.is_write; });
  const int64_t read_sites = std::ssize(use.sites) - write_sites;
  const bool is_fixed =
      std::ranges::all_of(use.sites, [](const auto& site) { return site.second.offsets.size() == 1; });
  if (is_fixed) return length <= kLongestFixed && length <= 4 * (kShortArray + std::ssize(use.sites));
  const int64_t cycles = draft.cycles.value_or(counts.firings ? 4 * *counts.firings : INT32_MAX);
  const bool is_busy = use.writes > cycles || use.reads > kMostReadPorts * cycles;
  const int64_t fixed_sites =
      std::ranges::count_if(use.sites, [](const auto& site) { return site.second.offsets.size() == 1; });
  const bool is_wide =
      (write_sites > kMostWriteSites || read_sites > kMostReadSites) && 2 * fixed_sites >= length;
  // A table with up to three accesses in the code stays a RAM, even if a very short frame makes it look busy.
  return length <= kShortArray ||
         (length <= kLongestMultiplexed && ((is_busy && std::ssize(use.sites) > 3) || is_wide));
}

void put_in_registers(Draft& draft, Regions& frame, const MemorySet& chosen, const MemorySet& shared) {
  const Uses uses = find_uses(draft, frame);
  MemorySet arrays = chosen;
  for (const auto& [array, use] : uses.arrays) {
    if (!draft.registers.contains(array) && !shared.contains(array) &&
        suits_registers(draft, array, use, uses.counts))
      arrays.insert(array);
  }
  Scalariser scalariser(draft, uses, std::move(arrays));
  edit_each(frame, [&](Region& region) { scalariser.edit(region); });
}

}  // namespace kpnc::machine_plan
