// The network as Graphviz's input.
#include <fmt/core.h>

#include "backend/report/drawing_plan.hpp"
#include "backend/report/markup.hpp"
#include "backend/report/report.hpp"
#include "backend/report/summary.hpp"

namespace kpnc {
namespace {

constexpr size_t kLongestSizeLabel = 16;

// Graphviz reads both entities and backslashes in a string.
std::string escape_dot(std::string_view bytes) {
  std::string text;
  for (const char byte : escape_markup(bytes)) text.append(byte == '\\' ? 2 : 1, byte);
  return text;
}

std::string_view fill_of(NodeKind kind) {
  if (kind == NodeKind::Source || kind == NodeKind::Sink) return "#e8edf2";
  return kind == NodeKind::Compute ? "#fff3d1" : "#ffffff";
}

class GraphPrinter {
 public:
  explicit GraphPrinter(const Network& network) : network_(network), plan_(plan_drawing(network)) {}

  std::string with_every_arrow() const {
    std::string body;
    for (size_t at = 0; at < network_.processes.size(); ++at) {
      const Process& process = network_.processes[at];
      body += fmt::format(
          "  \"{0}\" [id=\"{0}\", label=\"{1}\", tooltip=\"{2}\", shape=box, style=filled, "
          "fillcolor=\"{3}\"];\n",
          plan_.process_ids[at], process_label(process, "\\n"), process_tooltip(process),
          fill_of(process.kind));
    }
    for (size_t at = 0; at < network_.channels.size(); ++at)
      body += arrow({plan_.channel_ids[at], {at}}, network_.channels.size() <= kMostArrows);
    return graph(body);
  }

  std::string with_rows_in_boxes() const {
    std::vector<std::string> rows(network_.processes.size());
    std::vector<const ChannelGroup*> arrows;
    for (const ChannelGroup& group : plan_.groups) {
      if (first_of(group).is_self()) {
        rows[first_of(group).producer] += row(group);
      } else {
        arrows.push_back(&group);
      }
    }
    std::string body;
    for (size_t at = 0; at < rows.size(); ++at) body += box(at, rows[at]);
    for (const ChannelGroup* group : arrows) body += arrow(*group, arrows.size() <= kMostArrows);
    return graph(body);
  }

 private:
  const Channel& first_of(const ChannelGroup& group) const { return network_.channels[group.channels[0]]; }
  std::string_view kind_in(const ChannelGroup& group) const { return plan_.channel_kinds[group.channels[0]]; }

  std::string graph(const std::string& body) const {
    return fmt::format(
        "digraph \"{}\" {{\n"
        "  graph [nodesep=0.25, ranksep=0.35];\n"
        "  node [fontname=Helvetica, fontsize=11, color=\"#56626e\", height=0.3];\n"
        "  edge [fontname=Helvetica, fontsize=10, arrowsize=0.7];\n{}}}\n",
        escape_dot(network_.kernel.name), body);
  }

  std::string process_label(const Process& process, const std::string& line_break) const {
    const std::string role = process.kind == NodeKind::Tap ? "window taps" : role_text(network_, process);
    return escape_dot(process.name) + (role.empty() ? "" : line_break + escape_dot(role));
  }

  static std::string process_tooltip(const Process& process) {
    return fmt::format("{} process {}", name_of(process.kind), escape_dot(process.name));
  }

  std::string name_label(const ChannelGroup& group) const {
    return group.channels.size() > 1 ? fmt::format("{} \u00D7", group.channels.size())
                                     : escape_dot(first_of(group).name);
  }

  // "line buffer [W]"
  std::string kind_label(const ChannelGroup& group) const {
    const Channel& channel = first_of(group);
    const std::string_view kind = kind_in(group);
    const std::string size = to_string(channel.size);
    const bool has_size = group.channels.size() == 1 && !channel.is_order_only &&
                          size.size() <= kLongestSizeLabel && (kind != "register" || size != "1");
    // The colour and the tooltip tell of repeated reads, for which an arrow has no room.
    const std::string_view short_kind = kind.substr(0, kind.find(" with "));
    return has_size ? fmt::format("{} [{}]", short_kind, escape_dot(size)) : std::string(short_kind);
  }

  std::string tooltip(const ChannelGroup& group) const {
    const Channel& channel = first_of(group);
    if (group.channels.size() > 1 || channel.is_order_only)
      return fmt::format("{} {}", name_label(group), kind_in(group));
    return fmt::format("{}: {} ({}), size {}", name_label(group), kind_in(group),
                       channel.classification.type_name(), escape_dot(to_string(channel.size)));
  }

  std::string arrow(const ChannelGroup& group, bool has_label) const {
    const Channel& channel = first_of(group);
    const std::string label =
        has_label ? fmt::format(R"(label="  {}\l  {} \l", )", name_label(group), kind_label(group)) : "";
    const bool is_bold = group.channels.size() > 1 || !channel.classification.is_in_order;
    return fmt::format(
        "  \"{0}\" -> \"{1}\" [id=\"{2}\", {3}href=\"#{2}\", tooltip=\"{4}\", labeltooltip=\"{4}\", "
        "color=\"{5}\", fontcolor=\"{5}\", penwidth={6}{7}];\n",
        plan_.process_ids[channel.producer], plan_.process_ids[channel.consumer], group.id, label,
        tooltip(group), colour_of(channel), is_bold ? 2.4 : 1.3,
        channel.is_order_only ? ", style=dotted" : "");
  }

  std::string row(const ChannelGroup& group) const {
    return fmt::format(R"(<TR><TD HREF="#{}" TOOLTIP="{}" ALIGN="LEFT" BGCOLOR="#ffffff">)"
                       R"(<FONT POINT-SIZE="10" COLOR="{}">{} {}</FONT></TD></TR>)",
                       group.id, tooltip(group), colour_of(first_of(group)), name_label(group),
                       kind_label(group));
  }

  std::string box(size_t number, const std::string& rows) const {
    const Process& process = network_.processes[number];
    return fmt::format(
        R"(  "{0}" [id="{0}", shape=plain, label=<<TABLE BORDER="0" CELLBORDER="1" CELLSPACING="0" CELLPADDING="3">)"
        R"(<TR><TD HREF="#{0}" TOOLTIP="{1}" BGCOLOR="{2}" CELLPADDING="5">{3}</TD></TR>{4}</TABLE>>];)"
        "\n",
        plan_.process_ids[number], process_tooltip(process), fill_of(process.kind),
        process_label(process, "<BR/>"), rows);
  }

  const Network& network_;
  const DrawingPlan plan_;
};

}  // namespace

std::string dot_report(const Network& network) { return GraphPrinter(network).with_every_arrow(); }

std::string dot_for_drawing(const Network& network) { return GraphPrinter(network).with_rows_in_boxes(); }

}  // namespace kpnc
