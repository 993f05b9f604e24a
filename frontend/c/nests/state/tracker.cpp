#include "frontend/c/nests/state/tracker.hpp"

#include <algorithm>

namespace kpnc::c_source {

Targets only_target(size_t storage) { return {{storage, tuple_space(0).universe_set()}}; }

bool is_same_target(const Targets& a, const Targets& b) {
  return a.empty() ? b.empty() : a.size() == 1 && b.size() == 1 && a.begin()->first == b.begin()->first;
}

void ValueTracker::track(const Declaration& variable, const std::optional<Polynomial>& value,
                         const Targets& targets) {
  const bool matters = !targets.empty() || variable.offset == kTemporary ||
                       (usage_.control.contains(&variable) && !usage_.pointed_to.contains(&variable));
  if (value && matters) {
    tracked_.insert_or_assign(&variable, Tracked{*value, targets, ++versions_});
  } else {
    tracked_.erase(&variable);
  }
}

std::optional<Tracked> ValueTracker::forget(const Declaration* variable) {
  auto entry = tracked_.extract(variable);
  return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
}

void ValueTracker::merge_branches(const Tracking& after_then, const isl::set& holds, const isl::set& fails) {
  for (auto& [variable, now] : tracked_) {
    const auto other = after_then.find(variable);
    if (other != after_then.end() && other->second.version == now.version) continue;
    now = {now.value.restricted(fails), now.targets, ++versions_};
  }
  for (const auto& [variable, other] : after_then) {
    const auto [now, is_new] =
        tracked_.try_emplace(variable, Tracked{other.value.restricted(holds), other.targets, ++versions_});
    if (is_new || now->second.version == other.version) continue;
    now->second.value =
        now->second.value.joined(other.value.restricted(holds)).simplified(iterations_.reach());
    now->second.targets = joined({{other.targets, holds}, {now->second.targets, fails}});
  }
}

void ValueTracker::keep_agreed(const Tracking& after_then) {
  std::erase_if(tracked_, [&](const auto& entry) {
    const auto other = after_then.find(entry.first);
    if (other == after_then.end()) return true;
    return other->second.version != entry.second.version &&
           !(is_same_target(other->second.targets, entry.second.targets) &&
             iterations_.integers().is_zero(other->second.value - entry.second.value));
  });
}

Targets ValueTracker::joined(const std::vector<std::pair<Targets, isl::set>>& cases) const {
  const Targets& first = cases[0].first;
  if (std::all_of(cases.begin(), cases.end(),
                  [&](const auto& one) { return is_same_target(one.first, first); }))
    return first;
  Targets all;
  for (const auto& [targets, where] : cases) {
    for (const auto& [storage, iterations] : targets) {
      const isl::set both =
          extend(iterations, iterations_.rank()).intersect(extend(where, iterations_.rank()));
      if (iterations_.reach().is_disjoint(both)) continue;
      const auto [entry, is_new] = all.emplace(storage, both);
      if (!is_new) entry->second = entry->second.unite(both).coalesce();
    }
  }
  return all.size() == 1 ? only_target(all.begin()->first) : all;
}

void ValueTracker::narrow_targets() {
  for (auto& [variable, now] : tracked_) {
    if (now.targets.size() > 1) now = {now.value, joined({{now.targets, iterations_.where()}}), ++versions_};
  }
}

}  // namespace kpnc::c_source
