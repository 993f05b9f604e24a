#include "transform/ranks/phases.hpp"

#include <isl/aff.h>

#include <algorithm>
#include <numeric>

#include "analysis/dependences/distance.hpp"

namespace kpnc::ranks {
namespace {

constexpr int64_t kSteepestSlope = 32;
constexpr int64_t kUsualMargin = 8;
constexpr int64_t kSteepestSkew = 2;
// The fewest operations in a loop's iteration that repay an exchange.
constexpr double kLightestStep = 20'000;
constexpr double kEnoughLines = 16;
constexpr double kLeastShareInLoop = 0.3;

// Firings that must keep their order.
struct Link {
  enum class Kind : uint8_t {
    Memory,   // They touch one element.
    Flow,     // The target reads what the source wrote, from a nearby line or an uncut array.
    FarFlow,  // The target reads what the source wrote, from a far line of a cut array.
    // A value passes through a private array, so both must run on one rank in one stage. Ties go both ways.
    Tie,
  };

  Kind kind;
  size_t source;
  size_t target;
  isl::map pairs;
  Range distance;  // The target's line less the source's.
};

using Links = std::vector<Link>;

// A constraint between two statements' margins: margin[wider] >= margin[narrower] + at_once for firings in
// the same time step, and >= margin[narrower] + later - slope for those in different steps.
struct Demand {
  size_t wider;
  size_t narrower;
  std::optional<int64_t> at_once;
  std::optional<int64_t> later;
};

// Raises the margins as little as the demands allow. Nothing if a cycle of demands would raise them for ever.
std::optional<Cone> settled(Cone cone, const std::vector<Demand>& demands) {
  for (size_t round = 0; round <= cone.margins.size(); ++round) {
    bool has_moved = false;
    for (const auto& [wider, narrower, at_once, later] : demands) {
      const int64_t wanted =
          cone.margins[narrower] +
          std::max(at_once.value_or(-Range::kUnbounded), later.value_or(-Range::kUnbounded) - cone.slope);
      has_moved = has_moved || cone.margins[wider] < wanted;
      cone.margins[wider] = std::max(cone.margins[wider], wanted);
    }
    if (!has_moved) return cone;
  }
  return std::nullopt;
}

std::optional<Cone> least_steep(Cone cone, const std::vector<Demand>& demands) {
  for (cone.slope = 1; cone.slope <= kSteepestSlope; ++cone.slope) {
    if (std::optional<Cone> found = settled(cone, demands)) return found;
  }
  return std::nullopt;
}

Cone flush_with_block(const Members& members) {
  Cone cone;
  for (const size_t member : members) cone.margins[member] = 0;
  return cone;
}

Links among(const Links& links, const Members& members) {
  Links some;
  std::ranges::copy_if(links, std::back_inserter(some), [&](const Link& link) {
    return std::ranges::binary_search(members, link.source) &&
           std::ranges::binary_search(members, link.target);
  });
  return some;
}

bool has_kind(const Links& links, Link::Kind kind) {
  return std::ranges::count(links, kind, &Link::kind) > 0;
}

class Grouper {
 public:
  Grouper(const Survey& survey, const Layout& layout, bool splits_any_loop)
      : survey_(survey), layout_(layout), splits_any_loop_(splits_any_loop) {}

  Links all_links() const {
    Links links;
    for (const Dependence& dependence : survey_.dependences) {
      if (!dependence.array || !layout_.private_arrays.contains(*dependence.array))
        add(links, Link::Kind::Memory, dependence.source, dependence.target, dependence.pairs);
    }
    for (size_t array = 0; array < survey_.flows.size(); ++array) {
      for (const auto& [write, read, pairs] : survey_.flows[array].edges) {
        const std::optional<Lines>& reader = layout_.lines[read.statement];
        const bool is_far = layout_.cuttings[array] && reader && !reader->reaches[read.access];
        const bool is_tie = layout_.private_arrays.contains(array);
        add(links,
            is_tie   ? Link::Kind::Tie
            : is_far ? Link::Kind::FarFlow
                     : Link::Kind::Flow,
            write.statement, read.statement, pairs);
        if (is_tie) add(links, Link::Kind::Tie, read.statement, write.statement, pairs.reverse());
      }
    }
    return links;
  }

