// --target mpi. Whatever the grain, NAME_mpi.h declares these, which all ranks call together:
//
//   kpnc_status NAME_run_mpi(MPI_Comm, ...as NAME_run, kpnc_tally*);     // Rank 0 has the whole arrays.
//   kpnc_status NAME_run_split(MPI_Comm, ...as NAME_run, kpnc_tally*);   // Each rank has its parts.
//
// and NAME_parts, which says what those parts are. A kernel with lasting state also has NAME_step_mpi.
#pragma once

#include "backend/pthread/interface.hpp"
#include "model/network/network.hpp"
#include "model/ranks/placement.hpp"
#include "model/ranks/split_plan.hpp"

namespace kpnc::mpi {

// The C names of those functions and their parameters. They depend on the kernel alone, so a caller can work
// them out again.
struct EntryNames : pthread::Interface {
  explicit EntryNames(const Kernel& kernel);

  std::string stem;  // The base name of the two files, and the prefix of the header's constants.
  std::string run_whole, run_split, step_whole, parts;
  std::string communicator, tally, rank, ranks;  // Parameters.
};

// The plan must have stages, and its nests tiles.
GeneratedFiles tile_grain(const ranks::SplitPlan& plan, const pthread::CodeOptions& options);

// `task_of` is as for pthread::statement_grain.
GeneratedFiles statement_grain(const Network& network, const std::vector<size_t>& task_of,
                               const ranks::Placement& placement, const pthread::CodeOptions& options);

// Rank 0 calls the code for threads, whose files must be added to these.
GeneratedFiles on_first_rank(const Kernel& kernel, const pthread::CodeOptions& options);

}  // namespace kpnc::mpi
