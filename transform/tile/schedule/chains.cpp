#include "transform/tile/schedule/chains.hpp"

#include <algorithm>
#include <utility>

#include "transform/tile/schedule/statement_traits.hpp"

namespace kpnc::tile {
namespace {

constexpr int64_t kLongDimension = 8;
constexpr int64_t kWidestReachInLines = 48;
constexpr int64_t kWidestReachInSamples = 1024;
constexpr size_t kMostParts = 64;

// The line that a part writes is this counter plus the shift.
struct Line {
  size_t counter;
  int64_t shift;
  bool is_sample;
};

std::vector<size_t> long_dimensions_slowest_first(const Planning& planning, size_t array) {
  return dimensions_slowest_first(planning.program.kernel, array,
                                  std::min(kLongDimension, planning.least_width()));
}

std::optional<Line> line_of(const Planning& planning, const Part& part) {
  const Statement& statement = planning.statement(part);
  if (!statement.calls.empty() || statement.writes.empty()) return std::nullopt;
  const size_t rank = statement.counters.size();
  for (size_t counter = 0; counter < rank; ++counter) {
    std::set<std::pair<std::optional<int64_t>, bool>> found;
    for (const Access& write : statement.writes) {
      const std::vector<size_t> dimensions = long_dimensions_slowest_first(planning, write.array);
      if (dimensions.empty()) return std::nullopt;
      found.emplace(
          constant_of(write.element.at(static_cast<int>(dimensions[0])).sub(coordinate(rank, counter))),
          dimensions.size() == 1);
    }
    if (const auto& [shift, is_sample] = *found.begin(); found.size() == 1 && shift)
      return Line{counter, *shift, is_sample};
  }
  return std::nullopt;
}

class ChainFinder {
 public:
  ChainFinder(const Planning& planning, const Group& group) : planning_(planning), group_(group) {
    for (const Part& part : group.parts) lines_.push_back(line_of(planning, part));
  }

  std::vector<Chain> find() && {
    std::vector<Members> open;
    for (const Members& cycle : ordered_components(group_.parts.size(), group_.dependences)) {
      const bool has_lines =
          std::ranges::all_of(cycle, [&](size_t part) { return lines_[part].has_value(); });
      const bool fits =
          has_lines && (open.empty() || lines_[open[0][0]]->is_sample == lines_[cycle[0]]->is_sample);
      // A cycle that does not fit ends the chain only if it depends on it. Others, such as the weights of a
      // later stage, go ahead of the whole chain.
      if (!fits && follows(cycle, open)) close(std::exchange(open, {}));
      if (fits || (has_lines && open.empty())) {
        open.push_back(cycle);
      } else {
        chains_.push_back({cycle});
      }
    }
    close(open);
    return chains_;
  }

 private:
  // The least and greatest of (source's line - target's line) over a dependence. Nothing if unbounded.
  using Reach = std::optional<std::pair<int64_t, int64_t>>;

  static bool holds(const Members& members, size_t part) { return std::ranges::count(members, part) > 0; }

  bool follows(const Members& cycle, const std::vector<Members>& earlier) const {
    return std::ranges::any_of(group_.dependences, [&](const Dependence& dependence) {
      return holds(cycle, dependence.target) &&
             std::ranges::any_of(earlier, [&](const Members& one) { return holds(one, dependence.source); });
    });
  }

  // Cuts the cycles into chains, each as long as possible, from the first cycle on.
  void close(std::span<const Members> cycles) {
    while (!cycles.empty()) {
      size_t count = std::min(cycles.size(), kMostParts);
      std::optional<Chain> chain;
      while (count > 1 && !(chain = chain_of(cycles.first(count)))) --count;
      chains_.push_back(chain.value_or(Chain{cycles[0]}));
      cycles = cycles.subspan(count);
    }
  }

  isl::aff function_of(size_t part) const {
    return coordinate(group_.parts[part].fixed.size(), lines_[part]->counter)
        .add_constant(to_val(lines_[part]->shift));
  }

  const Reach& reach_of(size_t number) {
    const auto [at, is_new] = reaches_.try_emplace(number);
    if (!is_new) return at->second;
    const Dependence& dependence = group_.dependences[number];
    const isl::pw_aff ahead =
        isl::pw_aff(distance_along(function_of(dependence.source), function_of(dependence.target)).neg())
            .intersect_domain(flat_pairs(dependence.pairs));
    const isl::val least = least_of(ahead), most = greatest_of(ahead);
    if (least.is_int() && most.is_int()) at->second = {to_int(least), to_int(most)};
    return at->second;
  }

  const Statement& statement(size_t part) const { return planning_.statement(group_.parts[part]); }