  std::vector<Phase> sequence(const Members& members, const Links& links, size_t level) const {
    const auto place_of = [&](size_t member) {
      return static_cast<size_t>(std::ranges::lower_bound(members, member) - members.begin());
    };
    std::vector<Dependence> order;
    for (const Link& link : links)
      order.push_back({place_of(link.source), place_of(link.target), link.pairs});
    std::vector<Phase> phases;
    for (Members cycle : tile::ordered_components(members.size(), order)) {
      for (size_t& member : cycle) member = members[member];
      append(phases, of_cycle({.members = cycle, .level = level}, among(links, cycle)), links);
    }
    return phases;
  }

 private:
  void add(Links& links, Link::Kind kind, size_t source, size_t target, const isl::map& pairs) const {
    if (!pairs.is_empty()) links.push_back({kind, source, target, pairs, distance_of(source, target, pairs)});
  }

  Range distance_of(size_t source, size_t target, const isl::map& pairs) const {
    const std::optional<Lines>&from = layout_.lines[source], &to = layout_.lines[target];
    if (!from || !to || from->axis != to->axis) return {-Range::kUnbounded, Range::kUnbounded};
    return distances_of(pairs, from->function, to->function);
  }

  const Lines& lines_of(size_t member) const { return *layout_.lines[member]; }

  std::optional<size_t> common_axis(const Members& members) const {
    const auto is_on_first = [&](size_t member) {
      return layout_.lines[member] && lines_of(member).axis == lines_of(members[0]).axis;
    };
    return std::ranges::all_of(members, is_on_first) ? std::optional(lines_of(members[0]).axis)
                                                     : std::nullopt;
  }

  bool needs_relay(const Members& members) const {
    return std::ranges::any_of(members, [&](size_t member) { return lines_of(member).needs_relay; });
  }

  size_t shared_loops(const Members& members) const {
    return common_loops(survey_.statement(members.front()), survey_.statement(members.back()));
  }

  // Whether the loop at the phase's level can run one iteration at a time, with work for several ranks in
  // each.
  bool has_steps(const Phase& phase, const Links& links) const {
    const std::optional<Lines>& lines = layout_.lines[survey_.heaviest(phase.members)];
    const auto stays_in_step = [&](const Link& link) {
      return link.kind != Link::Kind::Tie ||
             link.pairs.is_subset(without_step_along(link.pairs, phase.level));
    };
    return shared_loops(phase.members) > phase.level && lines &&
           loops_used_by(lines->function) > phase.level + 1 && std::ranges::all_of(links, stays_in_step);
  }

  std::optional<Phase> as_blocks(Phase phase, const Links& links) const {
    if (needs_relay(phase.members) || has_kind(links, Link::Kind::FarFlow)) return std::nullopt;
    std::vector<Demand> demands;
    for (const Link& link : links) {
      if (link.kind != Link::Kind::Memory)
        demands.push_back({link.source, link.target, link.distance.farthest()});
    }
    const std::optional<Cone> cone = settled(flush_with_block(phase.members), demands);
    if (!cone || cone->widest() > std::max(kUsualMargin, layout_.widest_reaches[*phase.axis]))
      return std::nullopt;
    phase.kind = Stage::Kind::Blocks;
    phase.outside = *cone;
    return phase;
  }

  Demand demand_of(const Link& link, size_t time) const {
    const auto farthest = [&](const isl::map& pairs) -> std::optional<int64_t> {
      if (pairs.is_empty()) return std::nullopt;
      return link.distance.farthest() == 0 ? 0 : distance_of(link.source, link.target, pairs).farthest();
    };
    const auto at = static_cast<int>(time);
    return {link.source, link.target, farthest(without_step_along(link.pairs, time)),
            farthest(own(isl_map_order_lt(link.pairs.copy(), isl_dim_in, at, isl_dim_out, at)))};
  }

