#include "transform/machine_circuit/step_circuit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "transform/circuit/datapath/word_arithmetic.hpp"
#include "transform/machine_circuit/step_schedule.hpp"

namespace kpnc {
namespace {

class StepBuilder {
 public:
  StepBuilder(SectionState& state, const Firing& firing, const StepPlace& where)
      : state_(state),
        machine_(state.machine),
        builder_(state.builder),

        where_(where),
        pipeline_(builder_, state.advance, state.numbers.options.timing),
        stages_{builder_, pipeline_, state.advance},
        logic_(step_logic(state, firing, where.place, pipeline_)) {}

  StepCircuit build() {
    result_.depth = schedule_step(state_, where_.place, where_.spare_cycles, logic_, pipeline_);
    stages_.is_valid = {builder_.wire("fires")};
    while (std::ssize(stages_.is_valid) <= result_.depth)
      stages_.is_valid.push_back(
          builder_.named(builder_.delayed(stages_.is_valid.back(), state_.advance, 0), "is_valid"));
    for (const auto& [memory, scalar] : logic_.scalars) connect(memory, scalar);
    for (const auto& [memory, ram] : logic_.rams) connect(memory, ram);
    connect_links();
    state_.checks.watch(stages_);
    const int told =
        logic_.scalars.at(where_.place).write ? write_stage(pipeline_, logic_.scalars.at(where_.place)) : 0;
    const bool drains = told < result_.depth;
    result_.starts_leaving = drains ? stages_.holds(logic_.leaves, told) : builder_.constant(0);
    result_.has_left = drains ? stages_.holds(logic_.leaves, result_.depth) : builder_.constant(0);
    result_.longest_delay = pipeline_.longest_delay() + kRegisterOverhead;
    return result_;
  }

 private:
  const Memory& memory(size_t number) const { return machine_.tree.memories[number]; }
  std::string name_of(size_t number) const {
    return memory(number).name.empty() ? "a value of this line" : memory(number).name;
  }

  // An interlock: no firing enters while the stages `first` to `last` hold one for which the condition may
  // hold.
  void block(int first, int last, Net condition) {
    for (int stage = first; stage <= last; ++stage) {
      const bool is_known = pipeline_.stage_with(condition, state_.numbers.options.timing.budget) <= stage;
      blocking_[stage].insert(is_known ? pipeline_.at(condition, stage) : builder_.constant(1));
    }
  }

  void connect(size_t number, const ScalarAccesses& scalar) {
    if (!scalar.write) return;
    const EffectNets& write = *scalar.write;
    const int stage = write_stage(pipeline_, scalar);
    state_.write_scalar(number, stages_.holds(write.when, stage), pipeline_.at(write.words[0], stage));
    const bool is_place = number == where_.place;
    const int span = scalar.read || is_place ? stage - read_stage(pipeline_, scalar) : 0;
    if (span == 0) return;
    block(1, span, write.when);
    const std::string cause =
        is_place
            ? fmt::format("it takes {} cycles to know whether this loop goes on", span + 1)
            : fmt::format("{} takes {} cycles to compute from its last value", name_of(number), span + 1);
    result_.stalls.push_back(
        {span + 1, is_place ? std::nullopt : std::optional(number), {write.effect->note.location, cause}});
  }

  void connect(size_t number, const RamAccesses& ram) {
    const std::vector<int> stages = write_stages(pipeline_, ram);
    for (const RamRead& read : ram.reads) {
      const int stage = read_stage(pipeline_, read) - 1;
      const Net when = stage == 0 ? where_.is_current : stages_.is_valid[static_cast<size_t>(stage)];
      builder_.drive(read.feedback.read, state_.read_element(number, read.port, stage, when,
                                                             pipeline_.at(*read.feedback.address, stage)));
      for (const RamRead& other : ram.reads) {
        const int gap = read_stage(pipeline_, other) - read_stage(pipeline_, read);
        if (other.port == read.port && gap > 0) block(gap, gap, builder_.constant(1));
      }
    }
    if (ram.interval > 1)
      result_.stalls.push_back(
          {ram.interval,
           {},
           {memory(number).location,
            fmt::format("{} reads of {} share a port of its RAM", ram.interval, name_of(number))}});
    for (size_t at = 0; at < ram.writes.size(); ++at) {
      const EffectNets& write = ram.writes[at];
      const Location& location = write.effect->note.location;
      state_.write_element(number, stages_.holds(write.when, stages[at]),
                           pipeline_.at(write.words[0], stages[at]),
                           pipeline_.at(write.words[1], stages[at]));
      block(1, stages[at] - stages[0], write.when);
      if (at > 0 && at + 1 == ram.writes.size())
        result_.stalls.push_back(
            {stages[at] - stages[0] + 1,
             number,
             {location, fmt::format("{} writes of {} share the port of its RAM", at + 1, name_of(number))}});
      for (const RamRead& read : ram.reads) {
        const int span = stages[at] - read_stage(pipeline_, read), distance = read.feedback.distance;
        block(distance, span, write.when);
        if (span < distance) continue;
        result_.stalls.push_back(
            {(span + distance) / distance,
             number,
             {location, fmt::format("an element of {} takes {} cycles to compute, and may be needed sooner",
                                    name_of(number), span + 1)}});
      }
    }
  }

  void connect_links() {
    std::vector<Net> conflicts;
    for (const auto& [stage, conditions] : blocking_)
      conflicts.push_back(builder_.both(stages_.is_valid[static_cast<size_t>(stage)],
                                        any_of(builder_, {conditions.begin(), conditions.end()})));
    const Net is_due = builder_.both(builder_.both(where_.is_current, where_.may_enter),
                                     builder_.invert(any_of(builder_, conflicts)));
    std::vector<Net> are_there;
    for (size_t at = 0; at < logic_.takes.size(); ++at)
      are_there.push_back(
          builder_.either(builder_.invert(pipeline_.at(logic_.takes[at].when, 0)), logic_.has_token[at]));
    const std::vector<Net> others = all_but_each(builder_, are_there);
    builder_.drive(stages_.is_valid[0], builder_.both(is_due, others.back()));
    for (size_t at = 0; at < logic_.takes.size(); ++at) {
      const Net is_wanted =
          builder_.both(builder_.both(is_due, pipeline_.at(logic_.takes[at].when, 0)), others[at]);
      state_.add_ready(logic_.takes[at].effect->target, builder_.both(state_.advance, is_wanted));
    }
    for (const EffectNets& give : logic_.gives) {
      std::vector<Net> lanes;
      for (const Net word : give.words) lanes.push_back(pipeline_.at(word, result_.depth));
      const bool is_known_early = pipeline_.arrival(give.when).stage < result_.depth;
      const Net is_sent =
          is_known_early ? builder_.delayed(stages_.holds(give.when, result_.depth - 1), state_.advance, 0)
                         : stages_.holds(give.when, result_.depth);
      state_.add_output(give.effect->target, is_sent, lanes);
    }
  }

  SectionState& state_;
  const Machine& machine_;
  ModuleBuilder& builder_;

  const StepPlace& where_;
  Pipeline pipeline_;
  Stages stages_;
  StepCircuit result_;
  StepLogic logic_;
  // By stage: the conditions under which a firing there keeps the next one out.
  std::map<int, std::set<Net>> blocking_;
};

}  // namespace

StepCircuit step_circuit(SectionState& state, const Firing& firing, const StepPlace& where) {
  return StepBuilder(state, firing, where).build();
}

}  // namespace kpnc
