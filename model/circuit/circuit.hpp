// A Network or a Machine as hardware: what the Verilog back end prints.
//
// A frame is one call of the kernel. A firing is one iteration of a process's loops, and a token is one value
// in a channel.
#pragma once

#include <string>
#include <vector>

#include "model/circuit/budget.hpp"
#include "model/circuit/circuit_module.hpp"
#include "model/network/process_control.hpp"
#include "model/network/process_timing.hpp"
#include "model/polyhedra/loop_nest.hpp"

namespace kpnc {

struct Machine;

// An AXI4-Stream port of the top module. A transfer carries one element in each lane, with lane 0 in the low
// bits.
struct StreamPort {
  std::string name;      // "s_axis_img": the signals add _tdata, _tvalid, _tready and, on an output, _tlast.
  std::string variable;  // The argument or result.
  bool is_output = false;
  size_t array = 0;
  Type type;
  std::vector<int64_t> shape;
  StreamOrder order = StreamOrder::Rows;
  int64_t count = 0;
  int64_t transfers = 0;  // In a frame.
  LoopNest nest;          // Loops with one iteration for each transfer.
  std::vector<StreamLane> lanes;
  // Under --max, `nest`, `lanes` and `extents` depend on the size registers. `shape`, `count` and `transfers`
  // are then those of the largest frame.
  std::vector<IndexExpr> extents;
  // AXI4-Stream video: tuser marks a frame's first pixel and tlast each line's last, on inputs too.
  bool is_video = false;

  int bits() const { return 8 * type.bytes(); }  // Of a lane.
};

// The same port in a frame of these sizes.
StreamPort at_sizes(const StreamPort& port, const ParameterValues& sizes);

// An argument or a symbolic size in the registers behind the AXI4-Lite port.
struct RegisterPort {
  std::string variable;
  std::optional<size_t> array;  // None for a size.
  Type type;
  std::vector<int64_t> shape;
  StreamOrder order = StreamOrder::Rows;
  int64_t count = 1;
  int64_t first_word = 0;  // In 32-bit words. Aligned to the port's length, rounded up to a power of two.
  Range values;            // The valid values of a size.

  int64_t words_each() const { return type.bytes() > 4 ? 2 : 1; }
};

struct RegisterMap {
  const RegisterPort* find(size_t array) const;
  int address_bits() const { return Range{0, words - 1}.bits(); }

  std::vector<RegisterPort> ports;
  int64_t words = 0;
};

// A RAM inside a section, which holds one of the kernel's arrays or one bank of it.
struct StoredMemory {
  std::string name;
  Location location;
  int64_t bits;
};

// The hardware of one process of a Network, or of one section of a Machine.
struct ProcessPart {
  std::string name;
  Location location;
  Module module;
  int stages = 0;  // The latency: cycles from a firing's reads to its writes.
  int64_t firings = 0;
  double longest_delay = 0;       // The estimated critical path, in nanoseconds.
  std::optional<int64_t> cycles;  // The cycles that one frame takes, unless data decide that.
  int interval = 1;               // The initiation interval at its worst, without stalls from outside.
  std::optional<Note> obstacle;   // Why it cannot fire in every cycle.
  std::vector<Note> checks;       // The run-time check behind each of its Error ports.
  std::vector<Module> elements;   // The kinds of processing element, if `module` is a systolic array.
  std::vector<StoredMemory> memories;
};

// The part's own module, then the module of each instance of a processing element.
std::vector<const Module*> modules_in(const ProcessPart& part);

struct ChannelPart {
  std::string name;
  std::string type;  // In order or out of order, with or without repeated reads: "IOM-" to "OOM+".
  int width = 0;
  int64_t reads = 0;  // In a frame.
  int64_t capacity = 0;
  // None for a channel from a process to itself, which is built into that process's module.
  std::optional<Module> module;
  bool is_in_ram = false;  // Only for a channel between two processes.
  Forwarding forwarding;   // Only for a channel from a process to itself.
};

// The instance of a part in the top module has the name of its module.
struct Circuit {
  Kernel kernel;                           // The ports refer to its arrays.
  std::shared_ptr<const Network> network;  // The source of the circuit: only one of these two is set.
  std::shared_ptr<const Machine> machine;
  Module top;
  std::vector<StreamPort> streams;
  RegisterMap registers;
  std::vector<Note> errors;  // The run-time check behind each bit of the port `error`.
  std::vector<ProcessPart> processes;
  std::vector<ChannelPart> channels;
  int64_t startup_cycles = 0;  // The cycles after a reset that give the state in RAMs its initial values.
  std::vector<Note> notes;
  std::optional<BudgetOutcome> budget;
};

}  // namespace kpnc
