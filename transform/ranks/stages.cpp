#include "transform/ranks/stages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "transform/ranks/nests.hpp"
#include "transform/tile/rewrite/reshape.hpp"
#include "transform/tile/schedule/bounds.hpp"

namespace kpnc::ranks {
namespace {

// A deeper halo saves messages and lets tiles span more steps, but costs memory and work that is done twice.
constexpr int64_t kLinesPerHalo = 16;
constexpr int64_t kDeepestHalo = 16;
constexpr int64_t kDeepestHaloOfSignal = 64;
// What starting a strip costs, in iterations across it. In a plane it breaks every row, and so the
// prefetching.
constexpr int64_t kStripOverheadInPlane = 100;
constexpr int64_t kStripOverheadInVolume = 1;
constexpr int64_t kSubscriptsInCopy = 16;

using Variables = std::vector<std::string>;
using Footprints = std::vector<isl::set>;

IndexExpr variable(const std::string& name) { return IndexExpr::parameter(name); }

IndexExpr divided(const IndexExpr& expr, int64_t by) {
  return IndexExpr::make(IndexExpr::Kind::FloorDiv, {expr, by});
}

// With the lines from kLow to kHigh so much wider on either side.
IndexExpr widened(IndexExpr expr, const IndexExpr& by) {
  if (expr.name == kLow) return expr - by;
  if (expr.name == kHigh) return expr + by;
  for (IndexExpr& operand : expr.operands) operand = widened(operand, by);
  return expr;
}

Box box_around(const Footprints& footprints) {
  Box box;
  const size_t rank = rank_of(footprints.at(0));
  for (size_t at = 0; at < rank; ++at) {
    Footprints subscripts;
    for (const isl::set& elements : footprints)
      subscripts.push_back(elements.apply(coordinate(rank, at).as_map()));
    box.sides.push_back(tile::span_around(subscripts));
  }
  return box;
}

// It is wanted only where there may be an element.
Box guarded_box_around(const Footprints& footprints, const isl::set& context) {
  Box box = box_around(footprints);
  isl::set occupied = footprints[0].params();
  for (const isl::set& elements : footprints) occupied = occupied.unite(elements.params());
  box.when = index_test(simple_hull(occupied), simple_hull(context));
  return box;
}

// Two receives must not write the same memory at once.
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

std::set<size_t> written_by(const Survey& survey, const Members& members) {
  std::set<size_t> arrays;
  for (const size_t member : members) {
    for (const Access& write : survey.statement(member).writes) arrays.insert(write.array);
  }
  return arrays;
}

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

// Reads that lie in the same places along each dimension can share a copy. The box around a row and a column,
// or around two opposite borders, would be the whole array.
std::vector<std::string> places_of(const Box& box) {
  std::vector<std::string> places;
  for (const auto& [first, last] : box.sides) {
    const bool follows_lines = mentions(first + last, kLow) || mentions(first + last, kHigh);
    places.push_back(follows_lines      ? "lines"
                     : first.constant() ? std::to_string(*first.constant() / kSubscriptsInCopy)
                                        : "sizes");
  }
  return places;
}

// One phase, in one iteration of the loops around it.
class StageBuilder {
 public:
  StageBuilder(SplitPlan& plan, const Survey& survey, const Layout& layout, const TileOptions& options,
               const Phase& phase, Variables outer)
      : plan_(plan),
        survey_(survey),
        layout_(layout),
        options_(options),
        phase_(phase),
        outer_(std::move(outer)),
        stage_{.kind = phase.kind, .axis = phase.axis, .written = written_by(survey, phase.members)} {}

