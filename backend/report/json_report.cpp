// The report as JSON. docs/reports.md lists its fields.
#include <nlohmann/json.hpp>

#include "backend/report/report.hpp"
#include "backend/report/summary.hpp"

namespace kpnc {
namespace {

using Json = nlohmann::ordered_json;

Json size_json(const IndexExpr& size) {
  return size.constant() ? Json(*size.constant()) : Json(to_string(size));
}

Json location_json(const Location& location) {
  if (!location.file) return nullptr;
  return {{"file", location.file->path}, {"line", location.line}, {"column", location.column}};
}

Json process_json(const Network& network, const Process& process) {
  Json counters = Json::array();
  for (const Counter& counter : process.counters)
    counters.push_back({{"name", counter.name}, {"descending", counter.is_descending}});
  Json entry = {{"name", process.name},
                {"kind", name_of(process.kind)},
                {"domain", isl_text(process.domain)},
                {"counters", counters},
                {"lines", lines_of(process)}};
  if (const auto [loop, factor, offset] = process.striping; factor > 1)
    entry["striping"] = {{"loop", loop}, {"factor", factor}, {"offset", offset}};
  if (process.stream) {
    entry["array"] = network.kernel.arrays[process.stream->array].name;
    entry["order"] = name_of(process.stream->order);
  }
  return entry;
}

Json channel_json(const Network& network, const Channel& channel) {
  Json entry = {{"name", channel.name},
                {"producer", network.processes[channel.producer].name},
                {"consumer", network.processes[channel.consumer].name},
                {"type", channel.classification.type_name()},
                {"mapping", isl_text(channel.mapping)},
                {"size", size_json(channel.size)},
                {"min_size", size_json(channel.min_size)}};
  if (channel.is_order_only) return entry;
  entry["decided_by"] = {{"order", name_of(channel.classification.order_decided_by)},
                         {"multiplicity", name_of(channel.classification.multiplicity_decided_by)}};
  entry["reason"] = channel.reason;
  entry["token"] = channel.token.name();
  entry["variable"] = variable_of(network, channel);
  entry["written_at"] = location_json(channel.written_at);
  entry["read_at"] = location_json(channel.read_at);
  return entry;
}

Json traffic_json(const Traffic& traffic) {
  return {{"accesses", traffic.accesses}, {"memory", traffic.memory}};
}

}  // namespace

std::string json_report(const Network& network, const std::vector<ReportSection>& sections) {
  const Kernel& kernel = network.kernel;
  Json report = {{"version", 1},
                 {"kernel", kernel.name},
                 {"parameters", kernel.parameters},
                 {"context", isl_text(kernel.context)},
                 {"processes", Json::array()},
                 {"channels", Json::array()},
                 {"order_channels", Json::array()},
                 {"notes", Json::array()}};
  for (const Process& process : network.processes)
    report["processes"].push_back(process_json(network, process));
  for (const Channel& channel : network.channels)
    report[channel.is_order_only ? "order_channels" : "channels"].push_back(channel_json(network, channel));
  for (const Note& note : kernel.notes)
    report["notes"].push_back(
        {{"text", note.text}, {"name", note.name->name}, {"at", location_json(note.location)}});

  const Totals totals = totals_of(network);
  report["storage"] = {{"size", size_json(totals.size)}, {"min_size", size_json(totals.min_size)}};
  for (const DecidedBy level : {DecidedBy::Matrix, DecidedBy::Witness, DecidedBy::Ilp})
    report["questions"][std::string(name_of(level))] = totals.questions[static_cast<size_t>(level)];
  if (network.before_copy_propagation && network.after_copy_propagation) {
    report["copy_propagation"] = {{"before", traffic_json(*network.before_copy_propagation)},
                                  {"after", traffic_json(*network.after_copy_propagation)}};
  }
  for (const ReportSection& section : sections) {
    for (const ReportField& field : section.fields)
      std::visit([&](const auto& value) { report[Json::json_pointer(field.place)] = value; }, field.value);
  }
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace kpnc
