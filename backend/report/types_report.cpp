#include "backend/report/types_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "backend/files.hpp"
#include "backend/report/figures/types_plots.hpp"
#include "backend/report/markup.hpp"
#include "model/support/table.hpp"

namespace kpnc {
namespace {

using fix::ChosenType;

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

// Each variable stands below its line. Those of any other file follow, without its text.
std::string source_html(const Kernel& kernel, const fix::TypeChoice& choice) {
  const std::shared_ptr<const SourceFile>& file = kernel.location.file;
  std::map<int, std::string> below;
  for (const ChosenType& variable : choice.variables) {
    const bool is_here = file && variable.location.file && variable.location.file->path == file->path;
    below[is_here ? variable.location.line : 0] += variable_html(variable);
  }
  std::string text;
  if (file)
    text = fmt::format("<h2>{}</h2>\n", escape_markup(std::filesystem::path(file->path).filename().string()));
  text += "<ol class=\"listing\">\n";
  int number = 0;
  for (const std::string_view line : split_lines(file ? std::string_view(file->text) : "")) {
    const auto variables = below.extract(++number);
    text += fmt::format("<li>{}{}</li>\n", escape_markup(line), variables ? variables.mapped() : "");
  }
  text += below.empty() ? "</ol>\n" : "</ol>\n<h2>From other files</h2>\n";
  for (const auto& [line, variables] : below) text += variables;
  return text;
}

std::string cost_row(std::string_view label, const HardwareCost& cost) {
  if (!cost.resources)
    return fmt::format("<tr><th>{}</th><td colspan=\"3\">No hardware: {}</td></tr>\n", label,
                       escape_markup(cost.obstacle));
  return fmt::format("<tr><th>{}</th><td>{}</td><td>{}</td><td>{}</td></tr>\n", label, cost.resources->luts,
                     cost.resources->dsp, cost.resources->ram);
}

std::string facts_html(const fix::TypeChoice& choice, const HardwareCosts& costs) {
  std::string text = fmt::format(
      "<h2>Hardware on {}, estimated</h2>\n<table>\n<tr><td></td><th>LUTs</th><th>DSP blocks</th><th>RAM "
      "blocks</th></tr>\n{}{}</table>\n",
      escape_markup(costs.device), cost_row("Floating point", costs.in_floats),
      cost_row("Fixed point", costs.in_fixed_point));
  for (const fix::ComparedResult& result : choice.results) {
    text += fmt::format("<h2>{}: {}</h2>\n{}\n", escape_markup(result.name), accuracy_text(result.accuracy),
                        draw_result(result));
  }
  if (!choice.by_word_length.empty())
    text += fmt::format("<h2>If all words had one length</h2>\n{}\n", draw_word_lengths(choice));
  if (!choice.notes.empty()) text += "<h2>Notes</h2>\n";
  for (const Note& note : choice.notes) text += fmt::format("<p>{}</p>\n", escape_markup(note.text));
  return text;
}

std::string headline(const fix::TypeChoice& choice) {
  int shortest = fixed::kLongestWord, longest = 0;
  for (const ChosenType& variable : choice.variables) {
    shortest = std::min(shortest, variable.quantiser.type.word_length);
    longest = std::max(longest, variable.quantiser.type.word_length);
  }
  return fmt::format("words of {} to {} bits; {}", shortest, longest, accuracy_text(choice.accuracy));
}

}  // namespace

std::string types_text(const fix::TypeChoice& choice) {
  std::vector<TableRow> table = {{"variable", "line", "type", "range", ""}};
  for (const ChosenType& variable : choice.variables) {
    table.push_back({printable(variable.name), std::to_string(variable.location.line),
                     variable.quantiser.type.name(), range_text(variable), evidence_text(variable)});
  }
  std::string text;
  for (const std::string& line : aligned(table)) text += line + "\n";
  for (const fix::ComparedResult& result : choice.results)
    text += fmt::format("{}: {}\n", printable(result.name), accuracy_text(result.accuracy));
  return text;
}

std::string types_page(const Kernel& kernel, const fix::TypeChoice& choice, const HardwareCosts& costs) {
  return fmt::format(fmt::runtime(embedded_file("runtime/report/types.html")),
                     fmt::arg("name", escape_markup(kernel.name)), fmt::arg("headline", headline(choice)),
                     fmt::arg("source", source_html(kernel, choice)),
                     fmt::arg("facts", facts_html(choice, costs)),
                     fmt::arg("style", embedded_file("runtime/report/page.css")));
}

}  // namespace kpnc
