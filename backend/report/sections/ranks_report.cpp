#include "backend/report/sections/ranks_report.hpp"

#include "backend/report/places.hpp"
#include "backend/report/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace kpnc {
namespace {

constexpr size_t kMostRowsOfRanks = 8;

ReportSection headed(std::string_view grain, int64_t count) {
  return {
      .title = "Ranks",
      .lines = {fmt::format("{} rank{}, {}", count, count == 1 ? "" : "s",
                            grain == "none" ? "and nothing is split" : fmt::format("{} grain", grain))},
      .fields = {{"/mpi/grain", std::string(grain)}, {"/mpi/count", count}},
      .legend =
          "A rank is one MPI process. A halo is the border that a rank copies from its neighbours' blocks. "
          "Of many ranks only the first few and the last are listed here; --format json has them all.",
      .is_asked_for = true};
}

void add_notes(ReportSection& section, const Kernel& kernel, const std::vector<Note>& notes) {
  for (size_t at = 0; at < notes.size(); ++at) {
    section.lines.emplace_back(fmt::format("{}: {}", place_in(kernel, notes[at].location), notes[at].text));
    section.fields.push_back({fmt::format("/mpi/notes/{}/line", at), int64_t{notes[at].location.line}});
    section.fields.push_back({fmt::format("/mpi/notes/{}/text", at), notes[at].text});
  }
}

// `details` gives the end of a rank's line.
void add_figures(ReportSection& section, const ranks::RankFigures& figures,
                 const std::function<std::string(size_t, const std::string&)>& details) {
  if (!figures.sizes.empty())
    section.lines.emplace_back("counted at " + parameters_text(figures.sizes) + "; --param sets other sizes");
  for (const auto& [name, value] : figures.sizes) section.fields.push_back({"/mpi/sizes/" + name, value});
  int64_t bytes = 0;
  for (size_t at = 0; at < figures.ranks.size(); ++at) {
    const ranks::RankFigures::Rank& rank = figures.ranks[at];
    const std::string place = fmt::format("/mpi/ranks/{}/", at);
    bytes += rank.bytes_sent;
    section.fields.push_back({place + "operations", rank.operations});
    section.fields.push_back({place + "bytes_sent", rank.bytes_sent});
    const std::string line = fmt::format("rank {}: {:.0f} operations, sends {} bytes{}", at, rank.operations,
                                         rank.bytes_sent, details(at, place));
    if (at + 1 < kMostRowsOfRanks || at + 1 == figures.ranks.size()) {
      section.lines.emplace_back(line);
    } else if (at + 1 == kMostRowsOfRanks) {
      section.lines.emplace_back("...");
    }
  }
  section.lines.emplace_back(fmt::format("{} bytes between ranks; {:.0f} operations on the longest path",
                                         bytes, figures.longest_path));
  section.fields.push_back({"/mpi/bytes", bytes});
  section.fields.push_back({"/mpi/longest_path", figures.longest_path});
}

}  // namespace

ReportSection ranks_section(const ranks::SplitPlan& plan, int count,
                            const std::optional<ranks::RankFigures>& figures) {
  ReportSection section = headed("tile", count);
  add_notes(section, plan.kernel, plan.explanation);
  std::set<std::string> cuts;  // A helper's result and its caller's variable often share a name.
  size_t listed = 0;
  for (size_t at = 0; at < plan.homes.size(); ++at) {
    const ranks::Home& home = plan.homes[at];
    if (!home.is_stored || !home.cutting) continue;
    const std::string &name = plan.kernel.arrays[at].name, place = fmt::format("/mpi/arrays/{}/", listed++);
    const std::string cut = fmt::format("{} is cut along subscript {}{}", name, home.cutting->dimension + 1,
                                        home.halo == 0 ? "" : ", with a halo");
    if (cuts.insert(cut).second) section.lines.emplace_back(cut);
    section.fields.push_back({place + "name", name});
    section.fields.push_back({place + "dimension", static_cast<int64_t>(home.cutting->dimension)});
  }
  if (!figures) {
    section.lines.emplace_back("its work and traffic would take too long to count");
    return section;
  }
  add_figures(section, *figures, [&](size_t at, const std::string& place) {
    const ranks::RankFigures::Rank& rank = figures->ranks[at];
    section.fields.push_back({place + "messages", rank.messages});
    section.fields.push_back({place + "array_bytes", rank.array_bytes});
    return fmt::format(" in {}, holds {} bytes",
                       counted(static_cast<size_t>(rank.messages), "message", "messages"), rank.array_bytes);
  });
  return section;
}

ReportSection ranks_section(const ranks::Placement& placement, const ranks::RankFigures& figures) {
  ReportSection section = headed("statement", std::ssize(figures.ranks));
  const std::vector<int>& rank_of = placement.among(static_cast<int>(figures.ranks.size()));
  std::vector<std::vector<std::string>> members(figures.ranks.size());
  for (size_t at = 0; at < rank_of.size(); ++at) {
    members[static_cast<size_t>(rank_of[at])].push_back(placement.processes[at].name);
    section.fields.push_back({fmt::format("/mpi/processes/{}/name", at), placement.processes[at].name});
    section.fields.push_back({fmt::format("/mpi/processes/{}/rank", at), int64_t{rank_of[at]}});
  }
  size_t listed = 0;
  for (const auto& [name, producer, consumer, tokens, token_bytes] : placement.channels) {
    const int64_t from = rank_of[producer], to = rank_of[consumer];
    if (from == to) continue;
    section.lines.emplace_back(fmt::format(
        "{} goes from rank {} to rank {}: {} tokens of {}", name, from, to, tokens,
        token_bytes > 0 ? fmt::format("{} bytes", token_bytes) : "a size that --link would give"));
    const std::string place = fmt::format("/mpi/crossings/{}/", listed++);
    section.fields.insert(section.fields.end(), {{place + "name", name},
                                                 {place + "from", from},
                                                 {place + "to", to},
                                                 {place + "bytes", tokens * token_bytes}});
  }
  add_figures(section, figures, [&](size_t at, const std::string&) {
    return members[at].empty() ? ", is idle" : fmt::format(", runs {}", fmt::join(members[at], " "));
  });
  return section;
}

ReportSection ranks_section(const Kernel& kernel, const Note& cause, int count) {
  ReportSection section = headed("none", count);
  add_notes(section, kernel, {cause});
  section.fields.push_back({"/mpi/bytes", int64_t{0}});
  return section;
}

}  // namespace kpnc
