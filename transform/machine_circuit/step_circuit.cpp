#include "transform/machine_circuit/step_circuit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "transform/circuit/datapath/datapath.hpp"
#include "transform/circuit/datapath/operations.hpp"
#include "transform/circuit/datapath/tables.hpp"
#include "transform/circuit/datapath/word_arithmetic.hpp"

namespace kpnc {
namespace {

constexpr int kRoundsOfSpreading = 4;

// An effect's nets, before they are scheduled.
struct Built {
  const Effect* effect;
  Net when;
  std::vector<Net> words;
  Net all;  // Stands for those together.
};

struct Scalar {
  std::optional<Net> read;
  std::optional<Built> write;
};

struct RamRead {
  Feedback feedback;
  size_t port = 0;
};

struct Ram {
  std::vector<RamRead> reads;
  std::vector<Built> writes;
  int interval = 1;  // The cycles in which a firing's reads take turns at a port.
};

class StepBuilder {
 public:
  StepBuilder(SectionState& state, const Firing& firing, const StepPlace& where)
      : state_(state),
        machine_(state.machine),
        builder_(state.builder),
        firing_(firing),
        where_(where),
        pipeline_(builder_, state.advance, state.numbers.options.timing),
        stages_{builder_, pipeline_, state.advance} {}

  StepCircuit build() {
    add_datapath();
    builder_.set_location({});
    schedule();
    find_depth();
    stages_.is_valid = {builder_.wire("fires")};
    while (std::ssize(stages_.is_valid) <= result_.depth)
      stages_.is_valid.push_back(
          builder_.named(builder_.delayed(stages_.is_valid.back(), state_.advance, 0), "is_valid"));
    for (const auto& [memory, scalar] : scalars_) connect(memory, scalar);
    for (const auto& [memory, ram] : rams_) connect(memory, ram);
    connect_links();
    state_.checks.watch(stages_);
    const int told = scalars_.at(where_.place).write ? write_stage(scalars_.at(where_.place)) : 0;
    const bool drains = told < result_.depth;
    result_.starts_leaving = drains ? stages_.holds(leaves_, told) : builder_.constant(0);
    result_.has_left = drains ? stages_.holds(leaves_, result_.depth) : builder_.constant(0);
    result_.longest_delay = pipeline_.longest_delay() + kRegisterOverhead;
    return result_;
  }

 private:
  const Memory& memory(size_t number) const { return machine_.tree.memories[number]; }
  std::string name_of(size_t number) const {
    return memory(number).name.empty() ? "a value of this line" : memory(number).name;
  }

  Number read_scalar(size_t number) {
    if (machine_.registers.contains(number))
      return state_.settings.read(*memory(number).array, builder_.constant(0));
    const auto is_written = [&](const Effect& write) { return write.target == number; };
    std::optional<Net>& read = scalars_[number].read;
    if (!read) {
      read = builder_.steady(state_.bits_of(number));
      // Other steps write it only while this pipeline is empty.
      builder_.module().cells[*read].is_steady = std::ranges::none_of(firing_.scalars, is_written);
    }
    return state_.numbers.unpack(*read, state_.format_of(number));
  }

  Number read_element(const Expr& load, Net offset) {
    const Memory& array = memory(load.slot);
    if (machine_.registers.contains(load.slot)) return state_.settings.read(*array.array, offset);
    if (array.lifetime == Memory::Lifetime::Constant) {
      std::vector<Value> contents = array.initial;
      contents.resize(static_cast<size_t>(length_of(array)));
      return read_rom(state_.numbers, contents, array.type, offset);
    }
    const Net address = builder_.low_bits(offset, state_.address_bits(load.slot));
    if (state_.is_sliced(load.slot))
      return state_.numbers.unpack(state_.read_slices(load.slot, address), state_.format_of(load.slot));
    std::vector<RamRead>& reads = rams_[load.slot].reads;
    auto same = std::ranges::find(reads, std::optional(address),
                                  [](const RamRead& read) { return read.feedback.address; });
    const Format format = state_.format_of(load.slot);
    if (same == reads.end()) {
      same = reads.insert(same, {{.read = builder_.wire(array.name, Range::of_bits(format.bits())),
                                  .read_delay = state_.numbers.options.timing.ram_delay + kLutDelay,
                                  .address = address}});
    }
    return state_.numbers.unpack(same->feedback.read, format);
  }

