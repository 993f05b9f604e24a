#include "backend/report/region_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backend/c/writer.hpp"
#include "backend/report/places.hpp"
#include "backend/report/summary.hpp"
#include "model/region/found_sizes.hpp"

namespace kpnc {
namespace {

bool has_line(const ReportSection& section, const std::string& text) {
  return std::ranges::any_of(section.lines,
                             [&](const ReportLine& line) { return std::get<std::string>(line) == text; });
}

class RegionReporter {
 public:
  explicit RegionReporter(const RegionPlan& plan) : plan_(plan) {}

  std::vector<ReportSection> sections(bool has_hardware_section) && {
    list_loops(tree_.body, 0);
    return {cause(has_hardware_section), loops_, threads(), state(), found_results(),
            overview(Network{kernel_})};
  }

 private:
  std::string place(const Location& location) const { return place_in(kernel_, location); }

  static void add_place(ReportSection& section, const std::string& field, const Location& location) {
    if (location.file) section.fields.push_back({field + "/file", location.file->path});
    section.fields.push_back({field + "/line", int64_t{location.line}});
  }

  void add_note(ReportSection& section, const std::string& field, const Note& note) const {
    section.lines.emplace_back(place(note.location) + ": " + note.text);
    add_place(section, field, note.location);
    section.fields.push_back({field + "/text", note.text});
  }

  ReportSection cause(bool has_hardware_section) const {
    ReportSection section{"Why it is not one static network"};
    add_note(section, "/regions/cause", tree_.cause);
    if (!tree_.way_to_static.empty()) section.lines.emplace_back(tree_.way_to_static);
    if (!has_hardware_section && kernel_.found_sizes.empty())
      section.lines.emplace_back(
          "As it is, its hardware is made of state machines. Give --device or --rate to see them.");
    return section;
  }

  void list_loop(const Region& region, int64_t depth, const std::string& kind, std::string_view text) {
    // One source line may become several loops, as `y = a * x` does. Those that read the same are listed
    // once.
    const std::string line = fmt::format("{:{}}{}: {}", "", 2 * depth, place(region.location), text);
    if (has_line(loops_, line)) return;
    const std::string field = fmt::format("/regions/loops/{}", loops_.lines.size());
    loops_.lines.emplace_back(line);
    loops_.fields.push_back({field + "/kind", kind});
    loops_.fields.push_back({field + "/depth", depth});
    add_place(loops_, field, region.location);
  }

  void list_loops(const Regions& regions, int64_t depth) {
    for (const Region& region : regions) {
      if (region.kind == Region::Kind::Nest) {
        const TilePlan& tiles = plan_.nests.at(region.nest.get());
        list_loop(
            region, depth, "nest",
            tiles.uses_threads ? "a static nest, in tiles on all threads" : "a static nest, on one thread");
        tile_notes_.insert(tile_notes_.end(), tiles.explanation.begin(), tiles.explanation.end());
        continue;
      }
      const bool is_loop = region.kind == Region::Kind::For || region.kind == Region::Kind::Repeat;
      if (region.private_memories) {
        list_loop(region, depth, "parallel", "a for loop, whose iterations go to all threads");
      } else if (region.kind == Region::Kind::For) {
        list_loop(region, depth, "counted", "a for loop, in order");
      } else if (region.kind == Region::Kind::Repeat) {
        list_loop(region, depth, "while", "a loop that ends on a condition, in order");
      }
      list_loops(region.body, depth + (is_loop ? 1 : 0));
      list_loops(region.otherwise, depth);
    }
  }

  ReportSection threads() const {
    ReportSection section{.title = "Threads", .fields = {{"/threads/grain", std::string("tile")}}};
    std::vector<Note> notes = tree_.explanation;
    notes.insert(notes.end(), tile_notes_.begin(), tile_notes_.end());
    std::ranges::stable_sort(notes, {}, [](const Note& note) { return note.location.line; });
    for (const Note& note : notes) {
      // A function that is inlined twice would say everything twice.
      if (!has_line(section, place(note.location) + ": " + note.text))
        add_note(section, fmt::format("/threads/notes/{}", section.lines.size()), note);
    }
    return section;
  }

  ReportSection state() const {
    ReportSection section{.title = "State, which lasts from call to call",
                          .fields = {{"/regions/has_state", kernel_.has_lasting_state}}};
    for (const Memory& memory : tree_.memories) {
      if (memory.lifetime != Memory::Lifetime::Persistent || memory.name.empty()) continue;
      std::vector<std::string> extents;
      for (const ExprPtr& extent : memory.extents) extents.push_back(to_string(extent));
      const std::string shape = memory.is_resizable ? "any size"
                                : extents.empty()   ? "scalar"
                                                    : c::join(extents, "x");
      const std::string field = fmt::format("/regions/state/{}", section.lines.size());
      section.lines.emplace_back(
          fmt::format("{}: {} ({}, {})", place(memory.location), memory.name, memory.type.name(), shape));
      section.fields.push_back({field + "/variable", memory.name});
      section.fields.push_back({field + "/class", memory.type.name()});
      section.fields.push_back({field + "/shape", shape});
      add_place(section, field, memory.location);
    }
    return section;
  }

  ReportSection found_results() const {
    ReportSection section{"Results whose size the data decide"};
    for (const Binding& result : kernel_.results) {
      if (!result.array || !has_found_size(kernel_, *result.array)) continue;
      section.fields.push_back({fmt::format("/regions/found_results/{}", section.lines.size()), result.name});
      section.lines.emplace_back(result.name);
    }
    return section;
  }

  const RegionPlan& plan_;
  const RegionTree& tree_ = plan_.tree;
  const Kernel& kernel_ = tree_.kernel;
  ReportSection loops_{.title = "Loops",
                       .legend =
                           "A static nest is a set of loops whose bounds and subscripts do not depend on "
                           "data. A tile is a block of its iterations that one thread runs. A statement on "
                           "whole arrays counts as a loop. Loops with little work stay on one thread."};
  std::vector<Note> tile_notes_;
};

}  // namespace

std::string headline(const RegionPlan& plan) {
  size_t parallel = 0;
  for_each_region(plan.tree.body, [&](const Region& region) { parallel += region.private_memories ? 1 : 0; });
  return fmt::format("a data-dependent kernel with {} and {}",
                     counted(plan.nests.size(), "static nest", "static nests"),
                     counted(parallel, "parallel loop", "parallel loops"));
}

std::vector<ReportSection> region_sections(const RegionPlan& plan, const std::vector<ReportSection>& more) {
  const bool has_hardware_section = std::ranges::count(more, "Hardware", &ReportSection::title) > 0;
  std::vector<ReportSection> sections = RegionReporter(plan).sections(has_hardware_section);
  sections.insert(sections.end(), more.begin(), more.end());
  return sections;
}

std::string json_report(const RegionPlan& plan, const std::vector<ReportSection>& more) {
  return json_report(Network{plan.tree.kernel}, region_sections(plan, more));
}

}  // namespace kpnc
