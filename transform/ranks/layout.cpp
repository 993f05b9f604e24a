#include "transform/ranks/layout.hpp"

#include <isl/aff.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <tuple>

#include "transform/tile/schedule/bounds.hpp"

namespace kpnc::ranks {
namespace {

// At fixed sizes every distance is bounded, so a read counts as near only within this share (1/8) of all the
// lines.
constexpr int64_t kLinesPerReach = 8;
constexpr int64_t kNarrowestReach = 2;
constexpr int64_t kWidestReach = 1024;
constexpr double kLongAxis = 8;

// How an array's subscript follows a statement's line.
struct Fit {
  size_t dimension;
  Range lead;  // The subscript less the line.
};

// A loop that a statement could be split along. A layout grows from such a choice: see Aligner::sow.
struct Seed {
  isl::aff function;
  std::optional<size_t> axis;  // Set if the loop lines up with an array that is already cut.
  std::tuple<bool, bool, bool, bool, int64_t> merit;
};

int64_t widest_reach(const Range& lines) {
  return std::clamp(lines.width() / kLinesPerReach, kNarrowestReach, kWidestReach);
}

int64_t middle_of(const Range& range) { return std::midpoint(range.least, range.most); }

// The same function of the outer loops, for a statement with `rank` counters.
isl::aff with_rank(const isl::aff& function, size_t rank) {
  const auto used = static_cast<unsigned>(loops_used_by(function));
  const auto all = static_cast<unsigned>(isl_aff_dim(function.get(), isl_dim_in));
  return own(isl_aff_add_dims(isl_aff_drop_dims(function.copy(), isl_dim_in, used, all - used), isl_dim_in,
                              static_cast<unsigned>(rank) - used));
}

std::optional<isl::aff> plain_subscript(const Access& write, size_t dimension) {
  const isl::pw_aff subscript = write.element.at(static_cast<int>(dimension)).coalesce();
  if (subscript.n_piece() != 1) return std::nullopt;
  std::optional<isl::aff> function;
  subscript.foreach_piece([&](const isl::set&, const isl::multi_aff& piece) {
    if (!piece.involves_locals()) function = piece.at(0);
  });
  return function;
}

class Aligner {
 public:
  explicit Aligner(const Survey& survey) : survey_(survey), kernel_(survey.program.kernel) {
    layout_.cuttings.resize(kernel_.arrays.size());
    layout_.lines.resize(survey.program.statements.size());
  }

  // The best first.
  std::vector<Seed> seeds_of(size_t number) const {
    const Statement& statement = survey_.statement(number);
    std::vector<Seed> seeds;
    if (!statement.calls.empty() || layout_.lines[number]) return seeds;
    for (size_t counter = 0; counter < statement.counters.size(); ++counter) {
      if (const std::optional<Seed> seed = seed_along(number, counter)) seeds.push_back(*seed);
    }
    std::ranges::stable_sort(seeds, std::greater(), &Seed::merit);
    return seeds;
  }

  void sow(size_t number, const Seed& seed) {
    if (!seed.axis) {
      layout_.axes.push_back(tile::span_around({survey_.firings(number).apply(seed.function.as_map())}));
      layout_.widest_reaches.push_back(widest_reach(lines_of(number, seed.function)));
    }
    give_lines(number, seed.axis.value_or(layout_.axes.size() - 1), seed.function);
    for (; !pending_.empty(); pending_.pop_front()) spread(pending_.front());
  }

  Layout finish() && {
    for (size_t number = 0; number < layout_.lines.size(); ++number) {
      std::optional<Lines>& lines = layout_.lines[number];
      if (lines && !measure(number, *lines)) lines.reset();
    }
    return std::move(layout_);
  }

 private:
  Range lines_of(size_t number, const isl::aff& function) const {
    return range_of(isl::pw_aff(function).intersect_domain(survey_.firings(number)));
  }

  Range lead_of(size_t number, const Access& access, size_t dimension, const isl::aff& function) const {
    return range_of(access.element.at(static_cast<int>(dimension))
                        .sub(isl::pw_aff(function))
                        .intersect_domain(survey_.firings(number)));
  }

