#include "driver/tools/mpi.hpp"

#include "model/support/diagnostic.hpp"

namespace kpnc {

Words mpi_flags() {
  // Takes only the flags from mpicc, since its compiler may not be the user's $CC.
  const Outcome outcome = run_tool({"mpicc", "libopenmpi-dev"}, {"-show"});
  const Words command = words_of(outcome.output);
  if (outcome.status != 0 || command.empty())
    throw UserError("tool-failed", {}, "mpicc does not work",
                    outcome.errors + "Install the package libopenmpi-dev.");
  return {command.begin() + 1, command.end()};
}

Outcome run_on_ranks(const std::string& program, int ranks, bool wants_input, const Launch& launch) {
  Words command = words_of_variable("KPNC_MPIRUN");
  if (command.empty()) {
    // No binding to one core, since a rank has threads. Only shared memory, since probing for networks takes
    // time.
    command = words_of(
        "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader");
    // After an interrupt, mpirun must kill its ranks and remove its files before kpnc stops waiting for it.
    command = command + Words{"--mca", "odls_base_sigkill_timeout", "0"};
    if (!wants_input) command = command + Words{"--stdin", "none"};
  }
  return run_tool({command[0], "openmpi-bin"},
                  Words(command.begin() + 1, command.end()) + Words{"-n", std::to_string(ranks), program},
                  launch);
}

}  // namespace kpnc
