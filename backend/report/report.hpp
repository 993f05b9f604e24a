// What `kpnc analyze` prints: a Network as text, JSON, a graph, a page or XML.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "model/network/network.hpp"
#include "model/support/table.hpp"

namespace kpnc {

// A field of the JSON report. `place` is a JSON pointer: "/slices", "/timing/time", "/nests/0/tile".
struct ReportField {
  std::string place;
  std::variant<bool, int64_t, double, std::string> value;
};

struct ReportTable {
  std::vector<TableRow> rows;           // The first holds the titles of the columns.
  size_t indent = 0;                    // Blanks before each row of the text report.
  size_t most_rows_in_text = SIZE_MAX;  // A page shows every row.
};

// Lines of code, whose indentation matters.
struct ReportListing {
  std::vector<std::string> lines;
};

// A line of prose, or a block of lines that each format lays out in its own way.
using ReportLine = std::variant<std::string, ReportTable, ReportListing>;

// What one analysis adds to the report. The text and the page show `lines`, and JSON holds `fields`.
struct ReportSection {
  std::string title;
  std::vector<ReportLine> lines;
  std::vector<ReportField> fields;
  std::string figure;  // For the page: <svg> elements, in which any text of the user's is escaped.
  std::string legend;  // For the page: what the section's terms mean.
  // An option such as --deadline asked for this section, so the page opens with it.
  bool is_asked_for = false;
};

// The section's lines as plain text, without its title.
std::vector<std::string> plain_lines(const ReportSection& section);

std::string text_report(const Network& network, const std::vector<ReportSection>& sections = {});
std::string json_report(const Network& network, const std::vector<ReportSection>& sections = {});

// Graphviz's input for --format dot: a box for each process and an arrow for each channel.
std::string dot_report(const Network& network);
// Graphviz's input for --format svg and the page. A process's channels to itself are rows of its box, and in
// a crowded network like channels share an arrow or a row.
std::string dot_for_drawing(const Network& network);

// A page is one file that loads nothing. It shows `command`, the command line that made it.
// `drawing` is the SVG that Graphviz makes of dot_for_drawing.
std::string html_report(const Network& network, const std::string& drawing,
                        const std::vector<ReportSection>& sections, const std::string& command);
// The source beside the sections, for a kernel that has no network to draw.
std::string html_report(const Kernel& kernel, const std::string& summary,
                        const std::vector<ReportSection>& sections, const std::string& command);

// Leiden's SADG XML. Each process needs its `time`. Throws UserError for a number beyond 32 bits.
std::string sadg_report(const Network& network);

}  // namespace kpnc
