// A design's modules as files, and its manifest.json.
#include <nlohmann/json.hpp>

#include "backend/verilog/print_module.hpp"
#include "backend/verilog/verilog.hpp"
#include "model/circuit/ports.hpp"

namespace kpnc::verilog {
namespace {

using Json = nlohmann::ordered_json;

void add_fixed_type(const std::vector<Binding>& bindings, const std::string& variable, Json& port) {
  for (const Binding& binding : bindings) {
    if (binding.fixed_type &&
        (variable == binding.name || (binding.imaginary && variable == binding.name + "_imag")))
      port.update({{"word_length", binding.fixed_type->word_length},
                   {"fraction_length", binding.fixed_type->fraction_length}});
  }
}

std::string manifest(const Circuit& circuit) {
  Json json = {{"version", 1},
               {"top", circuit.top.name},
               {"streams", Json::array()},
               {"registers", Json::array()},
               {"errors", Json::array()},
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
    add_fixed_type(stream.is_output ? circuit.kernel.results : circuit.kernel.arguments, stream.variable,
                   json["streams"].back());
    if (stream.is_video) json["streams"].back()["video"] = true;
    for (size_t at = 0; has_size_registers(circuit) && at < stream.extents.size(); ++at)
      json["streams"].back()["extents"].push_back(to_string(stream.extents[at]));
  }
  for (const RegisterPort& port : circuit.registers.ports) {
    json["registers"].push_back({{"variable", port.variable},
                                 {"class", port.type.name()},
                                 {"bits", 8 * port.type.bytes()},
                                 {"shape", port.shape.empty() ? std::vector<int64_t>{1, 1} : port.shape},
                                 {"order", name_of(port.order)},
                                 {"address", 4 * port.first_word},
                                 {"stride", 4 * port.words_each()}});
    add_fixed_type(circuit.kernel.arguments, port.variable, json["registers"].back());
    if (!port.array)
      json["registers"].back().update(
          {{"min", static_cast<int64_t>(port.values.low)}, {"max", static_cast<int64_t>(port.values.high)}});
  }
  for (const Note& error : circuit.errors)
    json["errors"].push_back(
        {{"bit", json["errors"].size()}, {"line", error.location.line}, {"message", error.text}});
  for (const ProcessPart& process : circuit.processes) {
    json["processes"].push_back({{"name", process.name},
                                 {"module", process.module.name},
                                 {"latency", process.stages},
                                 {"firings", process.firings},
                                 {"interval", process.interval}});
    for (const Module& element : process.elements)
      json["processes"].back()["elements"].push_back(element.name);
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
  for (const ProcessPart& process : circuit.processes) {
    add_module(files, process.module);
    for (const Module& element : process.elements) add_module(files, element);
  }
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