  std::optional<Phase> as_stencil(Phase phase, const Links& links) const {
    if (needs_relay(phase.members) || !has_steps(phase, links)) return std::nullopt;
    const std::set<size_t> written = survey_.written_by(phase.members);
    Cone inside = flush_with_block(phase.members);
    for (auto& [member, margin] : inside.margins) {
      for (size_t at = 0; at < lines_of(member).reaches.size(); ++at) {
        const size_t array = survey_.statement(member).reads[at].array;
        const std::optional<Range>& reach = lines_of(member).reaches[at];
        if (!reach && layout_.cuttings[array] && written.contains(array)) return std::nullopt;
        if (reach) margin = std::max(margin, reach->farthest());
      }
    }
    // Outside the block, only flows of values matter. The inside runs before the edges, so it must respect
    // every dependence, and not overwrite what the edges still read.
    std::vector<Demand> outwards, inwards;
    for (const Link& link : links) {
      Demand demand = demand_of(link, phase.level);
      if (link.kind != Link::Kind::Memory) outwards.push_back(demand);
      std::swap(demand.wider, demand.narrower);
      inwards.push_back(demand);
      phase.widest_distance = std::max(phase.widest_distance, link.distance.farthest());
    }
    const std::optional<Cone> outer = least_steep(flush_with_block(phase.members), outwards);
    const std::optional<Cone> inner = least_steep(inside, inwards);
    if (!outer || !inner) return std::nullopt;
    phase.kind = Stage::Kind::Stencil;
    phase.outside = *outer;
    phase.inside = *inner;
    return phase;
  }

  bool can_be_strips(const Phase& phase, const Links& links, size_t loop, int64_t skew) const {
    const size_t leader = survey_.heaviest(phase.members);
    const auto function_of = [&](size_t member, int64_t times) {
      return strip_function(lines_of(member), loop, times);
    };
    return isl_aff_involves_dims(lines_of(leader).function.get(), isl_dim_in, static_cast<unsigned>(loop),
                                 1) == isl_bool_false &&
           survey_.values_of(leader, function_of(leader, 0)) > 1 &&
           std::ranges::all_of(links, [&](const Link& link) {
             return distances_of(link.pairs, function_of(link.source, skew), function_of(link.target, skew))
                        .least >= 0;
           });
  }

  // All dependences must cross the blocks in one direction. A rank can then run ahead of the next, and never
  // changes an element that the next one has yet to read.
  std::optional<Phase> as_pipeline(Phase phase, const Links& links) const {
    phase.is_backward = std::ranges::any_of(links, [](const Link& link) { return link.distance.least < 0; });
    const bool goes_forward =
        std::ranges::any_of(links, [](const Link& link) { return link.distance.most > 0; });
    if (has_kind(links, Link::Kind::FarFlow) ||
        (phase.is_backward && (goes_forward || needs_relay(phase.members))))
      return std::nullopt;
    phase.kind = Stage::Kind::Pipeline;
    phase.outside = flush_with_block(phase.members);
    for (int64_t steepness = 0; steepness <= kSteepestSkew && !needs_relay(phase.members); ++steepness) {
      const int64_t skew = phase.is_backward ? -steepness : steepness;
      for (size_t loop = phase.level; loop < shared_loops(phase.members); ++loop) {
        if (!can_be_strips(phase, links, loop, skew)) continue;
        phase.strip_loop = loop;
        phase.skew = skew;
        return phase;
      }
    }
    return phase;
  }

  std::optional<Phase> as_loop(Phase phase, const Links& links) const {
    if (!has_steps(phase, links)) return std::nullopt;
    const size_t leader = survey_.heaviest(phase.members);
    double step_weight = survey_.weights[leader];
    for (size_t loop = 0; loop <= phase.level; ++loop)
      step_weight /= survey_.values_of(leader, coordinate(survey_.statement(leader).counters.size(), loop));
    if (step_weight < kLightestStep && !splits_any_loop_) return std::nullopt;
    Links in_step;
    for (const Link& link : links)
      add(in_step, link.kind, link.source, link.target, without_step_along(link.pairs, phase.level));
    phase.kind = Stage::Kind::Loop;
    phase.axis.reset();
    phase.body = sequence(phase.members, in_step, phase.level + 1);
    const double least_gain = splits_any_loop_ ? 0 : kLeastShareInLoop * survey_.weight_of(phase.members);
    return gain_of(survey_, layout_, phase.body) > least_gain ? std::optional(phase) : std::nullopt;
  }

