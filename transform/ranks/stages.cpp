#include "transform/ranks/stages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "transform/ranks/boxes.hpp"
#include "transform/ranks/nests.hpp"
#include "transform/ranks/stage_data.hpp"
#include "transform/tile/rewrite/reshape.hpp"
#include "transform/tile/schedule/bounds.hpp"

namespace kpnc::ranks {
namespace {

// A deeper halo saves messages and lets tiles span more steps, but costs memory and work that is done twice.
constexpr int64_t kLinesPerHalo = 16;
constexpr int64_t kDeepestHalo = 16;
constexpr int64_t kDeepestHaloOfSignal = 64;
// What starting a strip of a pipeline costs, in iterations of the loop that the strips cut. In two dimensions
// a strip interrupts every array row, and with it the prefetcher.
constexpr int64_t kStripOverheadInPlane = 100;
constexpr int64_t kStripOverheadInVolume = 1;

IndexExpr variable(const std::string& name) { return IndexExpr::parameter(name); }

IndexExpr divided(const IndexExpr& expr, int64_t by) {
  return IndexExpr::make(IndexExpr::Kind::FloorDiv, {expr, by});
}

// Merges halos of one array, since two receives must not write the same memory at once.
void add_halo(std::vector<Halo>& halos, const Halo& added) {
  const auto same = std::ranges::find(halos, added.array, &Halo::array);
  if (same == halos.end()) return halos.push_back(added);
  same->below = max(same->below, added.below);
  same->above = max(same->above, added.above);
  for (size_t at = 0; at < added.box.sides.size(); ++at) {
    Span& side = same->box.sides[at];
    side = {min(side.first, added.box.sides[at].first), max(side.last, added.box.sides[at].last)};
  }
}

// Every line of the axis that holds a firing or an element.
Span all_lines(const Survey& survey, const Layout& layout, size_t axis) {
  const Kernel& kernel = survey.program.kernel;
  Footprints lines;
  for (size_t at = 0; at < layout.lines.size(); ++at) {
    if (layout.lines[at] && layout.lines[at]->axis == axis)
      lines.push_back(survey.statement(at)
                          .domain.intersect_params(simple_hull(kernel.context))
                          .apply(layout.lines[at]->function.as_map()));
  }
  Span all = tile::span_around(lines);
  for (size_t array = 0; array < kernel.arrays.size(); ++array) {
    const std::optional<Cutting>& cutting = layout.cuttings[array];
    if (!cutting || cutting->axis != axis) continue;
    const Span side = whole_box(kernel, array).sides[cutting->dimension];
    all = {min(all.first, side.first + cutting->offset), max(all.last, side.last + cutting->offset)};
  }
  return all;
}

Stage empty_stage(const PhaseFirings& firings) {
  const Phase& phase = firings.phase;
  return {.kind = phase.kind, .axis = phase.axis, .written = firings.survey.written_by(phase.members)};
}

// Builds the stage of any phase but a Loop.
class StageBuilder {
 public:
  StageBuilder(SplitPlan& plan, const PhaseFirings& firings, const TileOptions& options)
      : plan_(plan), firings_(firings), options_(options) {}

  Stage build() && {
    switch (phase_.kind) {
      case Stage::Kind::Blocks: build_blocks(); break;
      case Stage::Kind::Stencil: build_stencil(); break;
      case Stage::Kind::Pipeline: build_pipeline(); break;
      default: build_alone();
    }
    return std::move(stage_);
  }

 private:
  using Firings = std::function<isl::set(size_t)>;

  // Returns the number of the nest in the stage.
  size_t add_nest(const Firings& firings_of) {
    std::vector<Statement> some;
    for (const auto& [member, statement] : data_.statements())
      some.push_back(tile::restricted(statement, firings_of(member).coalesce()));
    std::vector<std::pair<std::string, std::string>> ranges;
    if (phase_.axis) ranges.emplace_back(kLow, kHigh);
    if (phase_.kind == Stage::Kind::Stencil || phase_.strip_loop) ranges.emplace_back(kStepLow, kStepHigh);
    stage_.nests.push_back(make_nest(plan_, some, data_.temporaries(), firings_.outer, ranges));
    return stage_.nests.size() - 1;
  }

  void add_piece(const Firings& firings_of, bool needs_halos = true) {
    stage_.pieces.push_back({add_nest(firings_of), {variable(kLow), variable(kHigh)}, needs_halos});
  }

