// Cuts combinational logic into stages that all move together.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "transform/circuit/netlist/module_builder.hpp"
#include "transform/circuit/netlist/timing.hpp"

namespace kpnc {

// A value that later firings read again: a wire that stands for the read, and the net that is written.
struct Feedback {
  Net read;
  Net written;
  int distance = 1;            // At least so many firings lie from a write to a read of it.
  int first_stage = 0;         // The read cannot come earlier.
  double read_delay = 0;       // Of the memory.
  std::optional<Net> address;  // The read comes a stage after this, as from a RAM.
  bool is_pinned = false;      // The read stays in stage 0, however late the write is.
};

struct Arrival {
  int stage = 0;
  double delay = 0;  // Since the start of that stage.
  auto operator<=>(const Arrival&) const = default;
};

// Inputs, wires and registers belong to stage 0, except the reads of feedback. Logic comes as early as it
// fits. A read comes late enough for its distance, and so a cycle of plain gates stays within one stage,
// however long it is. Only an Operator on a cycle can put a write too many stages after its read.
class Pipeline {
 public:
  Pipeline(ModuleBuilder& builder, Net enable, const Timing& timing);

  void set_delay(Net leaf, double delay) { leaf_delays_[leaf] = delay; }
  // The gate belongs in the stage of its inputs, however long that makes it.
  void hurry(Net net) { urgent_.insert(net); }
  void schedule(std::vector<Net> roots, const std::vector<Feedback>& feedback = {});

  Arrival arrival(Net net) const;
  // The first stage in which the net is ready, with so much time to spare.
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
