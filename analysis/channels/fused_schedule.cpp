#include "analysis/channels/fused_schedule.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/math/affine.hpp"
#include "analysis/math/graph.hpp"

namespace kpnc {
namespace {

// The most by which a node's counter is scaled. Larger ratios come from flattened subscripts such as a(i*W +
// j), which scaling does not help.
constexpr int64_t kLargestScale = 64;

// The part of an edge that no level has ordered yet: its two ends have had the same time at every level.
struct Tie {
  size_t producer;
  size_t consumer;
  isl::map mapping;
};

// A tie between two components, as one of them sees it.
struct Link {
  size_t other;
  isl::pw_aff lead;
};

struct Member {
  isl::set domain;
  size_t next = 0;  // The first coordinate that no level has used.
  std::vector<isl::pw_aff> time;

  size_t coordinates_left() const { return rank_of(domain) - next; }
};

// How fast the function grows with one coordinate, if integer divisions are taken as exact.
isl::val slope(const isl::aff& function, size_t coordinate) {
  isl::val total = own(isl_aff_get_coefficient_val(function.get(), isl_dim_in, static_cast<int>(coordinate)));
  for (int division = 0; division < isl_aff_dim(function.get(), isl_dim_div); ++division) {
    const isl::val factor = own(isl_aff_get_coefficient_val(function.get(), isl_dim_div, division));
    if (!factor.is_zero())
      total = total.add(factor.mul(slope(own(isl_aff_get_div(function.get(), division)), coordinate)));
  }
  return total;
}

class Fuser {
 public:
  Fuser(const Prdg& graph, const std::vector<size_t>& nodes) : context_(graph.kernel.context) {
    std::map<size_t, size_t> member_of;
    for (const size_t node : nodes) {
      member_of[node] = members_.size();
      members_.push_back({graph.nodes[node].domain});
      levels_left_ = std::max(levels_left_, rank_of(graph.nodes[node].domain));
    }
    for (const Edge& edge : graph.edges) {
      if (edge.is_self() || !member_of.contains(edge.producer) || !member_of.contains(edge.consumer))
        continue;
      ties_.push_back({member_of[edge.producer], member_of[edge.consumer], simple_superset(edge.mapping)});
    }
  }

  std::optional<std::vector<isl::map>> fuse() && {
    for (; levels_left_ > 0; --levels_left_) {
      if (!add_level()) return std::nullopt;
    }
    components_ = strong_components(members_.size(), arcs_of(ties_));
    if (components_.members.size() != members_.size()) return std::nullopt;
    std::vector<isl::map> times;
    for (size_t at = 0; at < members_.size(); ++at) {
      members_[at].time.push_back(constant_aff(static_cast<int64_t>(components_.of_vertex[at])));
      times.push_back(tuple_of(members_[at].domain, members_[at].time).as_map());
    }
    return times;
  }

 private:
  bool add_level() {
    components_ = strong_components(members_.size(), arcs_of(ties_));
    const std::vector<bool> is_moving = choose_moving();
    const std::vector<int64_t> scales = choose_scales(is_moving);
    for (size_t at = 0; at < members_.size(); ++at) {
      Member& member = members_[at];
      const size_t rank = rank_of(member.domain);
      member.time.emplace_back(is_moving[at]
                                   ? coordinate(rank, member.next++).scale(scales[components_.of_vertex[at]])
                                   : constant_on(rank, 0));
    }
    const std::optional<std::vector<isl::pw_aff>> shifts = choose_shifts();
    if (!shifts) return false;
    for (size_t at = 0; at < members_.size(); ++at) {
      Member& member = members_[at];
      member.time.back() =
          member.time.back().add(extend((*shifts)[components_.of_vertex[at]], rank_of(member.domain)));
    }
    for (Tie& tie : ties_) {
      const isl::map same_time = members_[tie.consumer].time.back().as_map().apply_range(
          members_[tie.producer].time.back().as_map().reverse());
      tie.mapping = tie.mapping.intersect(same_time).coalesce();
    }
    std::erase_if(ties_, [](const Tie& tie) { return tie.mapping.is_empty(); });
    return true;
  }

  // Which nodes use one of their loops at this level. A node with fewer loops does not, if it exchanges
  // tokens with only one iteration of its deeper neighbours' loop, as a source does with the first time step
  // of a stencil. Its loops then fuse with the neighbours' inner loops.
  std::vector<bool> choose_moving() const {
    std::vector<bool> may_wait, waits(members_.size());
    for (size_t at = 0; at < members_.size(); ++at) {
      may_wait.push_back(members_[at].coordinates_left() < levels_left_ && !components_.is_in_cycle(at));
    }
    const auto meet = [&](size_t shallow, size_t deep, const isl::set& deep_firings) {
      if (!may_wait[shallow] || members_[deep].coordinates_left() <= members_[shallow].coordinates_left())
        return;
      const size_t loop = members_[deep].next;
      may_wait[shallow] = waits[shallow] =
          deep_firings.apply(pick(rank_of(deep_firings), {loop}).as_map()).is_singleton();
    };
    for (const Tie& tie : ties_) {
      meet(tie.producer, tie.consumer, tie.mapping.domain());
      meet(tie.consumer, tie.producer, tie.mapping.range());
    }
    for (bool has_spread = true; has_spread;) {
      has_spread = false;
      for (const Tie& tie : ties_) {
        const size_t other = waits[tie.producer] ? tie.consumer : tie.producer;
        if (waits[tie.producer] == waits[tie.consumer] || !may_wait[other]) continue;
        has_spread = waits[other] = true;
      }
    }
    std::vector<bool> is_moving;
    for (size_t at = 0; at < members_.size(); ++at)
      is_moving.push_back(members_[at].coordinates_left() > 0 && !waits[at]);
    return is_moving;
  }