  bool write_one_array(const Members& a, const Members& b) const {
    std::set<size_t> arrays;
    for (const size_t part : a) {
      for (const Access& write : statement(part).writes) arrays.insert(write.array);
    }
    return std::ranges::any_of(b, [&](size_t part) {
      return std::ranges::any_of(statement(part).writes,
                                 [&](const Access& write) { return arrays.contains(write.array); });
    });
  }

  // Merges the cycles that write the same array into one stage, at the place of the last of them.
  std::vector<Stage> stages_of(std::span<const Members> cycles) const {
    std::vector<Stage> stages;
    for (Members members : cycles) {
      std::erase_if(stages, [&](const Stage& earlier) {
        if (!write_one_array(earlier.members, members)) return false;
        members.insert(members.end(), earlier.members.begin(), earlier.members.end());
        return true;
      });
      std::ranges::sort(members);
      Stage& stage = stages.emplace_back(Stage{members});
      for (const size_t part : members) {
        stage.line.functions.push_back(function_of(part));
        stage.line.counters.emplace_back(lines_[part]->counter);
        stage.line.shifts.push_back(lines_[part]->shift);
      }
    }
    return stages;
  }

  // Sets the stage's `least`, `most` and `kept_lines` from the later stages. Returns false if a dependence
  // does not fit a chain.
  bool find_reach(std::vector<Stage>& stages, size_t number) {
    Stage& stage = stages[number];
    std::optional<int64_t> oldest;
    for (size_t at = 0; at < group_.dependences.size(); ++at) {
      const Dependence& dependence = group_.dependences[at];
      if (!holds(stage.members, dependence.source)) continue;
      const auto reader = std::ranges::find_if(
          stages, [&](const Stage& one) { return holds(one.members, dependence.target); });
      if (reader == stages.end()) continue;
      const Reach& reach = reach_of(at);
      if (&*reader == &stage && reach == Reach({0, 0})) continue;
      if (&*reader <= &stage || !dependence.is_flow || !reach) return false;
      stage.least = std::min(oldest ? stage.least : INT64_MAX, reader->least + reach->first);
      stage.most = std::max(oldest ? stage.most : INT64_MIN, reader->most + reach->second);
      oldest = std::min(oldest.value_or(INT64_MAX), reader->most + reach->first);
    }
    stage.kept_lines = stage.most - oldest.value_or(stage.most) + 1;
    return true;
  }

  std::optional<Chain> chain_of(std::span<const Members> cycles) {
    Chain chain{{}, stages_of(cycles), lines_[cycles[0][0]]->is_sample};
    for (const Members& cycle : cycles) chain.members.insert(chain.members.end(), cycle.begin(), cycle.end());
    std::ranges::sort(chain.members);
    std::set<size_t> local = group_.local_arrays;
    for (size_t part = 0; part < group_.parts.size(); ++part) {
      if (holds(chain.members, part)) continue;
      for (const Access& read : statement(part).reads) local.erase(read.array);
      for (const Access& write : statement(part).writes) local.erase(write.array);
    }
    bool gains = false;
    for (size_t number = chain.stages.size(); number-- > 0;) {
      if (!find_reach(chain.stages, number)) return std::nullopt;
      Stage& stage = chain.stages[number];
      if (std::max(stage.most, -stage.least) >
          (chain.is_signal ? kWidestReachInSamples : kWidestReachInLines))
        return std::nullopt;
      for (const size_t part : stage.members) {
        for (const Access& write : statement(part).writes) {
          // Neighbouring strips both compute the lines between them, so such an array must be private to
          // each.
          if (!local.contains(write.array) && stage.least != stage.most) return std::nullopt;
          if (local.contains(write.array))
            stage.temporaries[write.array] = long_dimensions_slowest_first(planning_, write.array)[0];
        }
      }
      gains =
          gains || (!stage.temporaries.empty() && (stage.least != stage.most || is_read_along_lines(stage)));
    }
    return gains ? std::optional(chain) : std::nullopt;
  }

  // Whether a temporary is read at several places. Plain tiles could shrink it otherwise, without a chain.
  bool is_read_along_lines(const Stage& stage) const {
    return std::ranges::any_of(group_.parts, [&](const Part& part) {
      const Statement& reader = planning_.statement(part);
      return std::ranges::any_of(stage.temporaries, [&](const auto& temporary) {
        return std::ranges::count(reader.reads, temporary.first, &Access::array) > 2;
      });
    });
  }

  const Planning& planning_;
  const Group& group_;
  std::vector<std::optional<Line>> lines_;  // By part.
  std::map<size_t, Reach> reaches_;         // By dependence.
  std::vector<Chain> chains_;
};

}  // namespace

std::vector<Chain> chains_of(const Planning& planning, const Group& group) {
  return ChainFinder(planning, group).find();
}

}  // namespace kpnc::tile
