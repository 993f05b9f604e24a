// The report as plain text.
#include <fmt/core.h>

#include <algorithm>

#include "backend/report/region_report.hpp"
#include "backend/report/summary.hpp"
#include "model/support/table.hpp"

namespace kpnc {
namespace {

void add_lines(const std::string& prose, std::vector<std::string>& lines) { lines.push_back(prose); }

void add_lines(const ReportListing& listing, std::vector<std::string>& lines) {
  for (const std::string& line : listing.lines) lines.push_back("  " + line);
}

void add_lines(const ReportTable& table, std::vector<std::string>& lines) {
  const size_t count = table.rows.size() - 1, shown = std::min(count, table.most_rows_in_text);
  std::vector<TableRow> rows = table.rows;
  rows.resize(shown + 1);
  const std::string margin(table.indent, ' ');
  for (const std::string& line : aligned(rows)) lines.push_back(margin + line);
  if (shown < count) lines.push_back(fmt::format("{}and {} more rows", margin, count - shown));
}

std::string section_text(const ReportSection& section) {
  if (section.lines.empty()) return "";
  std::string text = fmt::format("\n{}\n", section.title);
  for (const std::string& line : plain_lines(section)) text += fmt::format("  {}\n", line);
  return text;
}

ReportSection process_table(const Network& network) {
  std::vector<TableRow> rows = {{"process", "kind", "loops", "role"}};
  for (const Process& process : network.processes) {
    rows.push_back({process.name, std::string(name_of(process.kind)), counters_text(process),
                    role_text(network, process)});
  }
  return {"Processes", {ReportTable{rows}}};
}

ReportSection channel_table(const Network& network) {
  std::vector<TableRow> rows = {{"channel", "from", "to", "carries", "type", "size"}};
  std::vector<const Channel*> listed;
  for (const Channel& channel : network.channels) {
    if (channel.is_order_only) continue;
    rows.push_back({channel.name, network.processes[channel.producer].name,
                    network.processes[channel.consumer].name, cargo_text(network, channel),
                    channel.classification.type_name(), size_text(channel)});
    listed.push_back(&channel);
  }
  if (listed.empty()) return {};
  const std::vector<std::string> table = aligned(rows);
  ReportSection section{"Channels", {table[0]}};
  for (size_t at = 0; at < listed.size(); ++at) {
    section.lines.emplace_back(table[at + 1]);
    if (!listed[at]->reason.empty()) section.lines.emplace_back("    " + listed[at]->reason);
  }
  return section;
}

ReportSection order_table(const Network& network) {
  ReportSection section{"Channels without data, which keep calls of functions with state in order"};
  for (const Channel& channel : network.channels) {
    if (!channel.is_order_only) continue;
    section.lines.emplace_back(fmt::format("{}: {} waits for {}", channel.name,
                                           network.processes[channel.consumer].name,
                                           network.processes[channel.producer].name));
  }
  return section;
}

std::string whole_text(const Kernel& kernel, const std::string& headline,
                       const std::vector<ReportSection>& sections) {
  std::string text = fmt::format("{}: {}\n", kernel.name, headline);
  for (const ReportSection& section : sections) text += section_text(section);
  if (!kernel.notes.empty()) text += '\n';
  for (const Note& note : kernel.notes) text += render_diagnostic(note.name, note.location, note.text);
  return text;
}

}  // namespace

std::vector<std::string> plain_lines(const ReportSection& section) {
  std::vector<std::string> lines;
  for (const ReportLine& line : section.lines)
    std::visit([&](const auto& content) { add_lines(content, lines); }, line);
  return lines;
}

std::string text_report(const Network& network, const std::vector<ReportSection>& sections) {
  std::vector<ReportSection> all = {process_table(network), channel_table(network), order_table(network),
                                    overview(network)};
  all.insert(all.end(), sections.begin(), sections.end());
  return whole_text(network.kernel, headline(network), all);
}

std::string text_report(const RegionPlan& plan, const std::vector<ReportSection>& more) {
  return whole_text(plan.tree.kernel, headline(plan), region_sections(plan, more));
}

}  // namespace kpnc
