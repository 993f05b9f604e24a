#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "backend/files.hpp"
#include "backend/report/figures/order_plot.hpp"
#include "backend/report/markup.hpp"
#include "backend/report/region_report.hpp"
#include "backend/report/summary.hpp"

namespace kpnc {
namespace {

std::string file_name(const SourceFile& file) {
  return escape_markup(std::filesystem::path(file.path).filename().string());
}

class Page {
 public:
  explicit Page(const Network& network) : network_(network) { number_of(network.kernel.location); }

  // Call this before source(), which shows the files that the cards point into.
  std::string cards() {
    std::string text;
    std::vector<std::string> arrows(network_.channels.size());
    for (const Arrow& arrow : arrows_of(network_, Bundling::WhenCrowded)) {
      for (const size_t channel : arrow.channels) arrows[channel] = arrow.id;
    }
    for (size_t at = 0; at < arrows.size(); ++at) text += card(at, arrows[at]);
    for (size_t at = 0; at < network_.processes.size(); ++at) {
      std::string lines = line_id(network_.processes[at].location);
      for (const Location& statement : network_.processes[at].statements) lines += ' ' + line_id(statement);
      text += fmt::format("<template class=\"process\" data-id=\"p{}\" data-lines=\"{}\"></template>\n", at,
                          lines);
    }
    return text;
  }

  std::string source() const {
    std::string text;
    for (size_t number = 0; number < files_.size(); ++number) {
      text += fmt::format("<h2>{}</h2>\n<ol class=\"listing\">\n", file_name(*files_[number]));
      int count = 0;
      for (const std::string_view line : split_lines(files_[number]->text))
        text += fmt::format("<li id=\"f{}l{}\">{}</li>\n", number, ++count, escape_markup(line));
      text += "</ol>\n";
    }
    return text;
  }

 private:
  std::optional<size_t> number_of(const Location& location) {
    if (!location.file) return std::nullopt;
    const auto found = std::ranges::find(files_, location.file->path, &SourceFile::path);
    if (found != files_.end()) return static_cast<size_t>(found - files_.begin());
    files_.push_back(location.file.get());
    return files_.size() - 1;
  }

  std::string line_id(const Location& location) {
    const std::optional<size_t> file = number_of(location);
    return file && location.line > 0 ? fmt::format("f{}l{}", *file, location.line) : "";
  }

  std::string figure(const Channel& channel) const {
    const OrderPlot plot = sample_order(channel, network_.kernel.context);
    std::string caption = plot.has_every_read ? counted(plot.tokens.size(), "read", "reads") : "a sample";
    for (const auto& [name, value] : plot.sizes) caption += fmt::format(", {}={}", name, value);
    return fmt::format("<figure>{}<figcaption>{}</figcaption></figure>", draw_plot(plot),
                       escape_markup(caption));
  }

  std::string card(size_t number, const std::string& arrow) {
    const Channel& channel = network_.channels[number];
    const bool has_data = !channel.is_order_only;
    const size_t type = type_number(channel);
    const std::string written = line_id(channel.written_at);
    const std::string read = line_id(channel.read_at);
    std::string text = fmt::format(
        "<article class=\"channel\" tabindex=\"0\" data-id=\"c{}\" data-arrow=\"{}\" data-type=\"{}\" "
        "data-from=\"p{}\" "
        "data-to=\"p{}\" data-written=\"{}\" data-read=\"{}\" style=\"--type:{}\">\n<div>",
        number, arrow, has_data ? kChannelTypes[type] : "order", channel.producer, channel.consumer, written,
        read, has_data ? type_colour(type) : kOrderOnlyColour);
    text += fmt::format("<h3>{} <span class=\"type\">{}</span></h3>\n<p>{} &rarr; {}</p>\n",
                        escape_markup(channel.name), has_data ? kChannelTypes[type] : "order only",
                        escape_markup(network_.processes[channel.producer].name),
                        escape_markup(network_.processes[channel.consumer].name));
    if (!has_data)
      return text + "<p class=\"reason\">Keeps calls of functions with state in order.</p></div></article>\n";
    return text + fmt::format("<p>{}, size <b>{}</b></p>\n<p class=\"reason\">{}</p></div>\n{}</article>\n",
                              escape_markup(cargo_text(network_, channel)), escape_markup(size_text(channel)),
                              escape_markup(channel.reason), figure(channel));
  }