  DatapathLeaves leaves_of_datapath() {
    DatapathLeaves leaves;
    leaves.operands.resize(first_lane(machine_, machine_.links.size()), {builder_.constant(0)});
    for (const Effect& take : firing_.takes) {
      const SectionState::LinkEnd end = state_.add_input(take.target);
      partners_.push_back(end.partner);
      size_t next = first_lane(machine_, take.target);
      for (const Net lane : end.lanes) {
        leaves.operands[next++] = state_.numbers.unpack(lane, format_of(machine_.links[take.target]));
        pipeline_.set_delay(lane, kLutDelay);
      }
    }
    leaves.variable = [this](size_t number) { return read_scalar(number); };
    leaves.load = [this](const Expr& load, Net offset) { return read_element(load, offset); };
    leaves.fail = [this](const Note& check, Net fails) { state_.checks.add(builder_, check, fails); };
    return leaves;
  }

  void add_datapath() {
    std::vector<ExprPtr> roots = {firing_.leaves};
    const auto lists = {&firing_.scalars, &firing_.stores, &firing_.takes, &firing_.gives, &firing_.checks};
    for (const std::vector<Effect>* effects : lists) {
      for (const Effect& effect : *effects) {
        roots.push_back(effect.when);
        roots.insert(roots.end(), effect.values.begin(), effect.values.end());
      }
    }
    const std::vector<Number> values =
        build_datapath(state_.numbers, machine_.tree.kernel, roots, leaves_of_datapath());
    auto next = values.begin();
    leaves_ = next++->net;
    const auto built = [&](const Effect& effect, const Format& format, const Type& type, bool has_offset) {
      Built made{&effect, next++->net};
      if (has_offset) made.words = {builder_.low_bits(next++->net, state_.address_bits(effect.target))};
      while (made.words.size() < effect.values.size())
        made.words.push_back(stored_bits(state_.numbers, *next++, format, type));
      std::vector<Net> all = made.words;
      all.insert(all.end(), {made.when, effect.target == where_.place ? leaves_ : made.when});
      made.all = builder_.together(all);
      return made;
    };
    for (const Effect& write : firing_.scalars) {
      builder_.named(next[1].net, memory(write.target).name);
      scalars_[write.target].write =
          built(write, state_.format_of(write.target), memory(write.target).type, false);
    }
    for (const Effect& store : firing_.stores) {
      const Built write = built(store, state_.format_of(store.target), memory(store.target).type, true);
      if (builder_.value_of(write.when) != 0) rams_[store.target].writes.push_back(write);
    }
    for (const Effect& take : firing_.takes) takes_.push_back(built(take, {}, {}, false));
    for (const Effect& give : firing_.gives)
      gives_.push_back(
          built(give, format_of(machine_.links[give.target]), machine_.links[give.target].type, false));
    for (const Effect& check : firing_.checks) {
      state_.checks.add(builder_, check.note, next->net);
      next += 1 + std::ssize(check.values);
    }
  }

  // Every net that the roots depend on within a firing.
  std::set<Net> cone_of(std::vector<Net> roots) const {
    std::map<Net, Net> addresses;
    for (const auto& [memory, ram] : rams_) {
      for (const RamRead& read : ram.reads) addresses[read.feedback.read] = *read.feedback.address;
    }
    std::set<Net> cone;
    while (!roots.empty()) {
      const Net net = roots.back();
      roots.pop_back();
      if (!cone.insert(net).second) continue;
      const Cell& cell = builder_.cell(net);
      if (cell.gate > Gate::Register) roots.insert(roots.end(), cell.inputs.begin(), cell.inputs.end());
      if (addresses.contains(net)) roots.push_back(addresses.at(net));
    }
    return cone;
  }

  // Returns the reads of the scalars that decide which firing comes next, and what it takes. They lie in
  // stage 0. If no data have a say, so do their writes, and a firing can enter in each cycle.
  std::set<Net> pin_control() {
    std::vector<Net> roots;
    for (const Built& take : takes_) roots.push_back(take.when);
    std::set<Net> urgent = cone_of(roots), control;
    roots.push_back(scalars_.at(where_.place).write->all);
    for (size_t known = 0; known != roots.size();) {
      known = roots.size();
      control = cone_of(roots);
      for (const auto& [memory, scalar] : scalars_) {
        if (scalar.read && scalar.write && control.contains(*scalar.read) &&
            !control.contains(scalar.write->all))
          roots.push_back(scalar.write->all);
      }
    }
    const auto brings_data = [&](Net net) {
      const Cell& cell = builder_.cell(net);
      return cell.gate == Gate::Input || cell.gate == Gate::Operator ||
             (cell.gate == Gate::Wire && cell.inputs.empty());
    };
    for (const Net net : std::ranges::any_of(control, brings_data) ? urgent : control) pipeline_.hurry(net);
    return control;
  }