  void build_alone() {
    data_.gather_on_first_rank();
    stage_.pieces.push_back({add_nest([&](size_t member) { return firings_.in_iteration(member); })});
  }

  // Whether the middle and the two edges of a block may run as separate pieces, in any order. That fails if a
  // stored array is written in a margin, or is both written and read across lines.
  bool can_run_in_pieces() const {
    const auto lasts = [&](const Access& access) {
      return stage_.written.contains(access.array) && !data_.temporaries().contains(access.array);
    };
    return std::ranges::all_of(phase_.outside.margins, [&](const auto& entry) {
      const auto& [member, margin] = entry;
      const Statement& statement = survey_.statement(member);
      for (size_t at = 0; at < statement.reads.size(); ++at) {
        const std::optional<Range>& reach = layout_.lines[member]->reaches[at];
        if (reach && margin + reach->farthest() > 0 && lasts(statement.reads[at])) return false;
      }
      return margin == 0 || std::ranges::none_of(statement.writes, lasts);
    });
  }

  void build_blocks() {
    data_.fetch_inputs(0);
    add_piece([&](size_t member) { return firings_.in_block(member); });
    if (stage_.before.halos.empty() || !can_run_in_pieces()) return;
    IndexExpr edge = 0;
    for (const Halo& halo : stage_.before.halos) edge = max(edge, max(halo.below, halo.above));
    const IndexExpr low = variable(kLow), high = variable(kHigh);
    stage_.pieces = {{0, {low + edge, high - edge}, false},
                     {0, {low, min(high, low + (edge - 1))}},
                     {0, {max(low + edge, high - (edge - 1)), high}}};
  }

  // Three pieces for each group of time steps. The middle of the block shrinks at both ends with every step,
  // so it needs no halo and runs while the halos travel. Each edge then runs from the middle out into the
  // halo, less far with every step, and ends at the block's own border. Blocks are long enough to keep the
  // edges apart.
  void build_stencil() {
    const Cone &outside = phase_.outside, &inside = phase_.inside;
    const int64_t shortest = 2 * inside.widest() + phase_.widest_distance;
    plan_.axes[*phase_.axis].shortest_block = std::max(plan_.axes[*phase_.axis].shortest_block, shortest);
    const IndexExpr block = variable(shortest_block_of(*phase_.axis));
    const bool is_signal = firings_.depth(survey_.heaviest(phase_.members)) == phase_.level + 2;
    const IndexExpr wished = options_.size ? IndexExpr(*options_.size)
                                           : min(is_signal ? kDeepestHaloOfSignal : kDeepestHalo,
                                                 divided(block, kLinesPerHalo * outside.slope));
    stage_.depth = max(1, min(wished, divided(block - shortest, 2 * inside.slope) + 1));
    stage_.steps = firings_.all_steps();
    data_.fetch_inputs(IndexExpr(outside.slope) * (stage_.depth - 1));

    const auto beyond = [&](size_t member) {
      return firings_.value(member, kStepHigh)
          .sub(firings_.time_of(member))
          .scale(to_val(outside.slope))
          .add_constant(to_val(outside.margins.at(member)));
    };
    const auto within = [&](size_t member) {
      return isl::pw_aff(firings_.time_of(member))
          .sub(firings_.value(member, kStepLow))
          .scale(to_val(inside.slope))
          .add_constant(to_val(inside.margins.at(member)));
    };
    const auto above_low = [&](size_t member) {
      return firings_.line(member).sub(firings_.value(member, kLow));
    };
    const auto below_high = [&](size_t member) {
      return firings_.value(member, kHigh).sub(firings_.line(member));
    };
    const auto edge = [&](size_t member, const isl::pw_aff& depth) {
      return firings_.in_step(member)
          .intersect(depth.ge_set(beyond(member).neg()))
          .intersect(depth.lt_set(within(member)));
    };
    const auto middle = [&](size_t member) {
      return firings_.in_step(member)
          .intersect(above_low(member).ge_set(within(member)))
          .intersect(below_high(member).ge_set(within(member)));
    };
    add_piece(middle, false);
    add_piece([&](size_t member) { return edge(member, above_low(member)); });
    add_piece([&](size_t member) { return edge(member, below_high(member)); });
  }

