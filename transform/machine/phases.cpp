#include "transform/machine/phases.hpp"

#include <algorithm>

#include "transform/machine/definitions.hpp"

namespace kpnc::machine_plan {
namespace {

// Whether the sets intersect.
bool meet(const MemorySet& some, const MemorySet& others) {
  if (some.size() > others.size()) return meet(others, some);
  return std::ranges::any_of(some, [&](size_t memory) { return others.contains(memory); });
}

struct Effects {
  void add(const Effects& other) {
    read.insert(other.read.begin(), other.read.end());
    written.insert(other.written.begin(), other.written.end());
  }
  bool conflicts_with(const Effects& other) const {
    return meet(written, other.written) || meet(written, other.read) || meet(read, other.written);
  }

  MemorySet read, written;
};

// The regions of a phase before its loop, or those from the loop on.
struct Side {
  void add(const Region& region, const Effects& its) {
    regions.push_back(&region);
    effects.add(its);
  }

  std::vector<const Region*> regions;
  Effects effects;
};

struct Group {
  Side before;
  Side from_loop;  // The loop, and the statements after it.
};

Effects effects_of(const Draft& draft, const Region& region) {
  return {memories_read_in({&region, 1}), memories_written(draft.tree, {&region, 1})};
}

// The last group that a statement with these effects depends on, or that reads the same streaming array.
std::optional<size_t> group_to_follow(const Draft& draft, const std::vector<Group>& groups,
                                      const Effects& effects) {
  MemorySet streams = effects.read;
  std::erase_if(streams, [&](size_t memory) {
    return length_of(draft[memory]) <= kShortArray || draft[memory].lifetime != Memory::Lifetime::Call ||
           draft.registers.contains(memory);
  });
  for (size_t at = groups.size(); at-- > 0;) {
    const Group& group = groups[at];
    if (effects.conflicts_with(group.before.effects) || effects.conflicts_with(group.from_loop.effects) ||
        meet(streams, group.from_loop.effects.read))
      return at;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Phase> phases_of(const Draft& draft) {
  std::vector<Group> groups;
  // Statements that are held back for the first loop that needs them.
  std::vector<std::pair<const Region*, Effects>> waiting;
  // Moves into `side` the waiting statements that must come before code with these effects.
  const auto take_needed = [&](Effects needs, Side& side) {
    std::vector<bool> is_needed(waiting.size());
    for (size_t at = waiting.size(); at-- > 0;) {
      is_needed[at] = waiting[at].second.conflicts_with(needs);
      if (is_needed[at]) needs.add(waiting[at].second);
    }
    std::vector<std::pair<const Region*, Effects>> left;
    for (size_t at = 0; at < waiting.size(); ++at) {
      if (is_needed[at]) side.add(*waiting[at].first, waiting[at].second);
      if (!is_needed[at]) left.push_back(std::move(waiting[at]));
    }
    waiting = std::move(left);
  };
  for (const Region& region : draft.tree.body) {
    const Effects effects = effects_of(draft, region);
    const bool is_definition = as_definition(draft, region).has_value();
    if (!is_definition && holds_loop({&region, 1})) {
      take_needed(effects, groups.emplace_back().before);
      groups.back().from_loop.add(region, effects);
      continue;
    }
    const auto is_needed = [&](const auto& earlier) { return earlier.second.conflicts_with(effects); };
    const bool waits = is_definition || groups.empty() || std::ranges::any_of(waiting, is_needed);
    if (region.kind == Region::Kind::Discard && !is_definition) continue;
    if (const std::optional<size_t> group = waits ? std::nullopt : group_to_follow(draft, groups, effects)) {
      groups[*group].from_loop.add(region, effects);
    } else {
      waiting.emplace_back(&region, effects);
    }
  }
  std::vector<Phase> phases;
  for (const Group& group : groups) {
    Phase& phase = phases.emplace_back(Phase{.loop = group.before.regions.size()});
    for (const Side* side : {&group.before, &group.from_loop}) {
      for (const Region* region : side->regions) phase.regions.push_back(*region);
    }
  }
  if (!waiting.empty() || phases.empty()) phases.emplace_back();
  for (const auto& [region, effects] : waiting) phases.back().regions.push_back(*region);
  return phases;
}

}  // namespace kpnc::machine_plan