  std::vector<Net> all_roots() const {
    std::vector<Net> roots = state_.checks.conditions();
    for (const auto& [memory, scalar] : scalars_) {
      if (scalar.write) roots.push_back(scalar.write->all);
    }
    for (const auto& [memory, ram] : rams_) {
      for (const Built& write : ram.writes) roots.push_back(write.all);
    }
    for (const std::vector<Built>* links : {&takes_, &gives_}) {
      for (const Built& link : *links) roots.push_back(link.all);
    }
    return roots;
  }

  void prepare_rams(const std::set<Net>& used) {
    const std::map<size_t, int64_t>& distances = machine_.sections[state_.section].counts.distances;
    int interval = where_.spare_cycles;
    for (auto& [memory, ram] : rams_) {
      std::erase_if(ram.reads, [&](const RamRead& read) { return !used.contains(read.feedback.read); });
      const int turns = where_.spare_cycles > 0 ? 1 : static_cast<int>(ram.reads.size() + 1) / 2;
      interval = std::max({interval, turns, static_cast<int>(ram.writes.size())});
    }
    for (auto& [memory, ram] : rams_) {
      std::vector<Net> written = {builder_.constant(0)};
      for (const Built& write : ram.writes) written.push_back(write.all);
      const Net all = builder_.together(written);
      ram.interval = std::min(interval, static_cast<int>(ram.reads.size()));
      for (size_t at = 0; at < ram.reads.size(); ++at) {
        ram.reads[at].feedback.written = all;
        ram.reads[at].feedback.distance =
            distances.contains(memory) ? static_cast<int>(distances.at(memory)) : 1;
        ram.reads[at].port = at / static_cast<size_t>(ram.interval);
      }
    }
  }

  int stage_of(const RamRead& read) const { return pipeline_.arrival(read.feedback.read).stage; }

  // Moves the reads that share a port to stages of their own. In the end, those that still clash get more
  // ports.
  bool spread_reads(Ram& ram, bool is_last_round) {
    bool has_moved = false;
    std::set<std::pair<size_t, int>> taken;
    for (RamRead& read : ram.reads) {
      int stage = stage_of(read);
      while (is_last_round && !taken.emplace(read.port, stage).second) ++read.port;
      if (is_last_round) continue;
      while (!taken.emplace(read.port, stage % ram.interval).second) ++stage;
      if (stage > stage_of(read)) read.feedback.first_stage = stage;
      has_moved |= stage > stage_of(read);
    }
    return has_moved;
  }

  void schedule() {
    const std::vector<Net> roots = all_roots();
    const std::set<Net> used = cone_of(roots), control = pin_control();
    prepare_rams(used);
    for (int round = 0;; ++round) {
      std::vector<Feedback> feedback;
      for (auto& [memory, scalar] : scalars_) {
        if (scalar.read && !used.contains(*scalar.read)) scalar.read.reset();
        if (scalar.read && scalar.write)
          feedback.push_back({.read = *scalar.read,
                              .written = scalar.write->all,
                              .is_pinned = control.contains(*scalar.read)});
      }
      for (const auto& [memory, ram] : rams_) {
        for (const RamRead& read : ram.reads) feedback.push_back(read.feedback);
      }
      pipeline_.schedule(roots, feedback);
      bool has_moved = false;
      for (auto& [memory, ram] : rams_) has_moved |= spread_reads(ram, round == kRoundsOfSpreading);
      if (!has_moved) return;
    }
  }

  int read_stage(const Scalar& scalar) const {
    return scalar.read ? pipeline_.arrival(*scalar.read).stage : 0;
  }
  int write_stage(const Scalar& scalar) const {
    return std::max(pipeline_.arrival(scalar.write->all).stage, read_stage(scalar));
  }

  // A firing's writes follow its reads, and each other.
  std::vector<int> write_stages(const Ram& ram) const {
    int earliest = 0;
    for (const RamRead& read : ram.reads) earliest = std::max(earliest, stage_of(read));
    std::vector<int> stages;
    for (const Built& write : ram.writes)
      earliest = stages.emplace_back(std::max(earliest, pipeline_.arrival(write.all).stage)) + 1;
    return stages;
  }

  void find_depth() {
    int& depth = result_.depth;
    for (const Net fails : state_.checks.conditions())
      depth = std::max(depth, pipeline_.stage_with(fails, kLutDelay));
    for (const Built& give : gives_) depth = std::max(depth, pipeline_.stage_with(give.all, kLutDelay));
    for (const auto& [memory, scalar] : scalars_)
      depth = std::max(depth, scalar.write ? write_stage(scalar) : 0);
    for (const auto& [memory, ram] : rams_) {
      for (const int stage : write_stages(ram)) depth = std::max(depth, stage);
      for (const RamRead& read : ram.reads) depth = std::max(depth, stage_of(read));
    }
  }

