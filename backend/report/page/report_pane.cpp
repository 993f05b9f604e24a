#include "backend/report/page/report_pane.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backend/report/markup.hpp"

namespace kpnc {
namespace {

bool is_number(std::string_view cell) {
  return !cell.empty() && cell.find_first_not_of("0123456789+-.%") == std::string_view::npos;
}

class SectionPrinter {
 public:
  SectionPrinter(const SourcePane& source, const std::map<std::string, std::string>& ids_by_name)
      : source_(source), ids_by_name_(ids_by_name) {}

  std::string print(const ReportSection& section) const {
    if (section.lines.empty() && section.figure.empty()) return "";
    std::string html = fmt::format("<section>\n<h2>{}</h2>\n", source_.with_links(section.title));
    for (const ReportLine& line : section.lines)
      html += std::visit([this](const auto& content) { return this->html_of(content); }, line);
    if (!section.legend.empty())
      html += fmt::format("<p class=\"legend\">{}</p>\n", escape_markup(section.legend));
    return html + section.figure + "</section>\n";
  }

 private:
  std::string html_of(std::string_view prose) const {
    const size_t indent = std::min(prose.find_first_not_of(' '), prose.size());
    return fmt::format("<p{}>{}</p>\n", indent == 0 ? "" : fmt::format(" style=\"margin-left:{}ch\"", indent),
                       source_.with_links(prose.substr(indent)));
  }

  static std::string html_of(const ReportListing& listing) {
    std::string html = "<pre>";
    for (const std::string& line : listing.lines) html += escape_markup(line) + '\n';
    return html + "</pre>\n";
  }

  std::string html_of(const ReportTable& table) const {
    size_t columns = 0;
    for (const TableRow& row : table.rows) columns = std::max(columns, row.size());
    std::vector<TableRow> rows = table.rows;
    for (TableRow& row : rows) row.resize(columns);
    const TableRow& titles = rows[0];
    // Numbers line up on the right, and all else on the left.
    std::vector<std::string_view> classes(columns, " class=\"text\"");
    std::string html = "<div class=\"table\"><table>\n<thead><tr>";
    for (size_t column = 0; column < columns; ++column) {
      if (std::any_of(rows.begin() + 1, rows.end(),
                      [&](const TableRow& row) { return is_number(row[column]); }))
        classes[column] = "";
      html += fmt::format("<th{}>{}</th>", classes[column], escape_markup(titles[column]));
    }
    html += "</tr></thead>\n<tbody>\n";
    for (size_t row = 1; row < rows.size(); ++row) {
      html += fmt::format("<tr><th>{}</th>", cell_html(titles[0], rows[row][0]));
      for (size_t column = 1; column < columns; ++column)
        html += fmt::format("<td{}>{}</td>", classes[column], cell_html(titles[column], rows[row][column]));
      html += "</tr>\n";
    }
    return html + "</tbody></table></div>\n";
  }

  std::string cell_html(const std::string& title, const std::string& cell) const {
    if (title == "line" && is_number(cell)) return source_.link_to_line(cell);
    // An operator's match may span files, and lists bare numbers.
    if (title == "lines" && source_.has_one_file()) return line_links(cell);
    const bool holds_names = title == "process" || title == "channel" || title == "part" || title == "in";
    return holds_names && ids_by_name_.contains(cell) ? link_html(ids_by_name_.at(cell), cell)
                                                      : source_.with_links(cell);
  }

  // Of a cell such as "8, 9".
  std::string line_links(std::string_view numbers) const {
    if (numbers.empty()) return "";
    const size_t comma = numbers.find(", ");
    const std::string_view first = numbers.substr(0, comma);
    return source_.link_to_line(first) +
           (comma == std::string_view::npos ? "" : ", " + line_links(numbers.substr(comma + 2)));
  }

  const SourcePane& source_;
  const std::map<std::string, std::string>& ids_by_name_;
};

}  // namespace

std::string report_pane(std::vector<ReportSection> sections, const std::vector<Note>& notes,
                        const SourcePane& source, const std::map<std::string, std::string>& ids_by_name) {
  std::stable_partition(sections.begin(), sections.end(),
                        [](const ReportSection& section) { return section.is_asked_for; });
  sections.push_back({"Notes"});
  for (const Note& note : notes) {
    sections.back().lines.emplace_back(
        note.location.line > 0 ? fmt::format("{}: {}", source.place_text(note.location), note.text)
                               : note.text);
  }
  std::string html = "<div id=\"report-pane\" role=\"region\" aria-label=\"Report\" tabindex=\"0\">\n";
  for (const ReportSection& section : sections) html += SectionPrinter(source, ids_by_name).print(section);
  return html + "</div>\n";
}

}  // namespace kpnc
