// --target pthread: generates C for threads, and runs it.
#include "analysis/math/graph.hpp"
#include "backend/pthread/statement_grain.hpp"
#include "backend/region/region_code.hpp"
#include "backend/tile/tile_grain.hpp"
#include "driver/harness/c_program.hpp"
#include "driver/operators/library.hpp"
#include "driver/targets/grain.hpp"
#include "transform/region/tile_nests.hpp"

namespace kpnc {

GeneratedFiles generate_pthread(Compilation& compilation) {
  if (compilation.regions() != nullptr) {
    return pthread::region_code(
        tile_nests(compilation.planned_regions(), tile_options(compilation.options())),
        code_options(compilation));
  }
  if (chosen_grain(compilation) == Grain::Tile)
    return pthread::tile_grain(compilation.tile_plan(), code_options(compilation));
  const Network& network = compilation.network();
  check_operators(compilation, Dialect::C);
  // Around a cycle, tokens come a few at a time, which would keep two threads waiting for each other.
  const Components cycles = strong_components(network.processes.size(), arcs_of(network.channels));
  return pthread::statement_grain(network, cycles.of_vertex, code_options(compilation));
}

RunResult run_pthread(Compilation& compilation, Calls calls) {
  if (chosen_grain(compilation) == Grain::Tile)
    return run_c_program(compilation, generate_pthread(compilation), calls, {}, {"-O3"});
  return run_c_program(compilation, generate_pthread(compilation), calls,
                       pthread::channel_names(compilation.network()), {"-O2"});
}

}  // namespace kpnc
