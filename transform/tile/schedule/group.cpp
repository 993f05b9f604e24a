#include "transform/tile/schedule/group.hpp"

#include <isl/aff.h>

#include <algorithm>
#include <numeric>

#include "analysis/math/graph.hpp"
#include "transform/tile/schedule/bounds.hpp"

namespace kpnc::tile {
namespace {

size_t rank_of(const isl::aff& function) {
  return static_cast<size_t>(isl_aff_dim(function.get(), isl_dim_in));
}

bool is_same(const isl::aff& a, const isl::aff& b) { return a.plain_is_equal(isl::multi_aff(b)); }

// A limit along this same direction that every part already has.
std::optional<Limit> common_limit(const Group& group, const Direction& direction) {
  for (const Limit& limit : group.parts[0].limits) {
    bool is_common = true;
    for (size_t at = 0; at < group.parts.size(); ++at) {
      is_common = is_common && std::ranges::any_of(group.parts[at].limits, [&](const Limit& other) {
                    return other.low == limit.low && is_same(other.function, direction.functions[at]);
                  });
    }
    if (is_common) return limit;
  }
  return std::nullopt;
}

// A new strip or value from span_of lies inside the common limit, which is then redundant. Fewer variables
// keep isl quick.
void drop_common_limit(Group& group, const Direction& direction) {
  const std::optional<Limit> common = common_limit(group, direction);
  if (!common) return;
  for (Part& part : group.parts)
    std::erase_if(part.limits, [&](const Limit& limit) { return limit.low == common->low; });
}

}  // namespace

isl::set Part::firings() const {
  isl::set inside = domain;
  for (const Limit& limit : limits) {
    const isl::pw_aff value = limit.function;
    inside = inside.intersect(value.ge_set(extend(parameter_aff(limit.low), fixed.size())))
                 .intersect(value.le_set(extend(parameter_aff(limit.high), fixed.size())));
  }
  return inside;
}

std::vector<size_t> Part::free_counters() const {
  std::vector<size_t> counters;
  for (size_t at = 0; at < fixed.size(); ++at) {
    if (!fixed[at]) counters.push_back(at);
  }
  return counters;
}

size_t Group::depth() const {
  size_t deepest = 0;
  for (const Part& part : parts) deepest = std::max(deepest, part.depth());
  return deepest;
}

Group subgroup(const Program& program, const Group& group, const Members& members) {
  Group some{.local_arrays = group.local_arrays, .is_shared = group.is_shared};
  std::vector<std::optional<size_t>> renumbered(group.parts.size());
  for (const size_t member : members) {
    renumbered[member] = some.parts.size();
    some.parts.push_back(group.parts[member]);
  }
  for (size_t at = 0; at < group.parts.size(); ++at) {
    if (renumbered[at]) continue;
    const Statement& outside = program.statements[group.parts[at].statement];
    for (const Access& read : outside.reads) some.local_arrays.erase(read.array);
    for (const Access& write : outside.writes) some.local_arrays.erase(write.array);
  }
  for (const Dependence& dependence : group.dependences) {
    if (!renumbered[dependence.source] || !renumbered[dependence.target]) continue;
    Dependence& kept = some.dependences.emplace_back(dependence);
    kept.source = *renumbered[dependence.source];
    kept.target = *renumbered[dependence.target];
  }
  return some;
}

std::vector<Members> ordered_components(size_t parts, const std::vector<Dependence>& dependences) {
  std::vector<Arc> arcs;
  for (const Dependence& dependence : dependences) arcs.push_back({dependence.source, dependence.target});
  const Components components = strong_components(parts, arcs);
  std::vector<std::set<size_t>> before(components.members.size());
  for (const Arc& arc : arcs) before[components.of_vertex[arc.to]].insert(arc.from);

  std::vector<Members> ordered;
  std::vector<bool> is_seen(components.members.size());
  const std::function<void(size_t)> place = [&](size_t part) {
    const size_t component = components.of_vertex[part];
    if (is_seen[component]) return;
    is_seen[component] = true;
    std::ranges::for_each(before[component], place);
    ordered.push_back(components.members[component]);
  };
  for (size_t part = 0; part < parts; ++part) place(part);
  return ordered;
}

std::vector<Dependence> own_dependences(const std::vector<Dependence>& dependences, size_t part) {
  std::vector<Dependence> own;
  std::ranges::copy_if(dependences, std::back_inserter(own), [&](const Dependence& dependence) {
    return dependence.source == part && dependence.target == part;
  });
  return own;
}

Span span_of(const Group& group, const Direction& direction) {
  std::vector<isl::set> values;
  for (size_t at = 0; at < group.parts.size(); ++at) {
    // Limits along this direction are left out here, for simpler bounds. A common one is applied below.
    Part part = group.parts[at];
    std::erase_if(part.limits,
                  [&](const Limit& limit) { return is_same(limit.function, direction.functions[at]); });
    values.push_back(part.firings().apply(direction.functions[at].as_map()));
  }
  Span span = span_around(values);
  if (const std::optional<Limit> limit = common_limit(group, direction)) {
    span = {max(span.first, IndexExpr::parameter(limit->low)),
            min(span.last, IndexExpr::parameter(limit->high))};
  }
  return span;
}

Group within(Group group, const Direction& direction, const Cut& cut) {
  drop_common_limit(group, direction);
  for (size_t at = 0; at < group.parts.size(); ++at)
    group.parts[at].limits.push_back({direction.functions[at], direction.counters[at], cut.low, cut.high});
  return group;
}

Group at_value(Group group, const Direction& direction, const std::string& variable) {
  ensure(direction.skew == 0, "a direction with one value has no skew");
  drop_common_limit(group, direction);
  for (size_t at = 0; at < group.parts.size(); ++at) {
    Part& part = group.parts[at];
    const isl::pw_aff value = extend(parameter_aff(variable), part.fixed.size());
    part.domain = part.domain.intersect(value.eq_set(direction.functions[at]));
    if (direction.counters[at] && !part.fixed[*direction.counters[at]])
      part.fixed[*direction.counters[at]] = IndexExpr::parameter(variable) - direction.shifts[at];
  }
  for (Dependence& dependence : group.dependences) {
    const isl::map source = direction.functions[dependence.source].as_map();
    const isl::map same_value = source.apply_range(direction.functions[dependence.target].as_map().reverse());
    dependence.pairs = dependence.pairs.intersect(same_value).coalesce();
  }
  std::erase_if(group.dependences, [](const Dependence& dependence) { return dependence.pairs.is_empty(); });
  return group;
}

Direction direction_of_counter(const Part& part, size_t counter) {
  return {{coordinate(part.fixed.size(), counter)}, {counter}, {0}};
}

isl::aff distance_along(const isl::aff& at_source, const isl::aff& at_target) {
  std::vector<size_t> source(rank_of(at_source)), target(rank_of(at_target));
  std::iota(source.begin(), source.end(), 0);
  std::iota(target.begin(), target.end(), source.size());
  const size_t rank = source.size() + target.size();
  return at_target.pullback(pick(rank, target)).sub(at_source.pullback(pick(rank, source)));
}

}  // namespace kpnc::tile
