#include "backend/report/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "backend/report/places.hpp"
#include "model/program/context.hpp"

namespace kpnc {
namespace {

// A sum that gathers like terms, so that the total of many sizes stays short.
class Sum {
 public:
  void add(const IndexExpr& expr, int64_t factor = 1) {
    using enum IndexExpr::Kind;
    const std::vector<IndexExpr>& operands = expr.operands;
    if (expr.kind == Constant) {
      constant_ += factor * expr.value;
    } else if (expr.kind == Add || expr.kind == Sub) {
      add(operands[0], factor);
      add(operands[1], expr.kind == Add ? factor : -factor);
    } else if (expr.kind == Mul && operands[0].constant()) {
      add(operands[1], factor * operands[0].value);
    } else if (expr.kind == Mul && operands[1].constant()) {
      add(operands[0], factor * operands[1].value);
    } else if (const auto like = std::ranges::find(terms_, expr, &Term::first); like != terms_.end()) {
      like->second += factor;
    } else {
      terms_.emplace_back(expr, factor);
    }
  }

  IndexExpr total() const {
    IndexExpr sum = 0;
    for (const auto& [term, factor] : terms_) sum = factor < 0 ? sum - -factor * term : sum + factor * term;
    return constant_ < 0 ? sum - -constant_ : sum + constant_;
  }

