#include "transform/machine_circuit/step_schedule.hpp"

#include <algorithm>
#include <set>

namespace kpnc {
namespace {

constexpr int kRoundsOfSpreading = 4;

class StepScheduler {
 public:
  StepScheduler(SectionState& state, size_t place, int spare_cycles, StepLogic& logic, Pipeline& pipeline)
      : state_(state), place_(place), spare_cycles_(spare_cycles), logic_(logic), pipeline_(pipeline) {}

  int run() {
    schedule();
    return last_stage();
  }

 private:
  // The fan-in cone of the roots within one firing, through the addresses of RAM reads too.
  std::set<Net> cone_of(std::vector<Net> roots) const {
    std::map<Net, Net> addresses;
    for (const auto& [memory, ram] : logic_.rams) {
      for (const RamRead& read : ram.reads) addresses[read.feedback.read] = *read.feedback.address;
    }
    std::set<Net> cone;
    while (!roots.empty()) {
      const Net net = roots.back();
      roots.pop_back();
      if (!cone.insert(net).second) continue;
      const Cell& cell = state_.builder.cell(net);
      if (cell.gate > Gate::Register) roots.insert(roots.end(), cell.inputs.begin(), cell.inputs.end());
      if (addresses.contains(net)) roots.push_back(addresses.at(net));
    }
    return cone;
  }

  // Returns the control logic: the nets that decide the next place, and which links a firing takes. The
  // scalars among them are read in stage 0. If the logic depends on no data, it is all forced into stage 0,
  // so that a firing can enter in every cycle.
  std::set<Net> pin_control() {
    std::vector<Net> roots;
    for (const EffectNets& take : logic_.takes) roots.push_back(take.when);
    std::set<Net> urgent = cone_of(roots), control;
    roots.push_back(logic_.scalars.at(place_).write->all);
    for (size_t known = 0; known != roots.size();) {
      known = roots.size();
      control = cone_of(roots);
      for (const auto& [memory, scalar] : logic_.scalars) {
        if (scalar.read && scalar.write && control.contains(*scalar.read) &&
            !control.contains(scalar.write->all))
          roots.push_back(scalar.write->all);
      }
    }
    const auto brings_data = [&](Net net) {
      const Cell& cell = state_.builder.cell(net);
      return cell.gate == Gate::Input || cell.gate == Gate::Operator ||
             (cell.gate == Gate::Wire && cell.inputs.empty());
    };
    for (const Net net : std::ranges::any_of(control, brings_data) ? urgent : control) pipeline_.hurry(net);
    return control;
  }

  std::vector<Net> all_roots() const {
    std::vector<Net> roots = state_.checks.conditions();
    for (const auto& [memory, scalar] : logic_.scalars) {
      if (scalar.write) roots.push_back(scalar.write->all);
    }
    for (const auto& [memory, ram] : logic_.rams) {
      for (const EffectNets& write : ram.writes) roots.push_back(write.all);
    }
    for (const std::vector<EffectNets>* links : {&logic_.takes, &logic_.gives}) {
      for (const EffectNets& link : *links) roots.push_back(link.all);
    }
    return roots;
  }

  // Gives each read its dependence distance and a port. Reads share a port as far as the initiation interval
  // has cycles for them.
  void prepare_rams(const std::set<Net>& used) {
    const std::map<size_t, int64_t>& distances = state_.machine.sections[state_.section].counts.distances;
    int interval = spare_cycles_;
    for (auto& [memory, ram] : logic_.rams) {
      std::erase_if(ram.reads, [&](const RamRead& read) { return !used.contains(read.feedback.read); });
      const int turns = spare_cycles_ > 0 ? 1 : static_cast<int>(ram.reads.size() + 1) / 2;
      interval = std::max({interval, turns, static_cast<int>(ram.writes.size())});
    }
    for (auto& [memory, ram] : logic_.rams) {
      std::vector<Net> written = {state_.builder.constant(0)};
      for (const EffectNets& write : ram.writes) written.push_back(write.all);
      const Net all = state_.builder.together(written);
      ram.interval = std::min(interval, static_cast<int>(ram.reads.size()));
      for (size_t at = 0; at < ram.reads.size(); ++at) {
        ram.reads[at].feedback.written = all;
        ram.reads[at].feedback.distance =
            distances.contains(memory) ? static_cast<int>(distances.at(memory)) : 1;
        ram.reads[at].port = at / static_cast<size_t>(ram.interval);
      }
    }
  }

