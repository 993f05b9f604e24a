#include <fmt/core.h>

#include "backend/report/markup.hpp"
#include "backend/report/report.hpp"
#include "backend/report/summary.hpp"

namespace kpnc {
namespace {

// Graphviz draws a process's loops through each other's labels.
constexpr size_t kMostLabelledLoops = 2;
constexpr size_t kLongestSizeLabel = 16;

// Graphviz reads both entities and backslashes in a string.
std::string escape_dot(std::string_view bytes) {
  std::string text;
  for (const char byte : escape_markup(bytes)) text.append(byte == '\\' ? 2 : 1, byte);
  return text;
}

std::string_view look_of(NodeKind kind) {
  switch (kind) {
    case NodeKind::Source:
    case NodeKind::Sink: return R"(style=filled, fillcolor="#e8edf2")";
    case NodeKind::Copy:
    case NodeKind::Tap: return R"(style="filled,rounded", fillcolor="#ffffff")";
    case NodeKind::Compute: break;
  }
  return R"(style="filled,rounded", fillcolor="#fff3d1")";
}

std::string process_line(const Network& network, size_t number) {
  const Process& process = network.processes[number];
  const std::string role = process.kind == NodeKind::Tap ? "" : role_text(network, process);
  return fmt::format("  p{0} [id=\"p{0}\", label=\"{1}{2}\", tooltip=\"{1}: {3}\", {4}];\n", number,
                     escape_dot(process.name), role.empty() ? "" : "\\n" + escape_dot(role),
                     name_of(process.kind), look_of(process.kind));
}

std::string arrow_line(const Network& network, const Arrow& arrow, bool has_label) {
  const Channel& channel = network.channels[arrow.channels[0]];
  const bool is_bundle = arrow.channels.size() > 1;
  const std::string start =
      fmt::format("  p{} -> p{} [id=\"{}\"", channel.producer, channel.consumer, arrow.id);
  const std::string name =
      is_bundle ? fmt::format("{} channels", arrow.channels.size()) : escape_dot(channel.name);
  if (channel.is_order_only)
    return fmt::format("{}, tooltip=\"{}: order only\", color=\"{}\", style=dotted];\n", start, name,
                       kOrderOnlyColour);
  const std::string type = channel.classification.type_name();
  const std::string size = is_bundle ? "" : escape_dot(to_string(channel.size));
  const std::string label = has_label ? fmt::format(", label=\" {}\\l {} {} \\l\"", name, type,
                                                    size.size() <= kLongestSizeLabel ? size : "")
                                      : "";
  return fmt::format("{0}{1}, tooltip=\"{2}: {3}{4}\", color=\"{5}\", fontcolor=\"{5}\", penwidth={6}];\n",
                     start, label, name, type, is_bundle ? "" : ", size " + size,
                     type_colour(type_number(channel)),
                     is_bundle || !channel.classification.is_in_order ? 2.4 : 1.3);
}

}  // namespace

std::string dot_report(const Network& network, Bundling bundling) {
  std::string text = fmt::format("digraph \"{}\" {{\n", escape_dot(network.kernel.name));
  text +=
      "  graph [nodesep=0.25, ranksep=0.35];\n"
      "  node [shape=box, fontname=Helvetica, fontsize=11, color=\"#56626e\", height=0.3];\n"
      "  edge [fontname=Helvetica, fontsize=9, arrowsize=0.7];\n";
  for (size_t at = 0; at < network.processes.size(); ++at) text += process_line(network, at);
  const std::vector<Arrow> arrows = arrows_of(network, bundling);
  std::vector<size_t> loops(network.processes.size());
  for (const Arrow& arrow : arrows) {
    const Channel& channel = network.channels[arrow.channels[0]];
    if (channel.is_self()) ++loops[channel.producer];
  }
  for (const Arrow& arrow : arrows) {
    const Channel& channel = network.channels[arrow.channels[0]];
    const bool is_crowded =
        arrows.size() > kMostArrows || (channel.is_self() && loops[channel.producer] > kMostLabelledLoops);
    text += arrow_line(network, arrow, !is_crowded);
  }
  return text + "}\n";
}

}  // namespace kpnc