  // The dimension whose subscript follows the function most closely. For a write, the two must differ by a
  // constant.
  std::optional<Fit> fit_of(size_t number, const Access& access, const isl::aff& function,
                            bool is_write) const {
    const Range lines = lines_of(number, function);
    const int64_t widest = std::min(is_write ? 0 : 2 * widest_reach(lines), lines.width() - 1);
    std::optional<Fit> best;
    for (const size_t dimension : dimensions_to_cut(kernel_, access.array)) {
      const Range lead = lead_of(number, access, dimension, function);
      if (lead.is_bounded() && lead.width() <= widest && (!best || lead.width() < best->lead.width()))
        best = {dimension, lead};
    }
    return best;
  }

  // Whether each value of the array lives and dies in one iteration of the loops that the function uses.
  bool can_be_private(size_t number, size_t array, const isl::aff& function) const {
    const ArrayFlow& flow = survey_.flows[array];
    const size_t loops = loops_used_by(function);
    const auto shares_loops = [&](size_t user) {
      return common_loops(survey_.statement(number), survey_.statement(user)) >= loops;
    };
    const auto stays_inside = [&](const ArrayFlow::Edge& edge) {
      return edge.pairs.is_subset(in_same_iteration(edge.pairs, loops));
    };
    return loops > 0 && !kernel_.arrays[array].is_input && !kernel_.arrays[array].is_output &&
           flow.initial_reads.empty() && std::ranges::all_of(survey_.users_of(array), shares_loops) &&
           std::ranges::all_of(flow.edges, stays_inside);
  }

  bool is_decided(size_t array) const {
    return layout_.cuttings[array] || layout_.private_arrays.contains(array);
  }

  bool feeds_itself_across(size_t number, const isl::aff& function) const {
    return std::ranges::any_of(survey_.statement(number).writes, [&](const Access& write) {
      return std::ranges::any_of(survey_.flows[write.array].edges, [&](const ArrayFlow::Edge& edge) {
        return edge.write.statement == number && edge.read.statement == number &&
               distances_of(edge.pairs, function, function).farthest() > 0;
      });
    });
  }

  // How slowly the fitted dimension varies in memory. Cutting the slowest one keeps each block contiguous.
  int64_t slowness_of(const Access& access, const Fit& fit) const {
    const std::vector<size_t> order = dimensions_to_cut(kernel_, access.array);
    return order.end() - std::ranges::find(order, fit.dimension);
  }

  std::optional<Seed> seed_along(size_t number, size_t counter) const {
    const Statement& statement = survey_.statement(number);
    // Lines rise with the subscripts, whichever way the loop counts.
    const isl::aff function = coordinate(statement.counters.size(), counter)
                                  .scale(statement.counters[counter].is_descending ? -1 : 1);
    Seed seed{function};
    bool needs_relay = false, fits_some = false;
    int64_t slowness = 0;
    for (const Access& write : statement.writes) {
      if (is_decided(write.array)) return std::nullopt;
      if (const std::optional<Fit> fit = fit_of(number, write, function, true)) {
        fits_some = true;
        slowness = std::max(slowness, slowness_of(write, *fit));
      } else if (can_be_private(number, write.array, function)) {
        fits_some = lines_of(number, function).width() > 0;
      } else {
        if (!is_small(kernel_.arrays[write.array])) return std::nullopt;
        needs_relay = true;
      }
    }
    for (const Access& read : statement.reads) {
      const std::optional<Fit> fit = fit_of(number, read, function, false);
      if (!fit) continue;
      fits_some = true;
      const std::optional<Cutting>& cutting = layout_.cuttings[read.array];
      if (seed.axis || !cutting || cutting->dimension != fit->dimension) continue;
      seed.axis = cutting->axis;
      seed.function = function.add_constant(to_val(cutting->offset + middle_of(fit->lead)));
    }
    if (!fits_some) return std::nullopt;
    // Among equals the outer loop wins, since a relay can follow only the outer loop.
    seed.merit = {!needs_relay, !needs_relay && !feeds_itself_across(number, function),
                  survey_.values_of(number, function) >= kLongAxis, seed.axis.has_value(), slowness};
    return seed;
  }

  void give_lines(size_t number, size_t axis, const isl::aff& function) {
    if (layout_.lines[number] || !survey_.statement(number).calls.empty()) return;
    layout_.lines[number] = Lines{axis, function};
    pending_.push_back(number);
  }

