#include "backend/report/types_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/report/figures/types_plots.hpp"
#include "backend/report/markup.hpp"
#include "backend/report/page/frame.hpp"
#include "backend/report/page/report_pane.hpp"
#include "backend/report/places.hpp"
#include "model/support/table.hpp"

namespace kpnc {
namespace {

using fix::ChosenType;

constexpr std::string_view kKeyToTypes =
    "<p class=\"legend\">Under each line are the variables that it sets. <b>s16,13</b> is signed, with 16 "
    "bits, 13 of them after the point. A <b>proved</b> range holds for any input, a <b>measured</b> one for "
    "the example data. The bars count values by their leading bit: the blue field is the word, and the "
    "upright line the binary point. Grey bars are values too small for the word, and orange ones overflow "
    "it.</p>\n";

std::string accuracy_text(const fix::Accuracy& accuracy) {
  if (accuracy.max_error == 0) return "exact";
  if (std::isinf(accuracy.max_error)) return "not of the size that it has in floating point";
  return fmt::format("SNR {:.1f} dB, largest error {:.3g}", accuracy.snr, accuracy.max_error);
}

std::string range_text(const ChosenType& variable) {
  return fmt::format("{:.4g} to {:.4g}", variable.least, variable.most);
}

std::string evidence_text(const ChosenType& variable) {
  if (variable.is_proved) return "proved";
  return variable.quantiser.overflow == fixed::Overflow::Wrap ? "measured, wraps" : "measured, saturates";
}

std::string variable_html(const ChosenType& variable) {
  return fmt::format(
      "<div class=\"variable {}\"><b>{}</b><span "
      "class=\"type\">{}</span><span>{}<br><i>{}</i></span>{}</div>",
      variable.is_proved ? "proved" : "measured", escape_markup(variable.name),
      variable.quantiser.type.name(), range_text(variable), evidence_text(variable), draw_bits(variable));
}

ReportSection cost_section(const HardwareCosts& costs) {
  ReportSection section{fmt::format("Hardware on {}, estimated", costs.device)};
  std::vector<TableRow> rows = {{"arithmetic", "LUTs", "DSP blocks", "RAM blocks"}};
  for (const auto& [label, cost] :
       {std::pair("Floating point", costs.in_floats), std::pair("Fixed point", costs.in_fixed_point)}) {
    if (const std::optional<Resources>& used = cost.resources) {
      rows.push_back(
          {label, std::to_string(used->luts), std::to_string(used->dsp), std::to_string(used->ram)});
    } else {
      section.lines.emplace_back(fmt::format("{}: no hardware, since {}", label, cost.obstacle));
    }
  }
  if (rows.size() > 1) section.lines.insert(section.lines.begin(), ReportTable{rows});
  return section;
}

std::vector<ReportSection> sections_of(const fix::TypeChoice& choice, const HardwareCosts& costs) {
  std::vector<ReportSection> sections = {cost_section(costs)};
  for (const fix::ComparedResult& result : choice.results) {
    sections.push_back({.title = "The result " + result.name,
                        .lines = {accuracy_text(result.accuracy)},
                        .figure = draw_result(result)});
  }
  if (!choice.by_word_length.empty())
    sections.push_back({.title = "If all words had one length", .figure = draw_word_lengths(choice)});
  return sections;
}

std::string goal_text(const fix::Goal& goal) {
  std::vector<std::string> parts;
  if (goal.snr) parts.push_back(fmt::format("SNR {} dB", *goal.snr));
  if (goal.max_error) parts.push_back(fmt::format("largest error {}", *goal.max_error));
  return parts.empty() ? "" : fmt::format(" (goal: {})", fmt::join(parts, ", "));
}

std::string headline(const fix::TypeChoice& choice) {
  int shortest = fixed::kLongestWord, longest = 0;
  for (const ChosenType& variable : choice.variables) {
    shortest = std::min(shortest, variable.quantiser.type.word_length);
    longest = std::max(longest, variable.quantiser.type.word_length);
  }
  const std::string words = choice.variables.empty() ? "no variable needs a type"
                            : shortest == longest    ? fmt::format("words of {} bits", longest)
                                                  : fmt::format("words of {} to {} bits", shortest, longest);
  return words + "; " + accuracy_text(choice.accuracy) + goal_text(choice.goal);
}

}  // namespace

std::string types_text(const Kernel& kernel, const fix::TypeChoice& choice) {
  std::vector<TableRow> table = {{"variable", "line", "type", "range", ""}};
  for (const ChosenType& variable : choice.variables) {
    table.push_back({printable(variable.name), printable(line_cell(kernel, variable.location)),
                     variable.quantiser.type.name(), range_text(variable), evidence_text(variable)});
  }
  std::string text;
  for (const std::string& line : aligned(table)) text += line + "\n";
  for (const fix::ComparedResult& result : choice.results)
    text += fmt::format("{}: {}\n", printable(result.name), accuracy_text(result.accuracy));
  return text;
}

std::string types_page(const Kernel& kernel, const fix::TypeChoice& choice, const HardwareCosts& costs,
                       const std::string& command) {
  SourcePane source(kernel);
  for (const ChosenType& variable : choice.variables)
    source.annotate(source.add(variable.location), variable_html(variable));
  for (const Note& note : choice.notes) source.add(note.location);
  return page_html({kernel.name,
                    headline(choice),
                    command,
                    std::string(kKeyToTypes) + source.html(),
                    report_pane(sections_of(choice, costs), choice.notes, source),
                    {"types.css"}});
}

}  // namespace kpnc