 private:
  using Term = std::pair<IndexExpr, int64_t>;
  std::vector<Term> terms_;
  int64_t constant_ = 0;
};

std::string types_text(const Totals& totals) {
  std::vector<std::string> parts;
  for (size_t type = 0; type < kChannelTypes.size(); ++type) {
    if (totals.by_type[type] == 0) continue;
    parts.push_back(fmt::format("{} {} ({})", totals.by_type[type], kChannelTypes[type], type_meaning(type)));
  }
  return fmt::format("Types: {}.", fmt::join(parts, ", "));
}

// "lines 4, 5, helper.m:3". Of each other file it names the first line.
std::string statements_text(const Kernel& kernel, const Process& process) {
  constexpr size_t kMostListed = 3;
  std::vector<Location> locations = process.statements;
  locations.push_back(process.location);
  std::set<int> lines;
  std::map<std::string, Location> first_in_file;
  for (const Location& location : locations) {
    if (location.line == 0) continue;
    if (!is_in_other_file(kernel, location)) {
      lines.insert(location.line);
      continue;
    }
    Location& first = first_in_file.try_emplace(location.file->path, location).first->second;
    first.line = std::min(first.line, location.line);
  }
  std::vector<std::string> parts;
  if (lines.size() > kMostListed) {
    parts.push_back(fmt::format("lines {} to {}", *lines.begin(), *lines.rbegin()));
  } else if (!lines.empty()) {
    parts.push_back(fmt::format("{} {}", lines.size() == 1 ? "line" : "lines", fmt::join(lines, ", ")));
  }
  for (const auto& [path, first] : first_in_file) parts.push_back(place_in(kernel, first));
  if (parts.size() > kMostListed) {
    parts.resize(kMostListed);
    parts.emplace_back("...");
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string origin_text(const Network& network, const Process& process) {
  if (process.stream) {
    const Array& array = network.kernel.arrays[process.stream->array];
    return fmt::format(
        "{} {}{}", process.kind == NodeKind::Source ? "reads" : "writes", array.name,
        array.dimensions.size() > 1 ? fmt::format(" by {}", name_of(process.stream->order)) : "");
  }
  return statements_text(network.kernel, process);
}

}  // namespace

size_t type_number(const Channel& channel) {
  return (channel.classification.is_in_order ? 0 : 2) + (channel.classification.has_multiplicity ? 1 : 0);
}

std::string_view type_meaning(size_t type) {
  constexpr std::array kMeanings = {"FIFO", "FIFO with repeated reads", "reordering memory",
                                    "reordering memory with repeated reads"};
  return kMeanings[type];
}

std::string_view colour_of(const Channel& channel) {
  constexpr std::array kColours = {"#0072b2", "#00805d", "#bf5200", "#b5478d"};
  return channel.is_order_only ? "#68737e" : kColours[type_number(channel)];
}

Totals totals_of(const Network& network) {
  Totals totals;
  Sum size;
  Sum min_size;
  for (const Channel& channel : network.channels) {
    if (channel.is_order_only) continue;
    ++totals.channels;
    ++totals.by_type[type_number(channel)];
    ++totals.questions[static_cast<size_t>(channel.classification.order_decided_by)];
    ++totals.questions[static_cast<size_t>(channel.classification.multiplicity_decided_by)];
    size.add(channel.size);
    min_size.add(channel.min_size);
  }
  totals.size = size.total();
  totals.min_size = min_size.total();
  return totals;
}

std::string variable_of(const Network& network, const Channel& channel) {
  const Process& producer = network.processes[channel.producer];
  if (channel.is_order_only) return "";
  if (producer.stream) return network.kernel.arrays[producer.stream->array].name;
  if (channel.value >= producer.labels.size() || !producer.labels[channel.value]) return "";
  return network.kernel.arrays[producer.labels[channel.value]->array].name;
}

std::string cargo_text(const Network& network, const Channel& channel) {
  const std::string variable = variable_of(network, channel);
  return variable.empty() ? channel.token.name() : fmt::format("{}: {}", variable, channel.token.name());
}

std::string size_text(const Channel& channel) {
  std::string text = to_string(channel.size);
  if (channel.min_size != channel.size) text += fmt::format(" (at least {})", to_string(channel.min_size));
  return text;
}

std::string largest_channel_text(const Network& network, const SizeRanking& ranking) {
  const Channel& channel = network.channels[ranking.channels[0]];
  std::string text = fmt::format("{}, {} x {}", kind_of(network.kernel, channel), to_string(channel.size),
                                 channel.token.name());
  if (ranking.tied_for_largest > 1) text += fmt::format(", tied with {} more", ranking.tied_for_largest - 1);
  return ranking.sizes.empty() ? text
                               : fmt::format("{} (compared at {})", text, parameters_text(ranking.sizes));
}

std::string counters_text(const Process& process) {
  std::vector<std::string> names;
  for (const Counter& counter : process.counters)
    names.push_back((counter.is_descending ? "-" : "") + counter.name);
  return fmt::format("{}", fmt::join(names, ", "));
}

std::vector<int> lines_of(const Process& process) {
  std::set<int> lines = {process.location.line};
  for (const Location& statement : process.statements) lines.insert(statement.line);
  lines.erase(0);
  return {lines.begin(), lines.end()};
}

std::string role_text(const Network& network, const Process& process) {
  const auto [loop, factor, offset] = process.striping;
  const std::string origin = origin_text(network, process);
  if (factor == 1) return origin;
  return fmt::format("{}{}{} lanes in each {}{}", origin, origin.empty() ? "" : ", ", factor,
                     process.counters[loop].name,
                     offset == 0 ? "" : fmt::format(" at an offset of {}", offset));
}

ParameterValues sample_sizes(const isl::set& set) {
  isl::set sizes = set.params();
  for (const std::string& name : parameter_names(set)) {
    for (const int64_t least : {6, 3, 1}) {
      const isl::set roomy = sizes.intersect(parameter_aff(name).ge_set(constant_aff(least)));
      if (roomy.is_empty()) continue;
      sizes = roomy;
      break;
    }
  }
  return first_sample(sizes).parameters;
}

std::string counted(size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string headline(const Network& network) {
  return fmt::format("{}, {}", counted(network.processes.size(), "process", "processes"),
                     counted(totals_of(network).channels, "channel", "channels"));
}

ReportSection overview(const Network& network) {
  ReportSection section{.title = "Summary"};
  std::vector<ReportLine>& lines = section.lines;
  const Totals totals = totals_of(network);
  if (const std::string context = context_text(network.kernel.context); !context.empty())
    lines.emplace_back(fmt::format("Valid if {}.", context));
  std::vector<std::string> fixed;
  for (const Binding& argument : network.kernel.arguments) {
    if (!argument.fixed) continue;
    const bool is_scalar = argument.fixed->size() == 1;
    fixed.push_back(argument.name +
                    (is_scalar ? " = " + to_string(argument.type, argument.fixed->front()) : ""));
  }
  if (!fixed.empty())
    lines.emplace_back(fmt::format("Specialised for the given {}.", fmt::join(fixed, ", ")));
  if (totals.channels > 0) {
    lines.emplace_back(types_text(totals));
    lines.emplace_back(fmt::format("Storage in tokens: {} for full rate, {} to avoid deadlock.",
                                   to_string(totals.size), to_string(totals.min_size)));
    if (const SizeRanking ranking = rank_by_size(network); ranking.tied_for_largest > 0) {
      lines.emplace_back(fmt::format("Largest channel: {}, {}.", network.channels[ranking.channels[0]].name,
                                     largest_channel_text(network, ranking)));
    }
    section.legend =
        "A token is one value in a channel. At full rate no process waits for room. A channel's type answers "
        "two questions: is it read in order, and is a value read twice?";
    lines.emplace_back(
        fmt::format("How the types were proved (two questions a channel): {} by matrix tests, {} by "
                    "counterexample, {} by ILP.",
                    totals.questions[0], totals.questions[1], totals.questions[2]));
  }
  if (network.before_copy_propagation && network.after_copy_propagation) {
    const Traffic& before = *network.before_copy_propagation;
    const Traffic& after = *network.after_copy_propagation;
    lines.emplace_back(fmt::format(
        "Copy propagation: array accesses {} before and {} after, values written {} before and {} after.",
        before.accesses, after.accesses, before.memory, after.memory));
  }
  return section;
}

}  // namespace kpnc
