#include "transform/machine/assemble.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/support/limits.hpp"
#include "transform/machine/section_code.hpp"

namespace kpnc::machine_plan {
namespace {

class Assembler {
 public:
  Assembler(Draft draft, const Orders& orders, const StreamWishes& wishes)
      : draft_(std::move(draft)),
        orders_(orders),
        wishes_(wishes),
        plan_(plan_sections(draft_)),
        wiring_(draft_, machine_) {}

  Machine assemble() && {
    for (const SectionPlan& section : plan_.sections) {
      const Phase& phase = section.phases[0];
      const Location location =
          phase.regions.empty() ? kernel().location : phase.regions[phase.loop.value_or(0)].location;
      machine_.sections.push_back(
          {fmt::format("line{}_{}", location.line, machine_.sections.size()), location});
      joints_.emplace_back(section.crossings.size());
      for (const Crossing& crossing : section.crossings) {
        if (crossing.start && crossing.start->is_stream() && !crossing.start->section)
          ++readers_[*crossing.start->memory];
        note_frame_memory(section, crossing);
      }
    }
    for (const auto& [memory, version] : plan_.results) {
      if (version.is_stream() && !version.section) readers_[*version.memory] += 2;
    }
    connect_all();
    for (size_t at = 0; at < plan_.sections.size(); ++at) {
      Regions frame = frame_of(draft_, wiring_, plan_.sections[at], joints_[at]);
      machine_.sections[at].frame = std::move(frame);
    }
    for (size_t at = 0; at < machine_.sections.size(); ++at) complete(at);
    return finished(std::move(machine_), std::move(draft_));
  }

 private:
  const Kernel& kernel() const { return draft_.tree.kernel; }

  void note_frame_memory(const SectionPlan& section, const Crossing& crossing) {
    const Memory& memory = draft_[crossing.memory];
    const bool is_in_ram =
        crossing.holding == Crossing::Holding::Ram || crossing.holding == Crossing::Holding::Banks;
    if (!is_in_ram || length_of(memory) < limits::kSmallestFrame) return;
    const Phase& phase = section.phases[crossing.first_phase];
    const Location location = phase.regions[phase.loop.value_or(0)].location;
    machine_.notes.push_back(
        {location,
         fmt::format("all {} elements of {} are stored in RAM, because {}", length_of(memory),
                     memory.name.empty() ? "a part of this expression" : memory.name,
                     crossing.first_phase < crossing.last_phase
                         ? "this loop and a later one both use them"
                         : "this line does not use them in the order of their stream"),
         "frame-buffer"});
  }

  End port_end(size_t memory, bool is_output) const {
    const size_t array = *draft_[memory].array;
    std::vector<int64_t> shape = shape_at(kernel(), array, {});
    std::erase(shape, 1);
    int64_t lanes = wished_lanes(kernel(), array, is_output, wishes_, {}).value_or(1);
    if (shape.size() < 2) return {.lanes = lanes};
    // A transfer must not span two lines, so the lanes must divide the line's length.
    const int64_t line = orders_.at(memory) == StreamOrder::Rows ? shape.back() : shape.front();
    for (lanes = std::min(lanes, line); line % lanes != 0;) ++lanes;
    return {.lanes = lanes};
  }

  void add_port(size_t memory, size_t link, bool is_output) {
    machine_.links[link].values = ValueRange::of(draft_[memory].type);
    machine_.ports.push_back({link, *draft_[memory].array, is_output, orders_.at(memory)});
  }

  Joint from_port(size_t memory, const End& to) {
    const End port = port_end(memory, false);
    if (readers_.at(memory) == 1) {
      const auto [outer, inner] = wiring_.connect(memory, port, to);
      add_port(memory, outer.link, false);
      return inner;
    }
    if (!forks_.contains(memory)) {
      const size_t fork = forks_[memory] = wiring_.add_fork(memory, port.lanes);
      add_port(memory, wiring_.feed(fork, memory, port).link, false);
    }
    return wiring_.tap(forks_.at(memory), memory, to);
  }

  Joint joint_for(const Version& version, const End& to) {
    if (!version.section) return from_port(*version.memory, to);
    const SectionPlan& producer = plan_.sections[*version.section];
    const auto crossing = std::ranges::find(producer.crossings, *version.memory, &Crossing::memory);
    const auto [theirs, mine] =
        wiring_.connect(*version.memory, end_of(draft_, producer, *version.section, *crossing, true), to);
    joints_[*version.section][static_cast<size_t>(crossing - producer.crossings.begin())].to.push_back(
        theirs);
    return mine;
  }

  void connect_all() {
    for (size_t section = 0; section < plan_.sections.size(); ++section) {
      const SectionPlan& plan = plan_.sections[section];
      for (size_t at = 0; at < plan.crossings.size(); ++at) {
        const Crossing& crossing = plan.crossings[at];
        if (crossing.start && crossing.start->is_stream())
          joints_[section][at].from =
              joint_for(*crossing.start, end_of(draft_, plan, section, crossing, false));
      }
    }
    for (const auto& [memory, version] : plan_.results) {
      if (length_of(draft_[memory]) == 0) continue;
      const End port = port_end(memory, true);
      const ExprPtr constant = version.constant ? version.constant : make_constant(draft_[memory].type);
      add_port(
          memory,
          (version.is_stream() ? joint_for(version, port) : wiring_.constants(memory, constant, port)).link,
          true);
    }
  }

  // A reset does not clear a RAM, so this loop writes the initial values of a persistent array.
  Region restoring(size_t array) {
    const Memory memory = draft_[array];
    std::vector<Value> contents = memory.initial;
    contents.resize(static_cast<size_t>(length_of(memory)));
    const size_t counter = draft_.add_counter("element", 0, length_of(memory) - 1);
    const bool is_uniform =
        std::ranges::adjacent_find(contents, std::not_equal_to(), &Value::bits) == contents.end();
    const ExprPtr value = is_uniform ? make_constant(memory.type, contents[0])
                                     : draft_.load(draft_.add_table(array, contents), draft_.read(counter));
    return counting(counter, 0, length_of(memory) - 1,
                    {assignment({{array, {draft_.read(counter)}, value}}, memory.location)}, memory.location);
  }

  void complete(size_t number) {
    Section& section = machine_.sections[number];
    bool reads_registers = false;
    for (const size_t memory : memories_read_in(section.frame)) {
      reads_registers |= draft_.registers.contains(memory);
      if (draft_.lasts(memory) && !draft_[memory].is_scalar()) section.startup.push_back(restoring(memory));
    }
    if (reads_registers) wiring_.follow_frames(number);
    section.counts = find_uses(draft_, section.frame).counts;
  }

  Draft draft_;
  const Orders& orders_;
  const StreamWishes& wishes_;
  const FramePlan plan_;
  Machine machine_;
  Wiring wiring_;
  std::vector<std::vector<CrossingJoints>> joints_;  // By section.
  std::map<size_t, int> readers_;                    // By argument: how many ends read its stream.
  std::map<size_t, size_t> forks_;  // By argument: the section that copies its stream to several readers.
};

}  // namespace

Machine assemble(Draft draft, const Orders& orders, const StreamWishes& wishes) {
  return Assembler(std::move(draft), orders, wishes).assemble();
}

}  // namespace kpnc::machine_plan
