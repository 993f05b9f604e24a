#include "transform/machine/section_plan.hpp"

#include <algorithm>

#include "analysis/regions/liveness.hpp"
#include "transform/machine/definitions.hpp"
#include "transform/machine/registers.hpp"

namespace kpnc::machine_plan {
namespace {

using Holding = Crossing::Holding;

constexpr int64_t kWidestWindow = 4096;
constexpr int64_t kWidestMultiplexedWindow = 256;

int64_t floor_of(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

// Consecutive phases, as one section would run them.
struct Candidate {
  size_t first_phase;
  SectionPlan plan;
  std::vector<Definition> definitions;  // Those that the links can do instead of the section.
  std::vector<Uses> uses;               // By phase.
};

Candidate candidate_of(const Draft& draft, std::span<const Phase> phases, size_t first) {
  Candidate made{first};
  MemorySet touched, written, shifted;
  for (const Phase& phase : phases) {
    Phase& kept = made.plan.phases.emplace_back();
    for (size_t at = 0; at < phase.regions.size(); ++at) {
      const Region& region = phase.regions[at];
      const std::optional<Definition> definition = as_definition(draft, region);
      if (definition && !touched.contains(definition->array) &&
          !(definition->source &&
            (written.contains(*definition->source) || shifted.contains(*definition->source)))) {
        made.definitions.push_back(*definition);
        if (definition->shift > 0) shifted.insert(definition->array);
        continue;
      }
      if (phase.loop == at) kept.loop = kept.regions.size();
      kept.regions.push_back(region);
      const MemorySet changed = memories_written(draft.tree, {&region, 1});
      written.insert(changed.begin(), changed.end());
      touched.insert(changed.begin(), changed.end());
      touched.merge(memories_read_in({&region, 1}));
    }
  }
  for (const Phase& phase : made.plan.phases)
    made.uses.push_back(find_uses(draft, phase.regions, phase.loop));
  return made;
}

// Whether the code replaces the whole array, and reads only old elements. Old and new can then be two
// memories.
bool renews(const ArrayUse& use) { return use.reads > 0 && use.is_written() && use.covers && !use.reads_own; }

std::optional<Window> window_for(const Draft& draft, const Crossing& crossing, const ArrayUse& use,
                                 Slide slide) {
  const int64_t length = length_of(draft[crossing.memory]), stride = slide.stride;
  const bool is_taken = crossing.start && crossing.start->is_stream();
  const int64_t shift = is_taken ? crossing.start->shift : 0;
  const int64_t lag = floor_of(slide.lowest_written, stride);
  if (crossing.is_given) {
    slide.lowest = std::min(slide.lowest, stride * lag);
    slide.highest = std::max(slide.highest, stride * lag + stride - 1);
  }
  const int64_t lead = floor_of(slide.highest - shift, stride);
  slide.highest = shift + stride * (lead + 1) - 1;
  slide.lowest = std::min(slide.lowest, slide.highest - stride + 1);
  // Only an outermost loop can get a prologue or an epilogue. For an inner loop, the tokens must match the
  // iterations exactly.
  const bool fits_loop = (!is_taken || (lead == 0 && length - shift == stride * slide.iterations)) &&
                         (!crossing.is_given || (lag == 0 && length == stride * slide.iterations));
  const bool is_fixed = slide.is_even && std::ssize(use.sites) * slide.iterations >= use.reads + use.writes;
  // Such an array is better kept as two memories. In a window, multiplexers would make a false recurrence,
  // and a long one takes time to fill.
  if ((!is_fixed || slide.width() > 2 * stride) && draft.cycles && renews(use)) return std::nullopt;
  const int64_t widest = is_fixed                         ? kWidestWindow
                         : use.is_written() && stride > 1 ? kShortArray
                                                          : kWidestMultiplexedWindow;
  const bool is_sparse = slide.width() > 4 * (kShortArray + (use.reads + use.writes) / slide.iterations);
  if ((slide.depth > 0 && !fits_loop) || slide.width() > widest || (is_sparse && 2 * slide.width() > length))
    return std::nullopt;
  return Window{slide, lead, lag};
}

void choose_holding(const Draft& draft, const Candidate& section, Crossing& crossing) {
  if (draft[crossing.memory].is_scalar()) return;
  const Uses& uses = section.uses[crossing.first_phase];
  const ArrayUse& use = uses.arrays.at(crossing.memory);
  const bool has_one_phase = crossing.first_phase == crossing.last_phase;
  for (const Slide& slide : has_one_phase ? use.slides : std::vector<Slide>()) {
    if (const std::optional<Window> window = window_for(draft, crossing, use, slide)) {
      crossing.holding = Holding::Window;
      crossing.window = *window;
      return;
    }
  }
  crossing.is_renewed = has_one_phase && renews(use);
  for (const Uses& in_phase : section.uses) {
    const auto found = in_phase.arrays.find(crossing.memory);
    if (found != in_phase.arrays.end() &&
        suits_registers(draft, crossing.memory, found->second, in_phase.counts))
      return;
  }
  const bool starts_plainly = !crossing.start || (crossing.start->is_stream() && crossing.start->shift == 0);
  const bool has_banks =
      draft.cycles && has_one_phase && starts_plainly && !use.reads_own && (!use.is_written() || use.covers);
  crossing.holding = has_banks ? Holding::Banks : Holding::Ram;
}

// Finds the section's crossings, by backward liveness. `wanted` comes in as the memories that are live after
// the section, and leaves as those that are live before it.
void add_crossings(const Draft& draft, Candidate& section, MemorySet& wanted) {
  std::map<size_t, Crossing> all;
  MemorySet covered, needed, written;
  Regions regions;
  for (size_t phase = 0; phase < section.uses.size(); ++phase) {
    append(regions, section.plan.phases[phase].regions);
    for (const auto& [array, use] : section.uses[phase].arrays) {
      all.try_emplace(array, Crossing{.memory = array, .first_phase = phase}).first->second.last_phase =
          phase;
      if (use.reads_old && !covered.contains(array)) needed.insert(array);
      if (use.is_written() || use.covers) written.insert(array);
      if (use.covers) covered.insert(array);
    }
  }
  MemorySet scalars = memories_written(draft.tree, regions);
  std::erase_if(scalars, [&](size_t memory) { return !draft[memory].is_scalar(); });
  MemorySet live = scalars;
  std::erase_if(live, [&](size_t memory) { return !wanted.contains(memory); });
  written.insert(scalars.begin(), scalars.end());
  covered.insert(scalars.begin(), scalars.end());
  for (const size_t memory : Liveness(draft.tree).before(regions, live)) {
    if (draft[memory].is_scalar()) needed.insert(*scalars.insert(memory).first);
  }
  for (const size_t scalar : scalars) all[scalar] = {.memory = scalar, .last_phase = section.uses.size() - 1};
  for (auto& [memory, crossing] : all) {
    if (draft[memory].lifetime != Memory::Lifetime::Call || draft.registers.contains(memory)) continue;
    crossing.is_given = written.contains(memory) && wanted.erase(memory) > 0;
    if (needed.contains(memory) || (crossing.is_given && !covered.contains(memory)))
      crossing.start = Version{};
    if (crossing.start) wanted.insert(memory);
    if (crossing.start || crossing.is_given) section.plan.crossings.push_back(crossing);
  }
  for (size_t at = section.definitions.size(); at-- > 0;) {
    const Definition& definition = section.definitions[at];
    if (wanted.erase(definition.array) > 0 && definition.source) wanted.insert(*definition.source);
  }
}

class Planner {
 public:
  explicit Planner(const Draft& draft)
      : draft_(draft), phases_(phases_of(draft)), is_cut_(phases_.size(), true) {}

  FramePlan plan() {
    std::map<size_t, size_t> first_users;  // By persistent memory: the first phase that uses it.
    for (size_t at = 0; at < phases_.size(); ++at) {
      MemorySet touched = memories_read_in(phases_[at].regions);
      touched.merge(memories_written(draft_.tree, phases_[at].regions));
      for (const size_t memory : touched) {
        if (draft_.lasts(memory)) join(first_users.try_emplace(memory, at).first->second, at);
      }
    }
    while (true) {
      const std::vector<bool> cuts = is_cut_;
      FramePlan made = plan_with_cuts();
      if (cuts == is_cut_) return made;
    }
  }

 private:
  void join(size_t first_phase, size_t last_phase) {
    for (size_t at = first_phase + 1; at <= last_phase; ++at) is_cut_[at] = false;
  }

  Version version_of(size_t memory) const {
    if (versions_.contains(memory)) return versions_.at(memory);
    return draft_.is_input(memory) ? Version{.memory = memory} : Version{make_constant(draft_[memory].type)};
  }

  void define(const Definition& definition) {
    Version made = definition.source ? version_of(*definition.source) : Version{definition.constant};
    made.shift += definition.shift;
    versions_[definition.array] = made;
  }

  bool streams(const Crossing& crossing) const {
    return crossing.holding == Holding::Window || draft_[crossing.memory].is_scalar();
  }

  // Without a rate, merges two sections if the array between them does not stream, since each would need a
  // RAM for the whole frame.
  void join_unless_streaming(const std::vector<Candidate>& sections, size_t consumer,
                             const Crossing& crossing) {
    if (draft_.cycles || !crossing.start->is_stream()) return;
    const auto [first, is_new] =
        first_readers_.try_emplace(*crossing.start->memory, consumer, streams(crossing));
    size_t other = first->second.first;
    bool does_stream = first->second.second;
    if (crossing.start->section) {
      const std::vector<Crossing>& given = sections[other = *crossing.start->section].plan.crossings;
      does_stream = streams(*std::ranges::find(given, *crossing.start->memory, &Crossing::memory));
    }
    if (!does_stream || !streams(crossing)) join(sections[other].first_phase, sections[consumer].first_phase);
  }

  FramePlan plan_with_cuts() {
    std::vector<Candidate> sections;
    for (size_t first = 0, end = 1; end <= phases_.size(); ++end) {
      if (end < phases_.size() && !is_cut_[end]) continue;
      sections.push_back(candidate_of(draft_, std::span(phases_).subspan(first, end - first), first));
      first = end;
    }
    MemorySet wanted;
    for (size_t at = 0; at < draft_.tree.memories.size(); ++at) {
      if (draft_.is_output(at)) wanted.insert(at);
    }
    const MemorySet results = wanted;
    for (size_t at = sections.size(); at-- > 0;) add_crossings(draft_, sections[at], wanted);
    versions_.clear();
    first_readers_.clear();
    FramePlan made;
    for (size_t at = 0; at < sections.size(); ++at) {
      for (const Definition& definition : sections[at].definitions) define(definition);
      for (Crossing& crossing : sections[at].plan.crossings) {
        if (crossing.start) crossing.start = version_of(crossing.memory);
        choose_holding(draft_, sections[at], crossing);
        if (crossing.start) join_unless_streaming(sections, at, crossing);
        if (crossing.is_given) versions_[crossing.memory] = {.memory = crossing.memory, .section = at};
      }
      // The last section is left out if it held nothing but definitions. No other can be empty.
      const std::vector<Phase>& phases = sections[at].plan.phases;
      if (phases.size() > 1 || !phases[0].regions.empty()) made.sections.push_back(sections[at].plan);
    }
    for (const size_t result : results) made.results[result] = version_of(result);
    return made;
  }

  const Draft& draft_;
  const std::vector<Phase> phases_;
  std::vector<bool> is_cut_;  // Whether each phase starts a section.
  std::map<size_t, Version> versions_;
  // By memory: the first section that reads it, and whether it streams there.
  std::map<size_t, std::pair<size_t, bool>> first_readers_;
};

}  // namespace

FramePlan plan_sections(const Draft& draft) { return Planner(draft).plan(); }

}  // namespace kpnc::machine_plan
