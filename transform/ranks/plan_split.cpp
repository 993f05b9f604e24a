#include "transform/ranks/plan_split.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/passes/pass_observer.hpp"
#include "transform/ranks/nests.hpp"
#include "transform/ranks/stages.hpp"

namespace kpnc::ranks {
namespace {

// A later layout must gain this many times more to win. The earlier ones keep blocks contiguous in memory.
constexpr double kClearlyBetter = 1.05;
constexpr double kShareWorthANote = 0.1;
constexpr int64_t kLongDimension = 8;

struct Choice {
  Layout layout;
  std::vector<Phase> phases;
  double gain = 0;
};

Choice best_choice(const Survey& survey, const TileOptions& options) {
  Choice best;
  for (const Layout& layout : layouts_of(survey)) {
    const std::vector<Phase> phases = phases_of(survey, layout, options.always_uses_threads);
    const double gain = gain_of(survey, layout, phases);
    if (gain > kClearlyBetter * best.gain) best = {layout, phases, gain};
    if (kClearlyBetter * best.gain >= survey.total_weight()) break;
  }
  return best;
}

void for_each_phase(const std::vector<Phase>& phases, const std::function<void(const Phase&)>& visit) {
  for (const Phase& phase : phases) {
    visit(phase);
    for_each_phase(phase.body, visit);
  }
}

// An array stays cut only if some rank works on its own block of it. A large argument that is only read
// through copies gets an axis of its own, so that no rank need hold all of it.
void settle_cuttings(const Survey& survey, Choice& choice) {
  std::set<size_t> in_place, copied;
  for_each_phase(choice.phases, [&](const Phase& phase) {
    for (const size_t member : phase.axis ? phase.members : Members()) {
      const Statement& statement = survey.statement(member);
      for (const Access& write : statement.writes) in_place.insert(write.array);
      for (size_t at = 0; at < statement.reads.size(); ++at)
        (choice.layout.lines[member]->reaches[at] ? in_place : copied).insert(statement.reads[at].array);
    }
  });
  const Kernel& kernel = survey.program.kernel;
  for (size_t array = 0; array < kernel.arrays.size(); ++array) {
    if (in_place.contains(array)) continue;
    std::optional<Cutting>& cutting = choice.layout.cuttings[array];
    cutting.reset();
    if (!copied.contains(array) || !kernel.arrays[array].is_input || is_small(kernel.arrays[array])) continue;
    for (const size_t dimension : dimensions_to_cut(kernel, array)) {
      if (cutting ||
          constant_of(kernel.arrays[array].dimensions[dimension].extent).value_or(INT64_MAX) < kLongDimension)
        continue;
      cutting = {choice.layout.axes.size(), dimension};
      choice.layout.axes.push_back(whole_box(kernel, array).sides[dimension]);
    }
  }
}

std::string why_alone(const Survey& survey, const Members& members) {
  const size_t leader = survey.heaviest(members);
  if (!survey.statement(leader).calls.empty()) return "its calls share a state";
  if (survey.statement(leader).counters.empty()) return "it has no loop";
  if (is_slight(survey, leader)) return "it is little work";
  return "no loop divides it into blocks that depend only on their neighbours";
}

std::string description_of(const Survey& survey, const Layout& layout, const Phase& phase) {
  const size_t leader = survey.heaviest(phase.members);
  const auto name = [&](size_t loop) { return survey.statement(leader).counters[loop].name; };
  if (phase.kind == Stage::Kind::Alone)
    return "this runs on rank 0, since " + why_alone(survey, phase.members);
  if (phase.kind == Stage::Kind::Loop)
    return fmt::format("the ranks exchange data in every step of {}", name(phase.level));
  const size_t used = loops_used_by(layout.lines[leader]->function);
  if (used <= phase.level) return "this runs on the rank that owns what it writes";
  const std::string blocks = fmt::format("each rank runs a block of {}", name(used - 1));
  if (phase.kind == Stage::Kind::Stencil) {
    return fmt::format("{}; one halo exchange serves several steps of {}, and overlaps with computation",
                       blocks, name(phase.level));
  }
  if (phase.strip_loop) {
    return fmt::format("{}, one {}strip of {} behind the previous rank", blocks,
                       phase.skew == 0 ? "" : "skewed ", name(*phase.strip_loop));
  }
  if (phase.kind == Stage::Kind::Pipeline)
    return blocks + " once the previous rank has finished, so only one works at a time";
  return phase.outside.widest() == 0 ? blocks
                                     : blocks + ", and recomputes the edges of its neighbours' blocks";
}

// Whether rank 0 may have to hold all of an array that is otherwise cut.
bool gathers_array(const Survey& survey, const Layout& layout, const Phase& phase) {
  for (size_t array = 0; phase.kind == Stage::Kind::Alone && array < layout.cuttings.size(); ++array) {
    if (!layout.cuttings[array]) continue;
    const size_t loops = phase.level + dimensions_to_cut(survey.program.kernel, array).size();
    for (const size_t user : survey.users_of(array)) {
      if (std::ranges::binary_search(phase.members, user) && survey.statement(user).counters.size() >= loops)
        return true;
    }
  }
  return false;
}

void explain(SplitPlan& plan, const Survey& survey, const Choice& choice) {
  for_each_phase(choice.phases, [&](const Phase& phase) {
    const Note note{survey.statement(survey.heaviest(phase.members)).location,
                    description_of(survey, choice.layout, phase), "one-rank"};
    const bool is_serial =
        phase.kind == Stage::Kind::Alone || (phase.kind == Stage::Kind::Pipeline && !phase.strip_loop);
    const bool is_heavy = survey.weight_of(phase.members) >= kShareWorthANote * survey.total_weight();
    const bool has_loops = survey.statement(survey.heaviest(phase.members)).counters.size() > phase.level;
    if (is_heavy || has_loops) plan.explanation.push_back(note);
    if ((is_heavy && is_serial) || gathers_array(survey, choice.layout, phase))
      plan.left_alone.push_back(note);
  });
}

SplitPlan on_one_rank(const Program& program, const Location& location, const std::string& cause) {
  const Note note{location, fmt::format("{} runs on rank 0, since {}", program.kernel.name, cause),
                  "one-rank"};
  return {.kernel = program.kernel,
          .homes = std::vector<Home>(program.kernel.arrays.size()),
          .explanation = {note},
          .left_alone = {note}};
}

std::optional<SplitPlan> without_tiles(const Program& program, const TileOptions& options) {
  const std::optional<Survey> survey = survey_of(program);
  if (!survey) return std::nullopt;
  Choice choice = best_choice(*survey, options);
  if (survey->program.statements.empty())
    return on_one_rank(program, program.kernel.location, "it computes nothing");
  if (choice.gain == 0) {
    const auto leader =
        static_cast<size_t>(std::ranges::max_element(survey->weights) - survey->weights.begin());
    return on_one_rank(program, survey->statement(leader).location, why_alone(*survey, {leader}));
  }
  settle_cuttings(*survey, choice);
  SplitPlan plan = stages_of(*survey, choice.layout, choice.phases, options);
  explain(plan, *survey, choice);
  return plan;
}

void tile_stages(std::vector<Stage>& stages, const TileOptions& options) {
  for (Stage& stage : stages) {
    for (Nest& nest : stage.nests) add_tiles(nest, options);
    tile_stages(stage.body, options);
  }
}

}  // namespace

SplitPlan plan_split(const Program& program, const TileOptions& options) {
  return run_pass("split-arrays", [&] {
    const auto has_many_dimensions = [](const Array& array) {
      return array.dimensions.size() > kMostDimensions;
    };
    if (std::ranges::any_of(program.kernel.arrays, has_many_dimensions))
      return on_one_rank(program, program.kernel.location,
                         fmt::format("an array has more than {} dimensions", kMostDimensions));
    std::optional<SplitPlan> plan =
        within_budget(options.budget, [&] { return without_tiles(program, options); });
    if (!plan) return on_one_rank(program, program.kernel.location, "the analysis reached its work limit");
    if (!options.only_explains) tile_stages(plan->stages, options);
    return *plan;
  });
}

}  // namespace kpnc::ranks
