#include "backend/report/sections/operator_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "backend/report/summary.hpp"
#include "model/scalar/custom_operator.hpp"
#include "model/support/table.hpp"

namespace kpnc {
namespace {

constexpr size_t kMostRowsInText = 40;

struct Wording {
  const char* key;
  const char* reason;
};

// In the order of Verdict.
constexpr Wording kWordings[] = {
    {"taken", ""},
    {"overlaps", "it overlaps a match that was taken"},
    {"saves_nothing", "it is no faster than its operations"},
    {"slows_recurrence", "it would lengthen a recurrence"},
    {"spans_blocks", "its operations lie in different basic blocks"},
    {"not_convex", "a path leaves it and comes back, so it would wait for itself"},
    {"used_outside", "a value inside it is used outside, and computing that again saves nothing"},
    {"closes_cycle", "it and the matches taken would wait for each other"}};

const Wording& wording_of(Verdict verdict) { return kWordings[static_cast<size_t>(verdict)]; }

// Matches that would read the same share a row.
void add_table(ReportSection& section, const OperatorCover& cover, const std::string& title,
               const std::function<bool(Verdict)>& is_listed) {
  const bool is_taken = is_listed(Verdict::Taken);
  std::vector<TableRow> rows;
  std::map<TableRow, size_t> counts;
  for (const OperatorUse& use : cover.matches) {
    if (!is_listed(use.verdict)) continue;
    const std::string saving = fmt::format("{} in each of {} firings", use.saving,
                                           use.firings ? std::to_string(*use.firings) : "its");
    const TableRow row = {use.custom->name, classes_text(*use.custom), use.block,
                          fmt::to_string(fmt::join(use.lines, ", ")),
                          is_taken ? saving : wording_of(use.verdict).reason};
    if (counts[row]++ == 0) rows.push_back(row);
  }
  if (rows.empty()) return;
  std::vector<TableRow> table = {
      {"times", "operator", "classes", "in", "lines", is_taken ? "cycles saved" : "why"}};
  for (const TableRow& row : rows) {
    table.push_back({std::to_string(counts.at(row))});
    table.back().insert(table.back().end(), row.begin(), row.end());
  }
  section.lines.emplace_back(title);
  section.lines.emplace_back(ReportTable{.rows = table, .indent = 2, .most_rows_in_text = kMostRowsInText});
}

void add_fields(ReportSection& section, const OperatorUse& use, size_t number) {
  const std::string place = fmt::format("/operators/matches/{}/", number);
  section.fields.insert(section.fields.end(), {{place + "operator", use.custom->name},
                                               {place + "classes", classes_text(*use.custom)},
                                               {place + "block", use.block},
                                               {place + "verdict", std::string(wording_of(use.verdict).key)},
                                               {place + "unsafe", is_unsafe(use.verdict)},
                                               {place + "saving", use.saving}});
  if (use.firings) section.fields.push_back({place + "firings", *use.firings});
  for (size_t at = 0; at < use.lines.size(); ++at)
    section.fields.push_back({fmt::format("{}lines/{}", place, at), int64_t{use.lines[at]}});
}

struct Total {
  void add(const OperatorUse& use, bool is_per_firing) {
    ++matches;
    int64_t more = 0;
    if (__builtin_mul_overflow(use.saving, is_per_firing ? 1 : *use.firings, &more) ||
        __builtin_add_overflow(cycles, more, &cycles))
      cycles = INT64_MAX;
  }

  std::string text() const {
    return fmt::format("{} with {}", counted(static_cast<size_t>(cycles), "cycle", "cycles"),
                       counted(static_cast<size_t>(matches), "match", "matches"));
  }

  int64_t matches = 0;
  int64_t cycles = 0;
};

}  // namespace

ReportSection operator_section(const OperatorCover& cover) {
  ReportSection section{
      .title = "Operators",
      .legend =
          "A match is a group of operations that one operator of the library can replace, and the cover is "
          "the set of matches taken. A firing is one iteration of a process.",
      .is_asked_for = true};
  const bool is_per_firing =
      std::ranges::any_of(cover.matches, [](const OperatorUse& use) { return !use.firings; });
  Total best, first;
  for (size_t at = 0; at < cover.matches.size(); ++at) {
    const OperatorUse& use = cover.matches[at];
    if (use.verdict == Verdict::Taken) best.add(use, is_per_firing);
    if (use.is_in_first_match) first.add(use, is_per_firing);
    add_fields(section, use, at);
  }
  section.fields.insert(section.fields.end(), {{"/operators/taken", best.matches},
                                               {"/operators/cycles_saved", best.cycles},
                                               {"/operators/first_match/taken", first.matches},
                                               {"/operators/first_match/cycles_saved", first.cycles},
                                               {"/operators/per_firing", is_per_firing},
                                               {"/operators/exact", cover.is_exact}});
  if (cover.matches.empty()) {
    section.lines = {"No operator of the library matches."};
    return section;
  }
  section.lines = {fmt::format("The cover saves {}{}. Replacing each match as it is found saves {}.",
                               best.text(), is_per_firing ? ", in one firing of each block" : "",
                               first.text())};
  if (!cover.is_exact)
    section.lines.emplace_back("The search was cut short, so another cover may save more.");
  add_table(section, cover, "Taken:", [](Verdict verdict) { return verdict == Verdict::Taken; });
  add_table(section, cover, "Rejected as unsafe:", is_unsafe);
  add_table(section, cover, "Safe, but not taken:", [](Verdict verdict) {
    return verdict != Verdict::Taken && !is_unsafe(verdict);
  });
  return section;
}

}  // namespace kpnc