  // Modulo scheduling: moves the reads that share a port to different cycles of the interval, and returns
  // whether any moved. In the last round, reads that still clash get more ports instead.
  bool spread_reads(RamAccesses& ram, bool is_last_round) {
    bool has_moved = false;
    std::set<std::pair<size_t, int>> taken;
    for (RamRead& read : ram.reads) {
      int stage = read_stage(pipeline_, read);
      while (is_last_round && !taken.emplace(read.port, stage).second) ++read.port;
      if (is_last_round) continue;
      while (!taken.emplace(read.port, stage % ram.interval).second) ++stage;
      if (stage > read_stage(pipeline_, read)) read.feedback.first_stage = stage;
      has_moved |= stage > read_stage(pipeline_, read);
    }
    return has_moved;
  }

  void schedule() {
    const std::vector<Net> roots = all_roots();
    const std::set<Net> used = cone_of(roots), control = pin_control();
    prepare_rams(used);
    for (int round = 0;; ++round) {
      std::vector<Feedback> feedback;
      for (auto& [memory, scalar] : logic_.scalars) {
        if (scalar.read && !used.contains(*scalar.read)) scalar.read.reset();
        if (scalar.read && scalar.write)
          feedback.push_back({.read = *scalar.read,
                              .written = scalar.write->all,
                              .is_pinned = control.contains(*scalar.read)});
      }
      for (const auto& [memory, ram] : logic_.rams) {
        for (const RamRead& read : ram.reads) feedback.push_back(read.feedback);
      }
      pipeline_.schedule(roots, feedback);
      bool has_moved = false;
      for (auto& [memory, ram] : logic_.rams) has_moved |= spread_reads(ram, round == kRoundsOfSpreading);
      if (!has_moved) return;
    }
  }

  int last_stage() const {
    int depth = 0;
    for (const Net fails : state_.checks.conditions())
      depth = std::max(depth, pipeline_.stage_with(fails, kLutDelay));
    for (const EffectNets& give : logic_.gives)
      depth = std::max(depth, pipeline_.stage_with(give.all, kLutDelay));
    for (const auto& [memory, scalar] : logic_.scalars)
      depth = std::max(depth, scalar.write ? write_stage(pipeline_, scalar) : 0);
    for (const auto& [memory, ram] : logic_.rams) {
      for (const int stage : write_stages(pipeline_, ram)) depth = std::max(depth, stage);
      for (const RamRead& read : ram.reads) depth = std::max(depth, read_stage(pipeline_, read));
    }
    return depth;
  }

  SectionState& state_;
  const size_t place_;
  const int spare_cycles_;
  StepLogic& logic_;
  Pipeline& pipeline_;
};

}  // namespace

int schedule_step(SectionState& state, size_t place, int spare_cycles, StepLogic& logic, Pipeline& pipeline) {
  return StepScheduler(state, place, spare_cycles, logic, pipeline).run();
}

int read_stage(const Pipeline& pipeline, const RamRead& read) {
  return pipeline.arrival(read.feedback.read).stage;
}

int read_stage(const Pipeline& pipeline, const ScalarAccesses& scalar) {
  return scalar.read ? pipeline.arrival(*scalar.read).stage : 0;
}

int write_stage(const Pipeline& pipeline, const ScalarAccesses& scalar) {
  return std::max(pipeline.arrival(scalar.write->all).stage, read_stage(pipeline, scalar));
}

std::vector<int> write_stages(const Pipeline& pipeline, const RamAccesses& ram) {
  int earliest = 0;
  for (const RamRead& read : ram.reads) earliest = std::max(earliest, read_stage(pipeline, read));
  std::vector<int> stages;
  for (const EffectNets& write : ram.writes)
    earliest = stages.emplace_back(std::max(earliest, pipeline.arrival(write.all).stage)) + 1;
  return stages;
}

}  // namespace kpnc