  const Network& network_;
  std::vector<const SourceFile*> files_;
};

std::string legend(const Network& network) {
  const Totals totals = totals_of(network);
  std::string text;
  for (size_t type = 0; type < kChannelTypes.size(); ++type) {
    text += fmt::format(
        "<button data-type=\"{0}\" style=\"--type:{1}\" aria-pressed=\"false\"{2}>"
        "<span class=\"type\">{0}</span> {3}: {4}</button>\n",
        kChannelTypes[type], type_colour(type), totals.by_type[type] == 0 ? " disabled" : "",
        type_meaning(type), totals.by_type[type]);
  }
  return text;
}

std::string section_html(const ReportSection& section) {
  if (section.lines.empty() && section.figure.empty()) return "";
  std::string text = fmt::format("<h2>{}</h2>\n", escape_markup(section.title));
  // Only a table has runs of blanks, and it needs letters of one width.
  const bool is_table = std::ranges::any_of(
      section.lines, [](const std::string& line) { return line.find("  ") != std::string::npos; });
  for (const std::string& line : section.lines)
    text += fmt::format("<p{}>{}</p>\n", is_table ? " class=\"row\"" : "", escape_markup(line));
  return text + section.figure;
}

ReportSection notes_of(const Kernel& kernel) {
  ReportSection section{"Notes"};
  for (const Note& note : kernel.notes)
    section.lines.push_back(note.location.line > 0 ? fmt::format("Line {}: {}", note.location.line, note.text)
                                                   : note.text);
  return section;
}

}  // namespace

std::string html_report(const Network& network, const std::string& drawing,
                        const std::vector<ReportSection>& sections) {
  Page page(network);
  const std::string cards = page.cards();
  std::string facts = section_html(overview(network));
  for (const ReportSection& section : sections) facts += section_html(section);
  facts += section_html(notes_of(network.kernel));
  const size_t start = drawing.find("<svg");
  ensure(start != std::string::npos, "the drawing is SVG");
  return fmt::format(fmt::runtime(embedded_file("runtime/report/page.html")),
                     fmt::arg("name", escape_markup(network.kernel.name)),
                     fmt::arg("headline", headline(network)), fmt::arg("legend", legend(network)),
                     fmt::arg("source", page.source()), fmt::arg("facts", facts),
                     fmt::arg("drawing", drawing.substr(start)), fmt::arg("cards", cards),
                     fmt::arg("style", embedded_file("runtime/report/page.css")),
                     fmt::arg("script", embedded_file("runtime/report/page.js")));
}

std::string html_report(const Kernel& kernel, const std::string& summary,
                        const std::vector<ReportSection>& sections) {
  const Network without_processes{kernel};
  std::string facts;
  for (const ReportSection& section : sections) facts += section_html(section);
  facts += section_html(notes_of(kernel));
  return fmt::format(fmt::runtime(embedded_file("runtime/report/regions.html")),
                     fmt::arg("name", escape_markup(kernel.name)),
                     fmt::arg("headline", escape_markup(summary)),
                     fmt::arg("source", Page(without_processes).source()), fmt::arg("facts", facts),
                     fmt::arg("style", embedded_file("runtime/report/page.css")));
}

std::string html_report(const RegionPlan& plan, const std::vector<ReportSection>& more) {
  return html_report(plan.tree.kernel, headline(plan), region_sections(plan, more));
}

}  // namespace kpnc
