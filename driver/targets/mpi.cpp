// --target mpi: generates C for MPI ranks, and runs it with mpirun.
#include <algorithm>

#include "analysis/math/graph.hpp"
#include "backend/mpi/mpi.hpp"
#include "backend/pthread/statement_grain.hpp"
#include "driver/errors.hpp"
#include "driver/harness/c_program.hpp"
#include "driver/operators/library.hpp"
#include "driver/targets/grain.hpp"
#include "driver/targets/ranks.hpp"
#include "transform/ranks/plan_split.hpp"

namespace kpnc {
namespace {

GeneratedFiles on_first_rank(Compilation& compilation) {
  GeneratedFiles files = mpi::on_first_rank(compilation.kernel(), code_options(compilation));
  files.merge(generate_pthread(compilation));
  return files;
}

}  // namespace

GeneratedFiles generate_mpi(Compilation& compilation) {
  if (const RegionTree* tree = compilation.regions()) {
    print_note(why_on_one_rank(*tree));
    return on_first_rank(compilation);
  }
  if (chosen_grain(compilation) == Grain::Tile) {
    const ranks::SplitPlan plan =
        ranks::plan_split(compilation.program(), tile_options(compilation.options()));
    std::ranges::for_each(plan.left_alone, print_note);
    return plan.stages.empty() ? on_first_rank(compilation)
                               : mpi::tile_grain(plan, code_options(compilation));
  }
  const Network& network = compilation.network();
  check_operators(compilation, Dialect::C);
  const ranks::Placement placement = placement_of(compilation);
  if (placement.rows.size() == 1) {
    print_note({network.kernel.location,
                network.kernel.name +
                    " runs on rank 0, since cycles or shared state hold all its processes together",
                "one-rank"});
  }
  const Components cycles = strong_components(network.processes.size(), arcs_of(network.channels));
  return mpi::statement_grain(network, cycles.of_vertex, placement, code_options(compilation));
}

RunResult run_mpi(Compilation& compilation, Calls calls) {
  if (chosen_grain(compilation) == Grain::Tile)
    return run_c_program(compilation, generate_mpi(compilation), calls, {}, {"-O3"}, Workers::Ranks);
  return run_c_program(compilation, generate_mpi(compilation), calls,
                       pthread::channel_names(compilation.network()), {"-O2"}, Workers::Ranks);
}

}  // namespace kpnc
