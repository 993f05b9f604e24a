#include "analysis/channels/reason.hpp"

#include <fmt/core.h>

#include "analysis/dependences/distance.hpp"

namespace kpnc {
namespace {

using Point = std::vector<int64_t>;

// The element that holds the token, or "" if the program keeps it in none.
std::string element_name(const Prdg& graph, const Edge& edge, const ParameterValues& parameters,
                         const Point& write) {
  const Node& producer = graph.nodes[edge.producer];
  if (edge.value >= producer.labels.size() || !producer.labels[edge.value]) return "";
  const Access& label = *producer.labels[edge.value];
  const isl::set element = fix_parameters(point_at(write).apply(label.element.as_map()), parameters);
  // A densified channel also carries tokens from firings in which the statement does not run.
  return element.is_empty() ? "" : element_text(graph.kernel, label.array, first_sample(element).point);
}

std::string written_at(const Node& producer, const std::string& element, const Point& write) {
  const std::string token = element.empty() ? "the token" : element;
  return write.empty() ? token : fmt::format("{} of ({})", token, firing_text(producer, write));
}

std::string crossing_text(const Prdg& graph, const Edge& edge, const ReadPair& pair) {
  std::string older = element_name(graph, edge, pair.parameters, pair.second_write);
  std::string newer = element_name(graph, edge, pair.parameters, pair.first_write);
  if (older == newer) {
    older = written_at(graph.nodes[edge.producer], older, pair.second_write);
    newer = written_at(graph.nodes[edge.producer], newer, pair.first_write);
  }
  return fmt::format("{} is written before {} but read after it", older, newer);
}

std::string sharing_text(const Prdg& graph, const Edge& edge, const ReadPair& pair) {
  std::string token = element_name(graph, edge, pair.parameters, pair.first_write);
  if (token.empty()) token = written_at(graph.nodes[edge.producer], token, pair.first_write);
  const Node& consumer = graph.nodes[edge.consumer];
  return fmt::format("{} is read at ({}) and again at ({})", token, firing_text(consumer, pair.first_read),
                     firing_text(consumer, pair.second_read));
}

}  // namespace

std::string explain(const Prdg& graph, const Edge& edge, const Classification& classification) {
  if (edge.is_order_only) return "both call a function that keeps state, so their firings stay in order";
  const std::optional<ReadPair>& crossing = classification.crossing;
  const std::optional<ReadPair>& sharing = classification.sharing;
  if (crossing && sharing)
    return crossing_text(graph, edge, *crossing) + "; " + sharing_text(graph, edge, *sharing);
  if (crossing) return crossing_text(graph, edge, *crossing);
  if (sharing) return "in the order of writing, but " + sharing_text(graph, edge, *sharing);
  const Node& producer = graph.nodes[edge.producer];
  const bool has_label = edge.value < producer.labels.size() && producer.labels[edge.value];
  return fmt::format(
      "each {} is read once, in the order of writing",
      has_label ? "value of " + graph.kernel.arrays[producer.labels[edge.value]->array].name : "token");
}

}  // namespace kpnc
