// The depths come from one schedule, in which every section takes the same time for a frame, and starts late
// enough for all its input tokens. A link must hold all that is written while one token waits in it. Since
// that schedule then runs to its end, by Kahn's principle no other timing can deadlock.
#include "transform/machine_circuit/link_depths.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/math/graph.hpp"

namespace kpnc {
namespace {

constexpr double kCyclesInFifo = 2;
constexpr double kLongestWaitAtPort = 128;

bool joins_sections(const Link& link) {
  return link.producer && link.consumer && link.purpose != Link::Purpose::FreeBank;
}

// When each section starts a frame. These times and `latencies` are in units of one frame.
std::vector<double> start_times(const Machine& machine, const std::vector<double>& latencies) {
  std::vector<Arc> arcs;
  for (const Link& link : machine.links) {
    if (joins_sections(link)) arcs.push_back({*link.producer, *link.consumer});
  }
  const Components order = strong_components(latencies.size(), arcs);
  const auto lead_of = [&](const Link& link) {
    return latencies[*link.producer] +
           std::max(link.given.first - link.taken.first, link.given.last - link.taken.last);
  };
  std::vector<double> starts(latencies.size());
  std::vector<bool> is_fed(latencies.size());
  for (const std::vector<size_t>& members : order.members) {
    for (const Link& link : machine.links) {
      if (!joins_sections(link) || link.consumer != members[0]) continue;
      starts[members[0]] = std::max(starts[members[0]], starts[*link.producer] + lead_of(link));
      is_fed[members[0]] = true;
    }
  }
  // A section that only ports feed starts as late as it can, unless the register bank tells it when to start.
  for (size_t section = 0; machine.registers.empty() && section < starts.size(); ++section) {
    std::optional<double> latest;
    for (const Link& link : machine.links) {
      if (!is_fed[section] && joins_sections(link) && link.producer == section)
        latest = std::min(latest.value_or(INFINITY), starts[*link.consumer] - lead_of(link));
    }
    starts[section] = latest.value_or(starts[section]);
  }
  return starts;
}

// The most tokens that the producer writes in a time of so many frames.
int64_t tokens_within(const Link& link, double frames) {
  constexpr double kRoundingError = 1e-9;
  const double whole = std::floor(frames + kRoundingError), span = link.given.last - link.given.first;
  const auto tokens = static_cast<double>(link.tokens);
  const double rest =
      span > 0 ? std::floor((frames - whole + kRoundingError) / span * (tokens - 1)) + 1 : tokens;
  return static_cast<int64_t>(whole * tokens + std::min(rest, tokens));
}

}  // namespace

std::vector<int64_t> link_depths(const Machine& machine, std::span<const ProcessPart> sections) {
  double frame = static_cast<double>(machine.cycles.value_or(1));
  for (const ProcessPart& section : sections)
    frame = std::max(frame, static_cast<double>(section.cycles.value_or(1)));
  for (const Link& link : machine.links)
    frame = std::max(frame, link.lanes > 0 ? static_cast<double>(link.tokens) : 1);
  std::vector<int64_t> depths(machine.links.size(), 1);
  // Size for both extremes: full pipelines, and pipelines that add no latency.
  for (const double fullness : {1, 0}) {
    std::vector<double> latencies;
    for (const ProcessPart& section : sections)
      latencies.push_back(fullness * (section.stages + kCyclesInFifo) / frame);
    const std::vector<double> starts = start_times(machine, latencies);
    for (size_t at = 0; at < depths.size(); ++at) {
      const Link& link = machine.links[at];
      double wait = 1 / frame;
      if (joins_sections(link)) {
        const double lag = starts[*link.consumer] - starts[*link.producer] - latencies[*link.producer];
        wait = fullness * kCyclesInFifo / frame + lag +
               std::max(link.taken.first - link.given.first, link.taken.last - link.given.last);
      } else if (link.consumer && !machine.registers.empty()) {
        wait += std::min(starts[*link.consumer], kLongestWaitAtPort / frame);
      }
      // When a section loads a RAM from a port in one burst, the other side of the port can hold the tokens.
      const bool is_burst_at_port =
          !joins_sections(link) && link.given.first == link.given.last && link.tokens > 1;
      const int64_t wanted = link.lanes == 0 ? link.tokens : is_burst_at_port ? 2 : tokens_within(link, wait);
      depths[at] = std::max({depths[at], wanted, std::min<int64_t>(link.tokens, 2)});
    }
  }
  return depths;
}

}  // namespace kpnc
