#include "transform/ranks/count_split.hpp"

#include <algorithm>

#include "model/polyhedra/loop_nest.hpp"
#include "runtime/kpnc_blocks.h"
#include "transform/ranks/sizes.hpp"
#include "transform/tile/schedule/statement_traits.hpp"

namespace kpnc::ranks {
namespace {

constexpr int64_t kMostEffort = 40'000'000;
constexpr int64_t kEffortOfExpression = 8;
constexpr unsigned long kBudgetOfCount = 5'000'000;

struct TooLong : std::exception {};

using Area = std::vector<kpnc_lines>;

Area common(Area area, const Area& other) {
  for (size_t at = 0; at < area.size(); ++at)
    area[at] = {std::max(area[at].low, other[at].low), std::min(area[at].high, other[at].high)};
  return area;
}

class Tally {
 public:
  Tally(const SplitPlan& plan, int ranks, const std::map<std::string, size_t>& opaque_sizes)
      : plan_(plan),
        ranks_(ranks),
        opaque_sizes_(opaque_sizes),
        values_(plan.sizes),
        figures_{values_, std::vector<RankFigures::Rank>(static_cast<size_t>(ranks))},
        copy_bytes_(figures_.ranks.size()) {
    for (const Axis& axis : plan.axes) {
      axes_.push_back(kpnc_make_axis(lines_of(axis.lines), lines_of(axis.all), axis.shortest_block, ranks));
      values_[shortest_block_of(axes_.size() - 1)] = kpnc_shortest_block(axes_.back());
    }
    for (size_t array = 0; array < plan.homes.size(); ++array)
      wholes_.push_back(area_of(whole_box(plan.kernel, array)));
  }

  RankFigures count() && {
    for (const Stage& stage : plan_.stages) run(stage);
    for (size_t array = 0; array < plan_.homes.size(); ++array) {
      const int64_t halo = value_of(plan_.homes[array].halo);
      for (int rank = 0; plan_.homes[array].is_stored && rank < ranks_; ++rank)
        of(rank).array_bytes = add_bytes(of(rank).array_bytes, held(array, rank, wholes_[array], halo, halo));
    }
    return std::move(figures_);
  }

 private:
  RankFigures::Rank& of(int rank) { return figures_.ranks[static_cast<size_t>(rank)]; }

  void spend(int64_t effort) {
    if ((effort_ += effort) > kMostEffort) throw TooLong();
  }

  int64_t value_of(const IndexExpr& expr) {
    spend(kEffortOfExpression);
    return evaluate(at_sizes(expr, values_));
  }

  kpnc_lines lines_of(const Span& span) { return {value_of(span.first), value_of(span.last)}; }

  Area area_of(const Box& box) {
    Area area;
    for (const Span& side : box.sides) area.push_back(lines_of(side));
    return area;
  }

  void set_lines(kpnc_lines lines) {
    std::tie(values_[kLow], values_[kHigh]) = std::pair(lines.low, lines.high);
  }

  // Bytes.

  int64_t bytes_in(size_t array, const Area& area) const {
    int64_t bytes = bytes_of(plan_.kernel.arrays[array].type, opaque_sizes_);
    for (const kpnc_lines& side : common(area, wholes_[array]))
      bytes = add_bytes(0, bytes, std::max<int64_t>(0, side.high - side.low + 1));
    return bytes;
  }

  Area in_lines(size_t array, Area area, kpnc_lines lines) const {
    const Cutting& cutting = *plan_.homes[array].cutting;
    kpnc_lines& side = area[cutting.dimension];
    side = {std::max(side.low, lines.low - cutting.offset), std::min(side.high, lines.high - cutting.offset)};
    return area;
  }

  // The bytes of `area` that lie in the rank's block, or up to `below` and `above` lines beyond it.
  int64_t held(size_t array, int rank, const Area& area, int64_t below = 0, int64_t above = 0) {
    spend(1);
    const std::optional<Cutting>& cutting = plan_.homes[array].cutting;
    if (rank >= (cutting ? axes_[cutting->axis].ranks : 1)) return 0;
    if (!cutting) return bytes_in(array, area);
    const kpnc_lines block = kpnc_block_of(axes_[cutting->axis], rank);
    return bytes_in(array, in_lines(array, area, {block.low - below, block.high + above}));
  }

