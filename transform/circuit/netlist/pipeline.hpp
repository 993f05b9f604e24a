// Cuts combinational logic into pipeline stages that share one clock enable.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "transform/circuit/netlist/module_builder.hpp"
#include "transform/circuit/netlist/timing.hpp"

namespace kpnc {

// A loop-carried dependence through a register or a RAM. `read` is a wire that stands for the stored value,
// and `written` is the net that is stored.
struct Feedback {
  Net read;
  Net written;
  int distance = 1;            // The shortest dependence distance, in firings.
  int first_stage = 0;         // The earliest stage for the read.
  double read_delay = 0;       // The memory's output delay, in nanoseconds.
  std::optional<Net> address;  // For a RAM, whose data come one stage after this.
  bool is_pinned = false;      // The read stays in stage 0, however late the write is.
};

// When a net is ready.
struct Arrival {
  int stage = 0;
  double delay = 0;  // Nanoseconds since the start of that stage.
  auto operator<=>(const Arrival&) const = default;
};

// Schedules as soon as possible: inputs, wires and registers are in stage 0, and each gate goes into the
// first stage that has time for it. The read of a Feedback moves later, until its write is fewer than
// `distance` stages after it. So a recurrence of plain gates stays in one stage and keeps an initiation
// interval of 1, however slow that makes the clock. A write can still come too late for a pinned read, or if
// the recurrence holds a pipelined Operator or a RAM's address. Then the caller must stall.
class Pipeline {
 public:
  Pipeline(ModuleBuilder& builder, Net enable, const Timing& timing);

  void set_delay(Net leaf, double delay) { leaf_delays_[leaf] = delay; }
  // Keeps the gate in the stage of its inputs, even if that misses the clock.
  void hurry(Net net) { urgent_.insert(net); }
  void schedule(std::vector<Net> roots, const std::vector<Feedback>& feedback = {});

  Arrival arrival(Net net) const;
  // The first stage in which the net is ready with `spare` nanoseconds of slack.
  int stage_with(Net net, double spare) const;
  // The longest path within a stage.
  double longest_delay() const;

  // The net's value for the firing that is in that stage. Builds the logic and the registers.
  Net at(Net net, int stage);

 private:
  struct Use {
    Net net;
    int stage;
    auto operator<=>(const Use&) const = default;
  };

  bool is_leaf(Net net) const;
  bool is_delayed(Net net, int stage) const;
  std::vector<Use> inputs_of(Net net, int stage) const;
  void place_all(const std::vector<Net>& nets, const std::map<Net, Feedback>& reads,
                 const std::vector<Net>& close, int first_stage);
  void place_cycle(const std::vector<Net>& cycle, const std::map<Net, Feedback>& reads, int first_stage);
  int earliest_stage(const Feedback& loop) const;
  bool flatten_roms(const std::vector<Net>& cycle);
  void place_gate(Net net, int first_stage, double budget);

  ModuleBuilder& builder_;
  Net enable_;
  Timing timing_;
  std::map<Net, double> leaf_delays_;
  std::set<Net> urgent_;
  std::map<Net, Arrival> arrivals_;
  std::map<Use, Net> built_;
};

}  // namespace kpnc