  Stage build() && {
    if (phase_.kind == Stage::Kind::Loop) return build_loop();
    for (const size_t member : phase_.members) statements_.emplace(member, survey_.statement(member));
    find_temporaries();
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

  // Sets of firings.

  size_t rank(size_t member) const { return survey_.statement(member).counters.size(); }
  isl::pw_aff value(size_t member, const std::string& name) const {
    return extend(parameter_aff(name), rank(member));
  }
  isl::pw_aff line(size_t member) const { return layout_.lines[member]->function; }

  isl::set in_iteration(size_t member) const {
    isl::set firings = survey_.statement(member).domain;
    for (size_t loop = 0; loop < outer_.size(); ++loop)
      firings = firings.intersect(value(member, outer_[loop]).eq_set(coordinate(rank(member), loop)));
    return firings;
  }

  isl::set in_block(size_t member) const {
    const isl::val margin = to_val(phase_.outside.margins.at(member));
    return in_iteration(member)
        .intersect(line(member).ge_set(value(member, kLow).add_constant(margin.neg())))
        .intersect(line(member).le_set(value(member, kHigh).add_constant(margin)));
  }

  // What the steps of the stage cut.
  isl::aff time_of(size_t member) const {
    return phase_.strip_loop ? strip_function(*layout_.lines[member], *phase_.strip_loop, phase_.skew)
                             : coordinate(rank(member), phase_.level);
  }

  isl::set in_step(size_t member) const {
    if (phase_.kind != Stage::Kind::Stencil && !phase_.strip_loop) return in_iteration(member);
    return in_iteration(member)
        .intersect(value(member, kStepLow).le_set(time_of(member)))
        .intersect(value(member, kStepHigh).ge_set(time_of(member)));
  }

  Span all_steps() const {
    Footprints times;
    for (const size_t member : phase_.members)
      times.push_back(in_iteration(member).intersect_params(context()).apply(time_of(member).as_map()));
    return tile::span_around(times);
  }

  const isl::set& context() const { return survey_.program.kernel.context; }

  isl::set footprint(const Access& access, const isl::set& firings) const {
    return firings.intersect_params(simple_hull(context())).apply(access.element.as_map());
  }

  // Where values come from.

  bool is_member(size_t statement) const { return std::ranges::binary_search(phase_.members, statement); }

  bool stays_in_iteration(const ArrayFlow::Edge& edge) const {
    return is_member(edge.write.statement) &&
           edge.pairs.is_subset(in_same_iteration(edge.pairs, phase_.level));
  }

  bool sees_earlier_stage(const Site& read, size_t array) const {
    const ArrayFlow& flow = survey_.flows[array];
    return std::ranges::count(flow.initial_reads, read) > 0 ||
           std::ranges::any_of(flow.edges, [&](const ArrayFlow::Edge& edge) {
             return edge.read == read && !stays_in_iteration(edge);
           });
  }

  bool sees_earlier_step(const Site& read, size_t array) const {
    return phase_.kind == Stage::Kind::Stencil &&
           std::ranges::any_of(survey_.flows[array].edges, [&](const ArrayFlow::Edge& edge) {
             return edge.read == read && is_member(edge.write.statement) &&
                    !in_same_iteration(edge.pairs, phase_.level)
                         .is_subset(in_same_iteration(edge.pairs, phase_.level + 1));
           });
  }

  // Those that one run of a nest both writes and reads.
  void find_temporaries() {
    const bool is_one_run = phase_.kind == Stage::Kind::Alone || phase_.kind == Stage::Kind::Blocks;
    for (const size_t array : stage_.written) {
      const Array& declared = plan_.kernel.arrays[array];
      const ArrayFlow& flow = survey_.flows[array];
      if (layout_.private_arrays.contains(array) ||
          (is_one_run && !declared.is_input && !declared.is_output && flow.initial_reads.empty() &&
           std::ranges::all_of(survey_.users_of(array), [&](size_t user) { return is_member(user); }) &&
           std::ranges::all_of(flow.edges,
                               [&](const ArrayFlow::Edge& edge) { return stays_in_iteration(edge); })))
        temporaries_.insert(array);
    }
    for (const size_t array : stage_.written) {
      plan_.homes[array].is_written = true;
      plan_.homes[array].is_stored = !temporaries_.contains(array);
    }
  }

  // Copies.

  size_t new_copy(size_t array) {
    Array copy = plan_.kernel.arrays[array];
    copy.name += "_copy";
    copy.is_input = copy.is_output = false;
    plan_.kernel.arrays.push_back(copy);
    plan_.homes.push_back({.original = array});
    return plan_.homes.size() - 1;
  }

  void for_each_access(const std::function<void(size_t, Access&)>& visit) {
    for (auto& [member, statement] : statements_) {
      for (Access& read : statement.reads) visit(member, read);
      for (Access& write : statement.writes) visit(member, write);
    }
  }

  size_t work_on_copy(size_t array) {
    const size_t copy = new_copy(array);
    for_each_access(
        [&](size_t, Access& access) { access.array = access.array == array ? copy : access.array; });
    return copy;
  }

  void copy_far_reads(const IndexExpr& further) {
    std::map<std::pair<size_t, std::vector<std::string>>, std::pair<size_t, Footprints>> copies;
    for (auto& [member, statement] : statements_) {
      for (size_t at = 0; at < statement.reads.size(); ++at) {
        Access& read = statement.reads[at];
        if (layout_.lines[member]->reaches[at] || temporaries_.contains(read.array) ||
            plan_.homes[read.array].original)
          continue;
        const isl::set elements = footprint(read, in_block(member));
        const Box place = is_small(plan_.kernel.arrays[read.array]) ? Box() : box_around({elements});
        const auto [entry, is_new] = copies.try_emplace({read.array, places_of(place)});
        if (is_new) entry->second.first = new_copy(read.array);
        entry->second.second.push_back(elements);
        read.array = entry->second.first;
      }
    }
    for (const auto& [key, copy] : copies) {
      Box box = guarded_box_around(copy.second, context());
      box.when = widened(box.when, further);
      for (Span& side : box.sides) side = {widened(side.first, further), widened(side.last, further)};
      stage_.before.copies.push_back({copy.first, phase_.axis, box});
    }
  }

  // Halos.

  struct Need {
    int64_t stored = 0;
    Range fetched;
    std::vector<std::pair<size_t, const Access*>> reads;  // Those that want what another rank may have.
    bool is_each_step = false;
  };

  std::map<size_t, Need> needs() const {
    std::map<size_t, Need> all;
    for (const auto& [member, margin] : phase_.outside.margins) {
      const Statement& statement = survey_.statement(member);
      for (const Access& write : statement.writes) {
        if (layout_.cuttings[write.array])
          all[write.array].stored = std::max(all[write.array].stored, margin);
      }
      for (size_t at = 0; at < statement.reads.size(); ++at) {
        const std::optional<Range>& reach = layout_.lines[member]->reaches[at];
        if (!reach) continue;
        const size_t array = statement.reads[at].array;
        Need& need = all[array];
        need.stored = std::max(need.stored, margin + reach->farthest());
        const bool is_each_step = sees_earlier_step({member, at}, array);
        if (!is_each_step && !sees_earlier_stage({member, at}, array)) continue;
        need.is_each_step = need.is_each_step || is_each_step;
        need.fetched = {std::min(need.fetched.least, reach->least - margin),
                        std::max(need.fetched.most, reach->most + margin)};
        need.reads.emplace_back(member, &statement.reads[at]);
      }
    }
    return all;
  }

  // `further` is how far the first step of a stencil reaches beyond the margins.
  void fetch_inputs(const IndexExpr& further) {
    copy_far_reads(further);
    for (const auto& [array, need] : needs()) {
      plan_.homes[array].halo = max(plan_.homes[array].halo, further + need.stored);
      if (need.reads.empty() || (further == 0 && need.fetched.width() == 0)) continue;
      Footprints wanted;
      for (const auto& [member, read] : need.reads)
        wanted.push_back(footprint(*read, need.is_each_step ? in_step(member) : in_iteration(member)));
      (need.is_each_step ? stage_.each_step : stage_.before.halos)
          .push_back({array, further + -need.fetched.least, further + need.fetched.most, box_around(wanted)});
    }
  }

  // Returns its number.
  size_t add_nest(const Firings& firings_of) {
    std::vector<Statement> some;
    for (const auto& [member, statement] : statements_)
      some.push_back(tile::restricted(statement, firings_of(member).coalesce()));
    std::vector<std::pair<std::string, std::string>> ranges;
    if (phase_.axis) ranges.emplace_back(kLow, kHigh);
    if (phase_.kind == Stage::Kind::Stencil || phase_.strip_loop) ranges.emplace_back(kStepLow, kStepHigh);
    stage_.nests.push_back(make_nest(plan_, some, temporaries_, outer_, ranges));
    return stage_.nests.size() - 1;
  }

  void add_piece(const Firings& firings_of, bool needs_halos = true) {
    stage_.pieces.push_back({add_nest(firings_of), {variable(kLow), variable(kHigh)}, needs_halos});
  }

  // The five kinds.

  void build_alone() {
    std::map<size_t, Footprints> touched;
    for_each_access([&](size_t member, const Access& access) {
      if (layout_.cuttings[access.array])
        touched[access.array].push_back(footprint(access, in_iteration(member)));
    });
    for (const auto& [array, footprints] : touched)
      stage_.before.copies.push_back(
          {work_on_copy(array), std::nullopt, guarded_box_around(footprints, context())});
    stage_.pieces.push_back({add_nest([&](size_t member) { return in_iteration(member); })});
  }

  // Whether parts of a block may run in any order, each with margins of its own.
  bool can_run_in_pieces() const {
    const auto lasts = [&](const Access& access) {
      return stage_.written.contains(access.array) && !temporaries_.contains(access.array);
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
    fetch_inputs(0);
    add_piece([&](size_t member) { return in_block(member); });
    if (stage_.before.halos.empty() || !can_run_in_pieces()) return;
    IndexExpr edge = 0;
    for (const Halo& halo : stage_.before.halos) edge = max(edge, max(halo.below, halo.above));
    const IndexExpr low = variable(kLow), high = variable(kHigh);
    stage_.pieces = {{0, {low + edge, high - edge}, false},
                     {0, {low, min(high, low + (edge - 1))}},
                     {0, {max(low + edge, high - (edge - 1)), high}}};
  }

  // The inside narrows with time, and so needs nothing of the halo. The two edges then fill the rest of what
  // the outside leaves, which narrows down to the block. They must not meet.
  void build_stencil() {
    const Cone &outside = phase_.outside, &inside = phase_.inside;
    const int64_t shortest = 2 * inside.widest() + phase_.widest_distance;
    plan_.axes[*phase_.axis].shortest_block = std::max(plan_.axes[*phase_.axis].shortest_block, shortest);
    const IndexExpr block = variable(shortest_block_of(*phase_.axis));
    const bool is_signal = rank(survey_.heaviest(phase_.members)) == phase_.level + 2;
    const IndexExpr wished = options_.size ? IndexExpr(*options_.size)
                                           : min(is_signal ? kDeepestHaloOfSignal : kDeepestHalo,
                                                 divided(block, kLinesPerHalo * outside.slope));
    stage_.depth = max(1, min(wished, divided(block - shortest, 2 * inside.slope) + 1));
    stage_.steps = all_steps();
    fetch_inputs(IndexExpr(outside.slope) * (stage_.depth - 1));

    const auto beyond = [&](size_t member) {
      return value(member, kStepHigh)
          .sub(time_of(member))
          .scale(to_val(outside.slope))
          .add_constant(to_val(outside.margins.at(member)));
    };
    const auto within = [&](size_t member) {
      return isl::pw_aff(time_of(member))
          .sub(value(member, kStepLow))
          .scale(to_val(inside.slope))
          .add_constant(to_val(inside.margins.at(member)));
    };
    const auto above_low = [&](size_t member) { return line(member).sub(value(member, kLow)); };
    const auto below_high = [&](size_t member) { return value(member, kHigh).sub(line(member)); };
    const auto edge = [&](size_t member, const isl::pw_aff& depth) {
      return in_step(member)
          .intersect(depth.ge_set(beyond(member).neg()))
          .intersect(depth.lt_set(within(member)));
    };
    const auto middle = [&](size_t member) {
      return in_step(member)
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
      if (!is_member(edge.write.statement) || !is_member(edge.read.statement)) continue;
      if (const std::optional<Range>& near = layout_.lines[edge.read.statement]->reaches[edge.read.access])
        reach = std::max(reach, phase_.is_backward ? near->most : -near->least);
    }
    if (reach == 0) return;
    Footprints written;
    for (const auto& [member, statement] : statements_) {
      for (const Access& write : statement.writes) {
        if (write.array == array) written.push_back(footprint(write, firings_of(member)));
      }
    }
    stage_.feeds.push_back({array, reach, guarded_box_around(written, context())});
  }

  void build_pipeline() {
    stage_.is_backward = phase_.is_backward;
    const Firings firings_of = [&](size_t member) { return in_block(member).intersect(in_step(member)); };
    for (const size_t array : stage_.written) {
      if (layout_.cuttings[array]) {
        add_feed(array, firings_of);
      } else if (!temporaries_.contains(array)) {
        stage_.relays.push_back(work_on_copy(array));
      }
    }
    fetch_inputs(0);
    add_piece(firings_of);
    if (!phase_.strip_loop) return;
    const bool is_plane = rank(survey_.heaviest(phase_.members)) <= phase_.level + 2;
    stage_.steps = all_steps();
    stage_.depth = options_.size.value_or(1);
    if (!options_.size) stage_.overhead = is_plane ? kStripOverheadInPlane : kStripOverheadInVolume;
  }

  // What is the same in every iteration travels once.
  void hoist(Exchange& inner) {
    const auto is_constant = [&](size_t array, const Box& box) {
      return !stage_.written.contains(plan_.homes[array].original.value_or(array)) &&
             !mentions(box, stage_.variable);
    };
    for (const Copy& copy : std::exchange(inner.copies, {}))
      (is_constant(copy.array, copy.box) ? stage_.before : inner).copies.push_back(copy);
    for (const Halo& halo : std::exchange(inner.halos, {}))
      add_halo((is_constant(halo.array, halo.box) ? stage_.before : inner).halos, halo);
  }

  Stage build_loop() {
    stage_.variable = fmt::format(
        "{}@loop{}", survey_.statement(phase_.members[0]).counters[phase_.level].name, phase_.level);
    stage_.steps = all_steps();
    Variables inner = outer_;
    inner.push_back(stage_.variable);
    for (const Phase& phase : phase_.body) {
      stage_.body.push_back(StageBuilder(plan_, survey_, layout_, options_, phase, inner).build());
      hoist(stage_.body.back().before);
    }
    return std::move(stage_);
  }

  SplitPlan& plan_;
  const Survey& survey_;
  const Layout& layout_;
  const TileOptions& options_;
  const Phase& phase_;
  const Variables outer_;
  Stage stage_;
  std::map<size_t, Statement> statements_;  // The members, with their accesses turned to copies.
  std::set<size_t> temporaries_;
};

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
    plan.stages.push_back(StageBuilder(plan, survey, layout, options, phase, {}).build());
  return plan;
}

}  // namespace kpnc::ranks