  void add_feed(size_t array, const Firings& firings_of) {
    int64_t reach = 0;
    for (const ArrayFlow::Edge& edge : survey_.flows[array].edges) {
      if (!firings_.is_member(edge.write.statement) || !firings_.is_member(edge.read.statement)) continue;
      if (const std::optional<Range>& near = layout_.lines[edge.read.statement]->reaches[edge.read.access])
        reach = std::max(reach, phase_.is_backward ? near->most : -near->least);
    }
    if (reach == 0) return;
    Footprints written;
    for (const auto& [member, statement] : data_.statements()) {
      for (const Access& write : statement.writes) {
        if (write.array == array) written.push_back(firings_.footprint(write, firings_of(member)));
      }
    }
    stage_.feeds.push_back({array, reach, guarded_box_around(written, firings_.context())});
  }

  void build_pipeline() {
    stage_.is_backward = phase_.is_backward;
    const Firings firings_of = [&](size_t member) {
      return firings_.in_block(member).intersect(firings_.in_step(member));
    };
    for (const size_t array : stage_.written) {
      if (layout_.cuttings[array]) {
        add_feed(array, firings_of);
      } else if (!data_.temporaries().contains(array)) {
        stage_.relays.push_back(data_.work_on_copy(array));
      }
    }
    data_.fetch_inputs(0);
    add_piece(firings_of);
    if (!phase_.strip_loop) return;
    const bool is_plane = firings_.depth(survey_.heaviest(phase_.members)) <= phase_.level + 2;
    stage_.steps = firings_.all_steps();
    stage_.depth = options_.size.value_or(1);
    if (!options_.size) stage_.overhead = is_plane ? kStripOverheadInPlane : kStripOverheadInVolume;
  }

  SplitPlan& plan_;
  const PhaseFirings& firings_;
  const TileOptions& options_;
  const Survey& survey_ = firings_.survey;
  const Layout& layout_ = firings_.layout;
  const Phase& phase_ = firings_.phase;
  Stage stage_ = empty_stage(firings_);
  StageData data_{plan_, stage_, firings_};
};

// Moves the copies and halos that are the same in every iteration ahead of the loop, so that they travel
// once.
void hoist(const SplitPlan& plan, Stage& loop, Exchange& inner) {
  const auto is_constant = [&](size_t array, const Box& box) {
    return !loop.written.contains(plan.homes[array].original.value_or(array)) &&
           !mentions(box, loop.variable);
  };
  for (const Copy& copy : std::exchange(inner.copies, {}))
    (is_constant(copy.array, copy.box) ? loop.before : inner).copies.push_back(copy);
  for (const Halo& halo : std::exchange(inner.halos, {}))
    add_halo((is_constant(halo.array, halo.box) ? loop.before : inner).halos, halo);
}

Stage stage_of(SplitPlan& plan, const PhaseFirings& firings, const TileOptions& options) {
  const auto& [survey, layout, phase, outer] = firings;
  if (phase.kind != Stage::Kind::Loop) return StageBuilder(plan, firings, options).build();
  Stage loop = empty_stage(firings);
  loop.variable =
      fmt::format("{}@loop{}", survey.statement(phase.members[0]).counters[phase.level].name, phase.level);
  loop.steps = firings.all_steps();
  std::vector<std::string> variables = outer;
  variables.push_back(loop.variable);
  for (const Phase& inner : phase.body) {
    loop.body.push_back(stage_of(plan, {survey, layout, inner, variables}, options));
    hoist(plan, loop, loop.body.back().before);
  }
  return loop;
}

}  // namespace

SplitPlan stages_of(const Survey& survey, const Layout& layout, const std::vector<Phase>& phases,
                    const TileOptions& options) {
  SplitPlan plan{.kernel = survey.program.kernel,
                 .sizes = survey.sizes,
                 .always_uses_threads = options.always_uses_threads};
  for (const Span& lines : layout.axes)
    plan.axes.push_back({lines, all_lines(survey, layout, plan.axes.size())});
  for (size_t at = 0; at < plan.kernel.arrays.size(); ++at) {
    const Array& array = plan.kernel.arrays[at];
    plan.homes.push_back({.cutting = layout.cuttings[at],
                          .is_stored = array.is_input || array.is_output || !survey.users_of(at).empty(),
                          .needs_zeros = !array.is_input && !survey.flows[at].initial_reads.empty()});
  }
  for (const Phase& phase : phases)
    plan.stages.push_back(stage_of(plan, {survey, layout, phase, {}}, options));
  return plan;
}

}  // namespace kpnc::ranks
