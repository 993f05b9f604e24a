#include "driver/grain.hpp"

#include <fmt/core.h>

#include "model/tile_plan.hpp"

namespace kpnc {

Grain chosen_grain(Compilation& compilation) {
  const Options& options = compilation.options();
  if (options.network.is_plain || compilation.is_network_file()) return Grain::Statement;
  if (options.grain != Grain::Auto) return options.grain;
  if (options.network.deadline) return Grain::Statement;
  return compilation.tile_plan().leaves_heavy_calls_unshared ? Grain::Statement : Grain::Tile;
}

ReportSection grain_section(Compilation& compilation) {
  ReportSection section{.title = "Threads"};
  if (chosen_grain(compilation) == Grain::Statement) {
    const Options& options = compilation.options();
    const bool is_named =
        options.network.is_plain || options.network.deadline || options.grain != Grain::Auto;
    section.lines = {
        fmt::format("statement grain{}", is_named ? "" : ": the work is in calls that tiles cannot share")};
    section.fields = {{"/threads/grain", std::string("statement")}};
    return section;
  }
  section.lines = {"tile grain"};
  section.fields = {{"/threads/grain", std::string("tile")}};
  for (const Note& note : compilation.tile_plan().explanation) {
    const std::string place = fmt::format("/threads/notes/{}", section.lines.size() - 1);
    section.lines.push_back(fmt::format("line {}: {}", note.location.line, note.text));
    section.fields.push_back({place + "/line", int64_t{note.location.line}});
    section.fields.push_back({place + "/text", note.text});
  }
  return section;
}

}  // namespace kpnc