  // The factor on each component's counter. A node that takes every second token of another gets a factor of
  // 2.
  std::vector<int64_t> choose_scales(const std::vector<bool>& is_moving) const {
    std::vector<int64_t> scales(components_.members.size(), 1);
    // Components in one group already have their scales in proportion.
    std::vector<size_t> group(scales.size());
    std::iota(group.begin(), group.end(), 0);
    for (const Tie& tie : ties_) {
      const size_t from = components_.of_vertex[tie.producer];
      const size_t to = components_.of_vertex[tie.consumer];
      const size_t loop = members_[tie.consumer].next;
      if (group[from] == group[to] || !is_moving[tie.producer] || !is_moving[tie.consumer]) continue;
      if (!tie.mapping.is_single_valued()) continue;
      const isl::aff written =
          affine_pieces(tie.mapping)[0].function.at(static_cast<int>(members_[tie.producer].next));
      const isl::val ratio = slope(written, loop).mul(scales[from]).div(scales[to]);
      if (!ratio.is_pos()) continue;
      const auto [from_group, to_group] = std::pair(group[from], group[to]);
      const int64_t from_factor = ratio.den_si();
      const int64_t to_factor = ratio.num_si();
      if (from_factor * scales[from] > kLargestScale || to_factor * scales[to] > kLargestScale) continue;
      for (size_t at = 0; at < scales.size(); ++at) {
        if (group[at] != from_group && group[at] != to_group) continue;
        scales[at] *= group[at] == from_group ? from_factor : to_factor;
        group[at] = from_group;
      }
    }
    return scales;
  }

  // The producer's time less the consumer's, at the newest level.
  isl::set leads(const Tie& tie) const {
    const isl::map times = tie.mapping.apply_domain(members_[tie.consumer].time.back().as_map())
                               .apply_range(members_[tie.producer].time.back().as_map());
    return times.deltas();
  }

  // The delay of each component at this level. Nothing if an edge inside a component runs backwards.
  std::optional<std::vector<isl::pw_aff>> choose_shifts() const {
    const size_t count = components_.members.size();
    std::vector<std::vector<Link>> before(count), after(count);
    for (const Tie& tie : ties_) {
      const size_t from = components_.of_vertex[tie.producer];
      const size_t to = components_.of_vertex[tie.consumer];
      if (from == to) {
        if (greatest_of(leads(tie), 0).is_pos()) return std::nullopt;
        continue;
      }
      const isl::pw_aff bound = simple_upper_bound(bound_above(leads(tie), 0));
      before[to].push_back({from, bound});
      after[from].push_back({to, bound});
    }
    // First each component runs as early as it can. Then one with at least as many edges out as in runs as
    // late as it can.
    std::vector<isl::pw_aff> shifts(count, constant_aff(0));
    for (size_t at = 0; at < count; ++at) {
      for (const Link& link : before[at]) {
        const isl::pw_aff earliest = shifts[link.other].add(link.lead).intersect_params(context_);
        shifts[at] = &link == before[at].data() ? earliest : shifts[at].max(earliest);
      }
      shifts[at] = simple_upper_bound(shifts[at]);
    }
    for (size_t at = count; at-- > 0;) {
      if (after[at].size() < before[at].size()) continue;
      shifts[at] = latest_shift(after[at], shifts).value_or(shifts[at]);
    }
    return shifts;
  }

  // Nothing if there is no consumer, or if the formula is intricate. At symbolic sizes, its cases and
  // divisions could double with each further consumer.
  std::optional<isl::pw_aff> latest_shift(const std::vector<Link>& consumers,
                                          const std::vector<isl::pw_aff>& shifts) const {
    std::optional<isl::pw_aff> least;
    for (const Link& link : consumers) {
      const isl::pw_aff latest = shifts[link.other].sub(link.lead).intersect_params(context_);
      least = least ? least->min(latest).coalesce() : latest;
      if (is_intricate(extend(*least, 0).as_map())) return std::nullopt;
    }
    return least;
  }

  isl::set context_;
  std::vector<Member> members_;
  std::vector<Tie> ties_;
  size_t levels_left_ = 0;
  Components components_;  // The strongly connected components of the graph of ties.
};

}  // namespace

std::optional<FusedSchedule> fuse_schedules(const Prdg& graph, const std::vector<size_t>& nodes) {
  const std::optional<std::vector<isl::map>> times = Fuser(graph, nodes).fuse();
  if (!times) return std::nullopt;
  FusedSchedule schedule;
  for (size_t at = 0; at < nodes.size(); ++at) schedule.emplace(nodes[at], (*times)[at]);
  return schedule;
}

}  // namespace kpnc
