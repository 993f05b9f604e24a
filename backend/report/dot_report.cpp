#include <fmt/core.h>

#include <algorithm>

#include "backend/report/markup.hpp"
#include "backend/report/report.hpp"
#include "backend/report/summary.hpp"

namespace kpnc {
namespace {

// Above so many channels their labels would hide the graph, and only the tooltips remain.
constexpr size_t kMostLabels = 40;
// Graphviz draws a process's loops through each other's labels.
constexpr ptrdiff_t kMostLabelledLoops = 2;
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

std::string channel_line(const Network& network, size_t number) {
  const Channel& channel = network.channels[number];
  const std::string start =
      fmt::format("  p{} -> p{} [id=\"c{}\"", channel.producer, channel.consumer, number);
  const std::string name = escape_dot(channel.name);
  if (channel.is_order_only)
    return fmt::format("{}, tooltip=\"{}: order only\", color=\"{}\", style=dotted];\n", start, name,
                       kOrderOnlyColour);
  const std::string type = channel.classification.type_name();
  const std::string size = to_string(channel.size);
  std::string label;
  const auto loops = std::ranges::count_if(network.channels, [&](const Channel& other) {
    return channel.is_self() && other.is_self() && other.producer == channel.producer;
  });
  if (network.channels.size() <= kMostLabels && loops <= kMostLabelledLoops) {
    label = fmt::format(", label=\" {}\\l {}{} \\l\"", name, type,
                        size.size() <= kLongestSizeLabel ? " " + escape_dot(size) : "");
  }
  return fmt::format(
      "{0}{1}, tooltip=\"{2}: {3}, size {4}\", color=\"{5}\", fontcolor=\"{5}\", penwidth={6}];\n", start,
      label, name, type, escape_dot(size), type_colour(type_number(channel)),
      channel.classification.is_in_order ? 1.3 : 2.4);
}

}  // namespace

std::string dot_report(const Network& network) {
  std::string text = fmt::format("digraph \"{}\" {{\n", escape_dot(network.kernel.name));
  text +=
      "  graph [nodesep=0.25, ranksep=0.35];\n"
      "  node [shape=box, fontname=Helvetica, fontsize=11, color=\"#56626e\", height=0.3];\n"
      "  edge [fontname=Helvetica, fontsize=9, arrowsize=0.7];\n";
  for (size_t at = 0; at < network.processes.size(); ++at) text += process_line(network, at);
  for (size_t at = 0; at < network.channels.size(); ++at) text += channel_line(network, at);
  return text + "}\n";
}

}  // namespace kpnc