  void send(int from, int64_t bytes) {
    all_sent_ = add_bytes(all_sent_, bytes);
    of(from).bytes_sent += bytes;
    of(from).messages += bytes > 0 ? 1 : 0;
  }

  void collect(size_t array, const Area& area, int taker, bool is_returned) {
    for (int owner = 0; owner < ranks_; ++owner) {
      const int64_t bytes = owner == taker ? 0 : held(array, owner, area);
      send(owner, bytes);
      if (is_returned) send(taker, bytes);
    }
  }

  void fetch(const Halo& halo) {
    const kpnc_axis axis = axes_[plan_.homes[halo.array].cutting->axis];
    const Area wanted = area_of(halo.box);
    const int64_t below = value_of(halo.below), above = value_of(halo.above);
    for (int taker = 0; taker < axis.ranks; ++taker) {
      const kpnc_lines block = kpnc_block_of(axis, taker);
      collect(halo.array, in_lines(halo.array, wanted, {block.low - below, block.high + above}), taker,
              false);
    }
  }

  void fetch(const Copy& copy, const Stage& stage) {
    const size_t array = *plan_.homes[copy.array].original;
    const bool is_written = stage.written.contains(array);
    for (int taker = 0; taker < (copy.axis ? axes_[*copy.axis].ranks : 1); ++taker) {
      if (copy.axis) set_lines(kpnc_block_of(axes_[*copy.axis], taker));
      if (value_of(copy.box.when) == 0) continue;
      const Area area = area_of(copy.box);
      collect(array, area, taker, is_written && !copy.axis);
      if (held(array, taker, area) == bytes_in(array, area) && !(is_written && copy.axis)) continue;
      int64_t& now = copy_bytes_[static_cast<size_t>(taker)];
      of(taker).array_bytes = std::max(of(taker).array_bytes, now = add_bytes(now, bytes_in(array, area)));
    }
  }

  void feed(const Feed& feed, kpnc_axis axis, int from, int direction) {
    for (int to = from + direction;; to += direction) {
      const kpnc_lines lines = kpnc_lines_fed(axis, from, to, feed.reach);
      if (lines.high < lines.low) return;
      set_lines(lines);
      if (value_of(feed.box.when) != 0)
        send(from, bytes_in(feed.array, in_lines(feed.array, area_of(feed.box), lines)));
    }
  }

  // Operations.

  double points_in(const LoopNest& nest, std::vector<int64_t>& point, size_t level) {
    if (level == nest.loops.size()) return 1;
    const Loop& loop = nest.loops[level];
    const int64_t first = evaluate(loop.first, point), last = evaluate(loop.last, point);
    const bool is_uniform =
        loop.guard == 1 && std::ranges::none_of(std::span(nest.loops).subspan(level + 1),
                                                [&](const Loop& inner) { return depends_on(inner, level); });
    const int64_t trips = (last - first) / loop.step + 1;
    double points = 0;
    for (point[level] = first; point[level] <= last; point[level] += loop.step) {
      spend(1);
      if (evaluate(loop.guard, point) != 0) points += points_in(nest, point, level + 1);
      if (is_uniform) return points * static_cast<double>(trips);
    }
    return points;
  }

  double operations_of(const Program& program) {
    double operations = 0;
    for (const Statement& statement : program.statements) {
      const auto [known, is_new] = loops_.try_emplace(&statement);
      if (is_new)
        known->second = {loop_nest(statement.domain, program.kernel.context),
                         tile::cost_of(program.kernel, statement)};
      spend(kEffortOfExpression * std::ssize(statement.counters));
      const LoopNest nest = at_sizes(known->second.first, values_);
      std::vector<int64_t> point(nest.loops.size());
      if (nest.guard != 0)
        operations += points_in(nest, point, 0) * static_cast<double>(known->second.second);
    }
    return operations;
  }

