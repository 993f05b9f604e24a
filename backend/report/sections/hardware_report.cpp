#include "backend/report/sections/hardware_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "backend/report/places.hpp"
#include "backend/report/sections/budget_report.hpp"
#include "model/circuit/ports.hpp"
#include "model/support/table.hpp"

namespace kpnc {
namespace {

struct Contents {
  int64_t multipliers = 0;
  int64_t float_operators = 0;
  int64_t memory_bits = 0;
  std::map<std::string, int> memories;  // By their kind and size.

  void add_memory(std::string_view kind, int64_t words, int64_t bits) {
    ++memories[fmt::format("{} {}x{}", kind, words, bits)];
    memory_bits += words * bits;
  }

  std::string memories_text() const {
    std::vector<std::string> parts;
    for (const auto& [what, count] : memories)
      parts.push_back(count == 1 ? what : fmt::format("{} of {}", count, what));
    return parts.empty() ? "none" : fmt::to_string(fmt::join(parts, ", "));
  }
};

void add_ram(const std::vector<Parameter>& parameters, Contents& contents) {
  const auto value_of = [&](std::string_view name) {
    return std::ranges::find(parameters, name, &Parameter::name)->value;
  };
  contents.add_memory("RAM", value_of("DEPTH"), value_of("WIDTH"));
}

void add_contents(const Module& module, Contents& contents) {
  const std::vector<bool> is_live = live_cells(module);
  for (Net net = 0; net < module.cells.size(); ++net) {
    const Cell& cell = module.cells[net];
    if (!is_live[net]) continue;
    if (cell.gate == Gate::Multiply) ++contents.multipliers;
    if (!cell.unit) continue;
    if (!cell.unit->contents.empty())
      contents.add_memory("ROM", std::ssize(cell.unit->contents), cell.range.bits());
    if (cell.unit->module == "kpnc_ram") add_ram(cell.unit->parameters, contents);
    if (cell.unit->module.starts_with("kpnc_float_")) ++contents.float_operators;
    if (cell.unit->module == "kpnc_float_multiply") ++contents.multipliers;
  }
  for (const Instance& instance : module.instances) {
    if (instance.module == "kpnc_ram" || instance.module == "kpnc_local_memory")
      add_ram(instance.parameters, contents);
  }
}

void add_bottleneck(const Circuit& circuit, ReportSection& section) {
  const auto slowest = std::ranges::max_element(
      circuit.processes, {}, [](const ProcessPart& part) { return part.cycles.value_or(INT64_MAX); });
  if (slowest == circuit.processes.end()) return;
  const int64_t transfers = longest_stream(circuit).transfers;
  const bool keeps_up = slowest->cycles && *slowest->cycles <= transfers;
  const std::string pace = slowest->cycles ? fmt::format(", with {} cycles a frame", *slowest->cycles) : "";
  const std::string cause =
      slowest->obstacle ? fmt::format(": in {}, {}", place_in(circuit.kernel, slowest->obstacle->location),
                                      slowest->obstacle->text)
                        : "";
  section.lines.emplace_back(
      keeps_up ? fmt::format("The bottleneck is the longest stream, with {} transfers a frame.", transfers)
               : fmt::format("The bottleneck is {} in {}{}{}.", slowest->name,
                             place_in(circuit.kernel, slowest->location), pace, cause));
  if (!keeps_up) section.fields.push_back({"/hardware/bottleneck", slowest->name});
  if (slowest->cycles) section.fields.push_back({"/hardware/cycles", *slowest->cycles});
}

ReportSection parts_section(const Circuit& circuit) {
  ReportSection section{.title = "Hardware",
                        .legend =
                            "The initiation interval is the most cycles from one iteration of a process to "
                            "the next, and the latency is the depth of its pipeline. A frame is one call of "
                            "the kernel. Memories are words x bits.",
                        .is_asked_for = true};
  if (circuit.machine)
    section.legend += " This design is made of state machines, each of which is listed as a process.";
  std::vector<TableRow> table = {{"process", "line", "initiation interval", "latency", "cycles a frame",
                                  "multipliers", "float operators", "memories"}};
  for (const ProcessPart& part : circuit.processes) {
    Contents contents;
    for (const Module* module : modules_in(part)) add_contents(*module, contents);
    const std::string field = fmt::format("/hardware/processes/{}/", table.size() - 1);
    table.push_back({part.name, line_cell(circuit.kernel, part.location), std::to_string(part.interval),
                     std::to_string(part.stages),
                     part.cycles ? std::to_string(*part.cycles) : "data-dependent",
                     std::to_string(contents.multipliers), std::to_string(contents.float_operators),
                     contents.memories_text()});
    section.fields.insert(section.fields.end(), {{field + "name", part.name},
                                                 {field + "line", int64_t{part.location.line}},
                                                 {field + "interval", int64_t{part.interval}},
                                                 {field + "latency", int64_t{part.stages}},
                                                 {field + "multipliers", contents.multipliers},
                                                 {field + "float_operators", contents.float_operators},
                                                 {field + "memory_bits", contents.memory_bits}});
    if (part.cycles) section.fields.push_back({field + "cycles", *part.cycles});
  }
  section.lines = {ReportTable{table}};
  Contents between;
  for (const ChannelPart& channel : circuit.channels) {
    if (channel.is_in_ram) between.add_memory("RAM", channel.capacity, channel.width);
  }
  section.lines.emplace_back(fmt::format("Memories between processes: {}.", between.memories_text()));
  section.fields.push_back({"/hardware/channel_memory_bits", between.memory_bits});
  add_bottleneck(circuit, section);
  return section;
}

}  // namespace

std::vector<ReportSection> hardware_sections(const Circuit& circuit) {
  if (!circuit.budget) return {parts_section(circuit)};
  return {budget_section(circuit), parts_section(circuit)};
}

}  // namespace kpnc