  Phase of_cycle(const Phase& alone, const Links& links) const {
    Phase phase = alone;
    phase.axis = common_axis(phase.members);
    std::optional<Phase> in_turns;
    if (phase.axis) {
      if (std::optional<Phase> blocks = as_blocks(phase, links)) return *blocks;
      in_turns = as_pipeline(phase, links);
      if (in_turns && in_turns->strip_loop) return *in_turns;
      if (std::optional<Phase> stencil = as_stencil(phase, links)) return *stencil;
    }
    return as_loop(phase, links).value_or(in_turns.value_or(alone));
  }

  std::optional<Phase> merged(const Phase& first, const Phase& second, const Links& links) const {
    if (first.kind != second.kind || first.axis != second.axis) return std::nullopt;
    Phase both{.level = first.level, .axis = first.axis};
    std::ranges::merge(first.members, second.members, std::back_inserter(both.members));
    if (first.kind == Stage::Kind::Alone) return both;
    return first.kind == Stage::Kind::Blocks ? as_blocks(both, among(links, both.members)) : std::nullopt;
  }

  // Merges `next` into the latest phase that can take it, without passing one that it depends on. Otherwise
  // it goes at the end; or, if it runs on rank 0 alone, as early as it can, so that later phases can still
  // merge.
  void append(std::vector<Phase>& phases, const Phase& next, const Links& links) const {
    auto place = phases.end();
    for (; place != phases.begin(); --place) {
      Phase& earlier = place[-1];
      if (std::optional<Phase> both = merged(earlier, next, links)) {
        earlier = *both;
        return;
      }
      const auto joins_them = [&](const Link& link) {
        return std::ranges::binary_search(earlier.members, link.source) &&
               std::ranges::binary_search(next.members, link.target);
      };
      if (std::ranges::any_of(links, joins_them)) break;
    }
    phases.insert(next.kind == Stage::Kind::Alone ? place : phases.end(), next);
  }

  const Survey& survey_;
  const Layout& layout_;
  const bool splits_any_loop_;
};

// Guesses, which only rank the layouts.
double efficiency_of(const Phase& phase) {
  if (phase.kind == Stage::Kind::Pipeline) return !phase.strip_loop ? 0.1 : phase.skew == 0 ? 0.8 : 0.6;
  return phase.kind == Stage::Kind::Blocks ? 1 : phase.kind == Stage::Kind::Stencil ? 0.9 : 0.7;
}

}  // namespace

int64_t Cone::widest() const {
  int64_t most = 0;
  for (const auto& [member, margin] : margins) most = std::max(most, margin);
  return most;
}

std::vector<Phase> phases_of(const Survey& survey, const Layout& layout, bool splits_any_loop) {
  Members all(survey.program.statements.size());
  std::iota(all.begin(), all.end(), 0);
  const Grouper grouper(survey, layout, splits_any_loop);
  return grouper.sequence(all, grouper.all_links(), 0);
}

double gain_of(const Survey& survey, const Layout& layout, const std::vector<Phase>& phases) {
  double gain = 0;
  for (const Phase& phase : phases) {
    gain += efficiency_of(phase) * gain_of(survey, layout, phase.body);
    if (!phase.axis) continue;
    for (const size_t member : phase.members) {
      const isl::aff& function = layout.lines[member]->function;
      if (loops_used_by(function) <= phase.level) continue;
      gain += efficiency_of(phase) * survey.weights[member] *
              std::min(1.0, survey.values_of(member, function) / kEnoughLines);
    }
  }
  return gain;
}

isl::aff strip_function(const Lines& lines, size_t loop, int64_t skew) {
  return own(isl_aff_add_coefficient_si(lines.function.scale(to_val(skew)).release(), isl_dim_in,
                                        static_cast<int>(loop), 1));
}

}  // namespace kpnc::ranks