  double run_pieces(const Stage& stage, int rank) {
    double operations = 0;
    for (const Piece& piece : stage.pieces) {
      if (stage.axis) set_lines(kpnc_block_of(axes_[*stage.axis], rank));
      const kpnc_lines lines = lines_of(piece.lines);
      set_lines(lines);
      if (lines.low <= lines.high) operations += operations_of(stage.nests[piece.nest].program);
    }
    of(rank).operations += operations;
    return operations;
  }

  // Stages.

  void run_together(const Stage& stage) {
    double longest = 0;
    for (int rank = 0; rank < (stage.axis ? axes_[*stage.axis].ranks : 1); ++rank)
      longest = std::max(longest, run_pieces(stage, rank));
    figures_.longest_path += longest;
  }

  void in_steps(const Stage& stage, int64_t length, const std::function<void()>& step) {
    const int64_t last = value_of(stage.steps.last);
    for (int64_t low = value_of(stage.steps.first); low <= last; low += length) {
      values_[stage.kind == Stage::Kind::Loop ? stage.variable : kStepLow] = low;
      values_[kStepHigh] = std::min(low + length - 1, last);
      spend(1);
      step();
    }
  }

  void run_pipeline(const Stage& stage) {
    const kpnc_axis axis = axes_[*stage.axis];
    std::vector<double> finished(static_cast<size_t>(axis.ranks));
    const int64_t count = value_of(stage.steps.last - stage.steps.first + 1);
    in_steps(stage, stage.overhead ? kpnc_strip_length(axis, count, *stage.overhead) : value_of(stage.depth),
             [&] {
               double fed = 0;
               for (int turn = 0; turn < axis.ranks; ++turn) {
                 const int rank = stage.is_backward ? axis.ranks - 1 - turn : turn;
                 double& own = finished[static_cast<size_t>(turn)];
                 fed = own = std::max(own, fed) + run_pieces(stage, rank);
                 for (const Feed& one : stage.feeds) feed(one, axis, rank, stage.is_backward ? -1 : 1);
               }
             });
    figures_.longest_path += finished.back();
    for (const size_t relay : stage.relays) {
      for (int rank = 0; axis.ranks > 1 && rank < axis.ranks; ++rank)
        send(rank, bytes_in(relay, wholes_[relay]));
    }
  }

  void run(const Stage& stage) {
    const std::vector<int64_t> before = copy_bytes_;
    for (const Copy& copy : stage.before.copies) fetch(copy, stage);
    for (const Halo& halo : stage.before.halos) fetch(halo);
    if (stage.kind == Stage::Kind::Pipeline) {
      run_pipeline(stage);
    } else if (stage.kind == Stage::Kind::Alone || stage.kind == Stage::Kind::Blocks) {
      run_together(stage);
    } else {
      in_steps(stage, value_of(stage.depth), [&] {
        for (const Halo& halo : stage.each_step) fetch(halo);
        for (const Stage& inner : stage.body) run(inner);
        run_together(stage);
      });
    }
    copy_bytes_ = before;
  }

  const SplitPlan& plan_;
  const int ranks_;
  const std::map<std::string, size_t>& opaque_sizes_;
  ParameterValues values_;
  RankFigures figures_;
  std::vector<int64_t> copy_bytes_;  // By rank: the bytes of the copies that it holds now.
  int64_t all_sent_ = 0;             // Kept so that a sum too large for a report is refused.
  int64_t effort_ = 0;
  std::vector<kpnc_axis> axes_;
  std::vector<Area> wholes_;
  // Each statement's loops, and the cost of one firing.
  std::map<const Statement*, std::pair<LoopNest, int64_t>> loops_;
};

}  // namespace

std::optional<RankFigures> figures_of(const SplitPlan& plan, int ranks,
                                      const std::map<std::string, size_t>& opaque_sizes) {
  try {
    return within_budget(kBudgetOfCount, [&] { return Tally(plan, ranks, opaque_sizes).count(); });
  } catch (const TooLong&) {
    return std::nullopt;
  }
}

}  // namespace kpnc::ranks
