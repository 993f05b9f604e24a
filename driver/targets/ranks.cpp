#include "driver/targets/ranks.hpp"

#include <fmt/core.h>

#include "backend/report/sections/ranks_report.hpp"
#include "driver/targets/grain.hpp"
#include "transform/ranks/count_split.hpp"
#include "transform/ranks/place_processes.hpp"
#include "transform/ranks/plan_split.hpp"

namespace kpnc {

ranks::Placement placement_of(Compilation& compilation) {
  const Options& options = compilation.options();
  ranks::PlacementOptions wanted{options.places, options.latencies};
  if (!compilation.is_network_file()) wanted.opaque_sizes = compilation.linked().opaque_sizes();
  return ranks::place_processes(compilation.network(), wanted);
}

Note why_on_one_rank(const RegionTree& tree) {
  return {tree.cause.location, fmt::format("{} runs on rank 0, since {}", tree.kernel.name, tree.cause.text),
          "one-rank"};
}

std::vector<ReportSection> rank_sections(Compilation& compilation) {
  const Options& options = compilation.options();
  if (!options.ranks && options.places.empty()) return {};
  const int count = options.rank_count();
  if (const RegionTree* tree = compilation.regions())
    return {ranks_section(tree->kernel, why_on_one_rank(*tree), count)};
  if (chosen_grain(compilation) == Grain::Statement) {
    const ranks::Placement placement = placement_of(compilation);
    return {ranks_section(placement, ranks::figures_of(placement, count))};
  }
  TileOptions wanted = tile_options(options);
  wanted.only_explains = true;
  const ranks::SplitPlan plan = ranks::plan_split(compilation.program(), wanted);
  if (plan.stages.empty()) return {ranks_section(plan.kernel, plan.explanation.at(0), count)};
  return {ranks_section(plan, count, ranks::figures_of(plan, count, compilation.linked().opaque_sizes()))};
}

}  // namespace kpnc