  void cut(size_t array, const Cutting& cutting) {
    layout_.cuttings[array] = cutting;
    for (const size_t user : survey_.users_of(array)) {
      for (const Access& write : survey_.statement(user).writes) {
        if (write.array != array) continue;
        if (const std::optional<isl::aff> subscript = plain_subscript(write, cutting.dimension))
          give_lines(user, cutting.axis, subscript->add_constant(to_val(cutting.offset)));
      }
    }
  }

  // The range of subscript less line over all the statement's near reads of the array. The caller centres the
  // firing in it.
  Range window_around(size_t number, size_t array, Fit fit, const Lines& lines) const {
    for (const Access& read : survey_.statement(number).reads) {
      if (read.array != array) continue;
      const Range lead = lead_of(number, read, fit.dimension, lines.function);
      const Range both{std::min(fit.lead.least, lead.least), std::max(fit.lead.most, lead.most)};
      if (both.width() <= 2 * layout_.widest_reaches[lines.axis]) fit.lead = both;
    }
    return fit.lead;
  }

  void align(size_t number, const Access& access, bool is_write) {
    if (is_decided(access.array)) return;
    const Lines lines = *layout_.lines[number];
    if (const std::optional<Fit> fit = fit_of(number, access, lines.function, is_write)) {
      const Range lead = is_write ? fit->lead : window_around(number, access.array, *fit, lines);
      cut(access.array, {lines.axis, fit->dimension, -middle_of(lead)});
    } else if (can_be_private(number, access.array, lines.function)) {
      layout_.private_arrays.insert(access.array);
      for (const size_t user : survey_.users_of(access.array))
        give_lines(user, lines.axis, with_rank(lines.function, survey_.statement(user).counters.size()));
    }
  }

  void spread(size_t number) {
    for (const Access& write : survey_.statement(number).writes) align(number, write, true);
    for (const Access& read : survey_.statement(number).reads) align(number, read, false);
  }

  std::optional<Range> reach_of(size_t number, const Access& access, const Lines& lines) const {
    const std::optional<Cutting>& cutting = layout_.cuttings[access.array];
    if (!cutting || cutting->axis != lines.axis) return std::nullopt;
    const Range reach =
        lead_of(number, access, cutting->dimension, lines.function.add_constant(to_val(-cutting->offset)));
    return reach.farthest() <= 2 * layout_.widest_reaches[lines.axis] ? std::optional(reach) : std::nullopt;
  }

  // Fills in `reaches` and `needs_relay`. Returns false if some write rules out running on these lines.
  bool measure(size_t number, Lines& lines) const {
    for (const Access& read : survey_.statement(number).reads)
      lines.reaches.push_back(reach_of(number, read, lines));
    return std::ranges::all_of(survey_.statement(number).writes, [&](const Access& write) {
      if (layout_.private_arrays.contains(write.array)) return true;
      if (layout_.cuttings[write.array])
        return reach_of(number, write, lines).value_or(Range{1, 1}).farthest() == 0;
      lines.needs_relay = true;
      return is_small(kernel_.arrays[write.array]);
    });
  }

  const Survey& survey_;
  const Kernel& kernel_;
  Layout layout_;
  std::deque<size_t> pending_;
};

}  // namespace

std::vector<Layout> layouts_of(const Survey& survey) {
  Members by_weight(survey.program.statements.size());
  std::iota(by_weight.begin(), by_weight.end(), 0);
  std::ranges::stable_sort(by_weight, std::greater(), [&](size_t number) { return survey.weights[number]; });
  std::vector<Layout> layouts;
  for (auto leader = by_weight.begin(); leader != by_weight.end() && layouts.empty(); ++leader) {
    for (const Seed& first : Aligner(survey).seeds_of(*leader)) {
      Aligner aligner(survey);
      aligner.sow(*leader, first);
      for (const size_t number : by_weight) {
        const std::vector<Seed> seeds = aligner.seeds_of(number);
        if (!seeds.empty() && (seeds[0].axis || !is_slight(survey, number))) aligner.sow(number, seeds[0]);
      }
      layouts.push_back(std::move(aligner).finish());
    }
  }
  return layouts;
}

}  // namespace kpnc::ranks
