#include <nlohmann/json.hpp>

#include "backend/verilog/print_module.hpp"
#include "backend/verilog/verilog.hpp"

namespace kpnc::verilog {
namespace {

using Json = nlohmann::ordered_json;

std::string manifest(const Circuit& circuit) {
  Json json = {{"version", 1},
               {"top", circuit.top.name},
               {"streams", Json::array()},
               {"processes", Json::array()},
               {"channels", Json::array()}};
  for (const StreamPort& stream : circuit.streams) {
    json["streams"].push_back({{"port", stream.name},
                               {"variable", stream.variable},
                               {"direction", stream.is_output ? "out" : "in"},
                               {"class", stream.type.name()},
                               {"bits", stream.bits()},
                               {"shape", stream.shape},
                               {"order", name_of(stream.order)},
                               {"elements", stream.count},
                               {"lanes", stream.lanes.size()},
                               {"transfers", stream.transfers}});
  }
  for (const ProcessPart& process : circuit.processes) {
    json["processes"].push_back({{"name", process.name},
                                 {"module", process.module.name},
                                 {"latency", process.stages},
                                 {"firings", process.firings}});
  }
  for (const ChannelPart& channel : circuit.channels) {
    json["channels"].push_back({{"name", channel.name},
                                {"module", channel.module ? Json(channel.module->name) : Json()},
                                {"type", channel.type},
                                {"bits", channel.width},
                                {"size", channel.capacity}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

GeneratedFiles print_design(const Circuit& circuit) {
  GeneratedFiles files;
  add_module(files, circuit.top);
  for (const ProcessPart& process : circuit.processes) add_module(files, process.module);
  for (const ChannelPart& channel : circuit.channels) {
    if (channel.module) add_module(files, *channel.module);
  }
  for (const ProcessPart& process : circuit.processes) {
    for (const Net net : custom_cells(process.module))
      add_custom_files(files, *process.module.cells[net].unit->custom);
  }
  add_file_list(files, "files.f");
  files["manifest.json"] = manifest(circuit);
  return files;
}

}  // namespace kpnc::verilog
