// `kpnc analyze`: gathers the sections of the report, and prints it in the chosen format.
#include <fmt/core.h>

#include <algorithm>

#include "analysis/dependences/slices.hpp"
#include "backend/report/region_report.hpp"
#include "backend/report/sections/deadline_report.hpp"
#include "backend/report/sections/hardware_report.hpp"
#include "backend/report/sections/operator_report.hpp"
#include "driver/commands/commands.hpp"
#include "driver/commands/destinations.hpp"
#include "driver/compilation.hpp"
#include "driver/hardware/hardware.hpp"
#include "driver/targets/grain.hpp"
#include "driver/targets/ranks.hpp"
#include "driver/tools/graphviz.hpp"
#include "transform/region/tile_nests.hpp"

namespace kpnc {
namespace {

ReportSection slices_section(const SliceCount& count) {
  const std::string line = count.slices > 1
                               ? fmt::format("The work has {}{} independent parts, which exchange no values.",
                                             count.is_exact ? "" : "at least ", count.slices)
                               : "No independent parts were found in the work.";
  return {"Slices", {line}, {{"/slices", count.slices}, {"/slices_exact", count.is_exact}}};
}

// With --device alone, a kernel that has no hardware is still described.
std::vector<ReportSection> hardware_sections(Compilation& compilation) {
  if (!compilation.options().wants_hardware) return {};
  try {
    const Circuit circuit = circuit_of(compilation, {});
    std::vector<ReportSection> sections = kpnc::hardware_sections(circuit);
    if (compilation.regions() == nullptr && (circuit.machine || circuit.budget))
      sections.back().legend += " The diagram and the channels show the kernel's network, not this design.";
    return sections;
  } catch (const UserError& refusal) {
    if (!compilation.options().wishes.is_plain()) throw;
    return {{.title = "Hardware",
             .lines = {fmt::format("There is none: {}. {}", refusal.cause, refusal.way_out)},
             .is_asked_for = true}};
  }
}

// The sections that follow the network's processes and channels.
std::vector<ReportSection> sections_of(Compilation& compilation) {
  std::vector<ReportSection> sections;
  if (compilation.is_network_file()) return rank_sections(compilation);
  sections = deadline_sections(compilation.network());
  if (const auto count = count_slices(compilation.dataflow())) sections.push_back(slices_section(*count));
  if (const auto& cover = compilation.network().operator_cover) sections.push_back(operator_section(*cover));
  sections.push_back(grain_section(compilation));
  sections.back().legend =
      "How --target pthread runs the kernel. At the tile grain a thread runs blocks of a loop nest; at the "
      "statement grain it runs processes of the network. A strip is a range of one loop's iterations. Unless "
      "--grain tile is given, loops with little work stay on one thread.";
  for (const ReportSection& section : rank_sections(compilation)) sections.push_back(section);
  for (const ReportSection& section : hardware_sections(compilation)) sections.push_back(section);
  return sections;
}

// Those that follow the loops of a tree of regions.
std::vector<ReportSection> sections_of_regions(Compilation& compilation) {
  std::vector<ReportSection> sections = rank_sections(compilation);
  for (const ReportSection& section : hardware_sections(compilation)) sections.push_back(section);
  return sections;
}

struct Format {
  std::string_view name;
  std::string (*print)(Compilation&);
  std::string (*print_regions)(Compilation&,
                               const RegionPlan&) = nullptr;  // Null if it shows only a network.
};

constexpr Format kFormats[] = {
    {"text", [](Compilation& it) { return text_report(it.network(), sections_of(it)); },
     [](Compilation& it, const RegionPlan& plan) { return text_report(plan, sections_of_regions(it)); }},
    {"json", [](Compilation& it) { return json_report(it.network(), sections_of(it)); },
     [](Compilation& it, const RegionPlan& plan) { return json_report(plan, sections_of_regions(it)); }},
    {"dot", [](Compilation& it) { return dot_report(it.network()); }},
    {"svg", [](Compilation& it) { return drawing_of(it.network()); }},
    {"html",
     [](Compilation& it) {
       return html_report(it.network(), drawing_of(it.network()), sections_of(it), it.options().command_line);
     },
     [](Compilation& it, const RegionPlan& plan) {
       return html_report(plan, sections_of_regions(it), it.options().command_line);
     }},
    {"sadg", [](Compilation& it) { return sadg_report(it.network()); }},
};

std::string report_of(Compilation& compilation, const Format& format) {
  if (compilation.regions() == nullptr) return format.print(compilation);
  TileOptions tiles = tile_options(compilation.options());
  tiles.only_explains = true;
  return format.print_regions(compilation, tile_nests(compilation.planned_regions(), tiles));
}

}  // namespace

std::vector<std::string> report_formats() {
  std::vector<std::string> names;
  for (const Format& format : kFormats) names.emplace_back(format.name);
  return names;
}

int analyze_command(const Options& options) {
  refuse_to_replace_source(options, options.destination);
  Options wanted = options;
  wanted.network.wants_one_schedule = options.format == "sadg";
  const Format& format = *std::ranges::find(kFormats, options.format, &Format::name);
  wanted.frontend.prefers_network = true;
  if (format.print_regions == nullptr) wanted.network_request = "--format " + options.format;
  Compilation compilation(wanted);
  const std::string report = report_of(compilation, format);
  if (options.destination.empty()) {
    fmt::print("{}", report);
  } else {
    write_atomically(options.destination, report);
  }
  return 0;
}

}  // namespace kpnc
