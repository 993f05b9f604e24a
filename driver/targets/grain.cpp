#include "driver/targets/grain.hpp"

#include "backend/report/places.hpp"

#include <fmt/core.h>

namespace kpnc {
namespace {

Grain named_grain(Compilation& compilation) {
  const Options& options = compilation.options();
  if (options.network.is_plain || compilation.is_network_file()) return Grain::Statement;
  const bool needs_network =
      options.network.deadline || !options.operators.empty() || !options.places.empty();
  return options.grain == Grain::Auto && needs_network ? Grain::Statement : options.grain;
}

}  // namespace

TileOptions tile_options(const Options& options) {
  return {.size = options.tile, .always_uses_threads = options.grain == Grain::Tile};
}

Grain chosen_grain(Compilation& compilation) {
  if (compilation.regions() != nullptr) return Grain::Tile;
  if (named_grain(compilation) != Grain::Auto) return named_grain(compilation);
  return compilation.tile_plan().leaves_heavy_calls_unshared ? Grain::Statement : Grain::Tile;
}

ReportSection grain_section(Compilation& compilation) {
  ReportSection section{.title = "Threads"};
  const bool is_named = named_grain(compilation) == Grain::Statement;
  TileOptions wanted = tile_options(compilation.options());
  wanted.only_explains = true;
  const TilePlan plan = is_named ? TilePlan{} : plan_tiles(compilation.program(), wanted);
  if (is_named || (named_grain(compilation) == Grain::Auto && plan.leaves_heavy_calls_unshared)) {
    section.lines = {
        fmt::format("statement grain{}", is_named ? "" : ": the work is in calls that tiles cannot share")};
    section.fields = {{"/threads/grain", std::string("statement")}};
    return section;
  }
  section.lines = {"tile grain"};
  section.fields = {{"/threads/grain", std::string("tile")}};
  for (const Note& note : plan.explanation) {
    const std::string place = fmt::format("/threads/notes/{}", section.lines.size() - 1);
    section.lines.push_back(
        fmt::format("{}: {}", place_in(compilation.program().kernel, note.location), note.text));
    section.fields.push_back({place + "/line", int64_t{note.location.line}});
    section.fields.push_back({place + "/text", note.text});
  }
  return section;
}

}  // namespace kpnc
