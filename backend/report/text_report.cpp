#include <fmt/core.h>

#include "backend/report/region_report.hpp"
#include "backend/report/summary.hpp"
#include "model/support/table.hpp"

namespace kpnc {
namespace {

std::string section_text(const ReportSection& section) {
  if (section.lines.empty()) return "";
  std::string text = fmt::format("\n{}\n", section.title);
  for (const std::string& line : section.lines) text += fmt::format("  {}\n", line);
  return text;
}

ReportSection process_table(const Network& network) {
  std::vector<TableRow> rows = {{"process", "kind", "loops", "role"}};
  for (const Process& process : network.processes) {
    rows.push_back({process.name, std::string(name_of(process.kind)), counters_text(process),
                    role_text(network, process)});
  }
  return {"Processes", aligned(rows)};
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
    section.lines.push_back(table[at + 1]);
    if (!listed[at]->reason.empty()) section.lines.push_back("    " + listed[at]->reason);
  }
  return section;
}

ReportSection order_table(const Network& network) {
  ReportSection section{"Channels without data, which keep calls of functions with state in order"};
  for (const Channel& channel : network.channels) {
    if (!channel.is_order_only) continue;
    section.lines.push_back(fmt::format("{}: {} waits for {}", channel.name,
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
