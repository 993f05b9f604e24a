// The targets. A new one is a file with its functions, declared here, and a row in target.cpp.
#pragma once

#include <list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backend/files.hpp"
#include "driver/compilation.hpp"
#include "driver/harness/call_files.hpp"

namespace kpnc {

struct ChannelTraffic {
  std::string name;
  int64_t tokens = 0;
  int64_t peak_fill = 0;
  int64_t stalls = 0;  // How often, or for how many cycles, either end had to wait.
};

struct ProcessActivity {
  std::string name;
  int64_t firings = 0;
  int64_t starved_cycles = 0;
  int64_t blocked_cycles = 0;
};

// What travelled between ranks, without the scattering of arguments and the gathering of results.
struct RankTraffic {
  int ranks = 1;
  int64_t bytes = 0;
  int64_t messages = 0;
};

// `seconds` covers all calls. The other figures are those of the last call.
struct RunResult {
  std::vector<RunData> outputs;  // Of each call.
  double seconds = 0;            // Without building.
  std::optional<int64_t> cycles;
  std::optional<int> threads;
  std::optional<RankTraffic> between_ranks;
  std::vector<ChannelTraffic> channels;    // Needed only for --stats.
  std::vector<ProcessActivity> processes;  // Of a clocked target.
  std::string bottleneck;                  // The name of the busiest process.
  std::string report;                      // For `run` to print.
  std::vector<std::string> left_out;       // Sentences on what `cycles` leaves out.
  std::list<PendingFile> files;            // For `run` to commit with the results.
};

// A run that began and did not reach its end, by the kernel's own error or a fault in linked C.
class StoppedRun : public UserError {
 public:
  using UserError::UserError;
};

struct Target {
  std::string_view name;
  GeneratedFiles (*generate)(Compilation&);  // Null if `compile` does not take it.
  RunResult (*run)(Compilation&, Calls);     // Null if `run` and `verify` do not.
  bool is_model = false;                     // Whether it describes hardware in C++, as SystemC and HLS do.
};

std::span<const Target> targets();
const Target& target_named(std::string_view name);

RunResult run_reference(Compilation& compilation, Calls calls);
// The same, but a tree of regions that takes more steps than this in one call throws UserError.
RunResult run_reference_within(Compilation& compilation, Calls calls, int64_t most_steps);
GeneratedFiles generate_pthread(Compilation& compilation);
// The same, and for a kernel from C the rest of a drop-in for its file.
GeneratedFiles compile_pthread(Compilation& compilation);
RunResult run_pthread(Compilation& compilation, Calls calls);
GeneratedFiles generate_mpi(Compilation& compilation);
RunResult run_mpi(Compilation& compilation, Calls calls);
GeneratedFiles generate_mex(Compilation& compilation);
GeneratedFiles generate_systemc(Compilation& compilation);
RunResult run_systemc(Compilation& compilation, Calls calls);
GeneratedFiles generate_hls(Compilation& compilation);
RunResult run_hls(Compilation& compilation, Calls calls);
GeneratedFiles generate_verilog(Compilation& compilation);
RunResult run_verilog(Compilation& compilation, Calls calls);

// Prints the first warning that the kernel gave in any call.
void print_warning(const std::vector<RunData>& outputs);

// Throws UserError if the kernel has a symbolic size.
void require_fixed_sizes(const Kernel& kernel, std::string_view who_needs_them);

// Helpers for targets that run as a program of their own.

// Throws StoppedRun or Shortage for a failure of one of the kernel's functions, numbered as generated code
// does.
[[noreturn]] void fail_as_kernel(const Kernel& kernel, int failure);
// Throws for a program that stopped before its end. That is the user's fault if it held their C.
[[noreturn]] void fail_unfinished(Compilation& compilation, const Outcome& outcome);

}  // namespace kpnc