  // No firing enters while one for which the condition may hold is in these stages.
  void block(int first, int last, Net condition) {
    for (int stage = first; stage <= last; ++stage) {
      const bool is_known = pipeline_.stage_with(condition, state_.numbers.options.timing.budget) <= stage;
      blocking_[stage].insert(is_known ? pipeline_.at(condition, stage) : builder_.constant(1));
    }
  }

  void connect(size_t number, const Scalar& scalar) {
    if (!scalar.write) return;
    const Built& write = *scalar.write;
    const int stage = write_stage(scalar);
    state_.write_scalar(number, stages_.holds(write.when, stage), pipeline_.at(write.words[0], stage));
    const bool is_place = number == where_.place;
    const int span = scalar.read || is_place ? stage - read_stage(scalar) : 0;
    if (span == 0) return;
    block(1, span, write.when);
    const std::string cause =
        is_place
            ? fmt::format("it takes {} cycles to know whether this loop goes on", span + 1)
            : fmt::format("{} takes {} cycles to compute from its last value", name_of(number), span + 1);
    result_.hindrances.push_back(
        {span + 1, is_place ? std::nullopt : std::optional(number), {write.effect->note.location, cause}});
  }

  void connect(size_t number, const Ram& ram) {
    const std::vector<int> stages = write_stages(ram);
    for (const RamRead& read : ram.reads) {
      const int stage = stage_of(read) - 1;
      const Net when = stage == 0 ? where_.is_current : stages_.is_valid[static_cast<size_t>(stage)];
      builder_.drive(read.feedback.read, state_.read_element(number, read.port, stage, when,
                                                             pipeline_.at(*read.feedback.address, stage)));
      for (const RamRead& other : ram.reads) {
        const int gap = stage_of(other) - stage_of(read);
        if (other.port == read.port && gap > 0) block(gap, gap, builder_.constant(1));
      }
    }
    if (ram.interval > 1)
      result_.hindrances.push_back(
          {ram.interval,
           {},
           {memory(number).location,
            fmt::format("{} reads of {} share a port of its RAM", ram.interval, name_of(number))}});
    for (size_t at = 0; at < ram.writes.size(); ++at) {
      const Built& write = ram.writes[at];
      const Location& location = write.effect->note.location;
      state_.write_element(number, stages_.holds(write.when, stages[at]),
                           pipeline_.at(write.words[0], stages[at]),
                           pipeline_.at(write.words[1], stages[at]));
      block(1, stages[at] - stages[0], write.when);
      if (at > 0 && at + 1 == ram.writes.size())
        result_.hindrances.push_back(
            {stages[at] - stages[0] + 1,
             number,
             {location, fmt::format("{} writes of {} share the port of its RAM", at + 1, name_of(number))}});
      for (const RamRead& read : ram.reads) {
        const int span = stages[at] - stage_of(read), distance = read.feedback.distance;
        block(distance, span, write.when);
        if (span < distance) continue;
        result_.hindrances.push_back(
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
    for (size_t at = 0; at < takes_.size(); ++at)
      are_there.push_back(builder_.either(builder_.invert(pipeline_.at(takes_[at].when, 0)), partners_[at]));
    const std::vector<Net> others = all_but_each(builder_, are_there);
    builder_.drive(stages_.is_valid[0], builder_.both(is_due, others.back()));
    for (size_t at = 0; at < takes_.size(); ++at) {
      const Net is_wanted =
          builder_.both(builder_.both(is_due, pipeline_.at(takes_[at].when, 0)), others[at]);
      state_.add_ready(takes_[at].effect->target, builder_.both(state_.advance, is_wanted));
    }
    for (const Built& give : gives_) {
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
  const Firing& firing_;
  const StepPlace& where_;
  Pipeline pipeline_;
  Stages stages_;
  StepCircuit result_;
  std::map<size_t, Scalar> scalars_;
  std::map<size_t, Ram> rams_;
  std::vector<Built> takes_, gives_;
  std::vector<Net> partners_;  // By take: whether its token is there.
  Net leaves_ = 0;
  std::map<int, std::set<Net>> blocking_;  // By stage.
};

}  // namespace

StepCircuit step_circuit(SectionState& state, const Firing& firing, const StepPlace& where) {
  return StepBuilder(state, firing, where).build();
}

}  // namespace kpnc
