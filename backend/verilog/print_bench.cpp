// The SystemVerilog test bench of a design, and its data files.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <sstream>
#include <utility>

#include "backend/c/writer.hpp"
#include "backend/verilog/print_module.hpp"
#include "backend/verilog/verilog.hpp"
#include "model/circuit/ports.hpp"

namespace kpnc::verilog {
namespace {

std::string hex_words(const StreamPort& stream, const RunData& data) {
  std::string text;
  for (const std::optional<size_t>& offset : lane_offsets(stream)) {
    // An unused input lane is all ones, to show that the design ignores it. An unused output lane must be
    // zero.
    uint64_t word = offset || stream.is_output ? 0 : UINT64_MAX >> (64 - stream.bits());
    if (offset)
      std::memcpy(&word, &data.arrays.at(stream.array).at(*offset), static_cast<size_t>(stream.type.bytes()));
    text += fmt::format("{:x}\n", word);
  }
  return text;
}

// The lines of settings.hex: frame, address and data, for each register word that differs from the frame
// before.
std::vector<std::string> settings_of(const Circuit& circuit, const std::vector<Frame>& frames) {
  std::vector<std::string> lines;
  std::map<int64_t, uint32_t> written;
  for (size_t frame = 0; frame < frames.size(); ++frame) {
    for (const RegisterPort& port : circuit.registers.ports) {
      const RunData& inputs = frames[frame].inputs;
      const auto bytes = static_cast<size_t>(std::min(port.type.bytes(), 4));
      for (int64_t at = 0; at < port.count * port.words_each(); ++at) {
        auto word = static_cast<uint32_t>(port.array ? 0 : inputs.parameters.at(port.variable));
        if (port.array)
          std::memcpy(&word, &inputs.arrays.at(*port.array).at(static_cast<size_t>(at) * bytes), bytes);
        const auto [known, is_new] = written.try_emplace(port.first_word + at, word);
        if (is_new || std::exchange(known->second, word) != word)
          lines.push_back(fmt::format("{:08x}{:08x}{:08x}\n", frame, 4 * (port.first_word + at), word));
      }
    }
  }
  return lines;
}

// The stream's signals, and the source that feeds it or the sink that checks it.
std::string stream_end(const StreamPort& stream, size_t frames, size_t checked) {
  const int exponent_bits = stream.type.kind == Kind::F64 ? 11 : stream.type.kind == Kind::F32 ? 8 : 0;
  const std::string of_sink =
      fmt::format(", .CHECKED({}), .EXPONENT({}), .HAS_USER({:d})", checked, exponent_bits, stream.is_video);
  return fmt::format(
      "  logic [{top_bit}:0] {name}_tdata;\n"
      "  logic {name}_tvalid, {name}_tready, {name}_tuser, {name}_tlast, {name}_done;\n{declaration}"
      "  kpnc_stream_{end} #(.NAME(\"{name}\"), .WIDTH({bits}), .LANES({lanes}), .COUNT({transfers}), "
      ".LINE({line}),"
      " .FRAMES({frames}){checks}) {name}_end (\n"
      "      .clk, .rst_n, .stall_percent, .is_done({name}_done){pace},\n"
      "      .tdata({name}_tdata), .tvalid({name}_tvalid), .tready({name}_tready), .tuser({name}_tuser), "
      ".tlast({name}_tlast));\n\n",
      fmt::arg("name", stream.name), fmt::arg("end", stream.is_output ? "sink" : "source"),
      fmt::arg("top_bit", stream.bits() * std::ssize(stream.lanes) - 1), fmt::arg("bits", stream.bits()),
      fmt::arg("lanes", stream.lanes.size()), fmt::arg("transfers", stream.transfers),
      fmt::arg("line", stream.is_video ? stream.shape[1] : stream.transfers), fmt::arg("frames", frames),
      fmt::arg("checks", stream.is_output ? of_sink : ""),
      fmt::arg("declaration", !stream.is_output ? fmt::format("  logic [31:0] {}_frames;\n", stream.name)
                              : stream.is_video ? ""
                                                : fmt::format("  assign {}_tuser = 1'b0;\n", stream.name)),
      fmt::arg("pace", stream.is_output
                           ? ""
                           : fmt::format(", .frames_allowed, .frames_sent({}_frames)", stream.name)));
}

std::string register_writer(const Circuit& circuit, size_t settings) {
  if (settings == 0) return "  assign frames_allowed = '1;\n";
  std::string text, sent = "'1";
  for (const Port& port : circuit.top.ports) {
    if (port.name.starts_with("s_axi_"))
      text += fmt::format("  logic [{}:0] {};\n", port.bits - 1, port.name);
  }
  for (const StreamPort& stream : circuit.streams) {
    if (!stream.is_output) sent = fmt::format("fewer({}_frames, {})", stream.name, sent);
  }
  return text + fmt::format(
                    "  function automatic logic [31:0] fewer(input logic [31:0] a, input logic [31:0] b);\n  "
                    "  fewer = a < b ? a : b;\n  endfunction\n"
                    "  kpnc_register_writer #(.COUNT({})) writer (.frames_sent({}), .*);\n",
                    settings, sent);
}

std::string error_watch(const Circuit& circuit) {
  if (circuit.errors.empty()) return "";
  return fmt::format(
      "  logic [{0}:0] error;\n  always @(posedge clk) for (int k = 0; k <= {0}; k++) if (rst_n && error[k]) "
      "$fatal(1, \"error bit %0d\", k);\n",
      circuit.errors.size() - 1);
}

std::string monitor(const ChannelPart& channel, size_t number) {
  const std::string memory = fmt::format("dut.{}_i.memory_i", channel.module->name);
  const std::string& kind = channel.module->instances[0].module;
  const std::string fifo = kind == "kpnc_fifo" ? memory : memory + ".tokens";
  const std::string fill =
      kind == "kpnc_reorder"
          ? fmt::format(
                ".frees({0}.in_valid && {0}.in_ready),\n      .span(32'($signed({{{0}.not_oldest_q - "
                "{0}.not_newest_q}})) + 1)",
                memory)
          : fmt::format(".frees({0}.out_valid && {0}.out_ready),\n      .span(32'd0)", fifo);
  return fmt::format(
      "  kpnc_channel_monitor #(.NUMBER({1})) monitor_{1} (\n      .clk, .rst_n, .is_end,\n"
      "      .in_valid({0}.in_valid), .in_ready({0}.in_ready),\n"
      "      .out_valid({0}.out_valid), .out_ready({0}.out_ready),\n      {2});\n",
      memory, number, fill);
}

std::string bench_module(const Circuit& circuit, size_t frames, size_t checked, size_t settings) {
  std::string text = fmt::format(
      "// A test bench for {0}. Generated by kpnc.\n"
      "`ifdef VERILATOR\nmodule {0}_bench (input logic clk);\n"
      "`else\nmodule {0}_bench;\n  logic clk = 1'b0;\n  always #5 clk = !clk;\n`endif\n"
      "  logic rst_n, is_end;\n  logic [31:0] stall_percent, frames_allowed;\n\n",
      circuit.top.name);
  std::vector<std::string> inputs{"1'b0"};
  std::vector<std::string> outputs{"1'b0"};
  std::vector<std::string> done{"1'b1"};
  for (const StreamPort& stream : circuit.streams) {
    text += stream_end(stream, frames, checked);
    (stream.is_output ? outputs : inputs).push_back(fmt::format("{0}_tvalid && {0}_tready", stream.name));
    done.push_back(stream.name + "_done");
  }
  text += register_writer(circuit, settings) + error_watch(circuit);
  text += fmt::format(
      "  {} dut (.*);\n\n  kpnc_bench_control #(.PATIENCE(64'd{})) control (\n      .clk, .rst_n, "
      ".stall_percent, .is_end,\n"
      "      .takes_input({}),\n      .gives_output({}),\n      .is_done({}));\n\n`ifdef KPNC_MONITORS\n",
      circuit.top.name, patience_for(circuit, settings), c::join(inputs, " || "), c::join(outputs, " || "),
      c::join(done, " && "));
  for (size_t number = 0; number < circuit.channels.size(); ++number) {
    if (circuit.channels[number].module) text += monitor(circuit.channels[number], number);
  }
  return text + "`endif\nendmodule\n";
}

}  // namespace

int64_t patience_for(const Circuit& circuit, size_t settings) {
  // Without a deadlock, some firing is always in flight. So the time of all firings, one after the other, is
  // a safe bound.
  constexpr int kCyclesOfAChannel = 16;
  constexpr int64_t kFiringsOfLoopsOnData = 20'000'000;
  constexpr int kCyclesOfASetting = 32;
  int64_t patience = 1000 + kCyclesOfASetting * (circuit.registers.words + static_cast<int64_t>(settings)) +
                     circuit.startup_cycles;
  for (const ProcessPart& process : circuit.processes) {
    const int64_t firings = process.cycles ? process.firings : kFiringsOfLoopsOnData;
    // An array never stalls.
    patience += process.elements.empty() ? firings * (process.stages + kCyclesOfAChannel)
                                         : *process.cycles + process.stages;
  }
  return patience;
}

GeneratedFiles print_bench(const Circuit& design, const std::vector<Frame>& frames) {
  GeneratedFiles files;
  Circuit circuit = design;
  for (StreamPort& stream : circuit.streams) stream = at_sizes(stream, frames[0].inputs.parameters);
  const std::vector<std::string> settings = settings_of(circuit, frames);
  const auto checked = std::count_if(frames.begin(), frames.end(),
                                     [](const Frame& frame) { return frame.expected.has_value(); });
  files[circuit.top.name + "_bench.sv"] =
      bench_module(circuit, frames.size(), static_cast<size_t>(checked), settings.size());
  for (const char* part : {"bench_control", "channel_monitor", "stream_sink", "stream_source"})
    add_embedded(files, fmt::format("runtime/verilog/kpnc_{}.sv", part));
  if (!settings.empty()) add_embedded(files, "runtime/verilog/kpnc_register_writer.sv");
  add_file_list(files, "bench.f");
  if (!settings.empty()) files["settings.hex"] = c::join(settings, "");
  add_embedded(files, "runtime/verilog/verilator_main.cpp");
  for (const StreamPort& stream : circuit.streams) {
    for (const Frame& frame : frames) {
      if (!stream.is_output || frame.expected)
        files[stream.name + ".hex"] += hex_words(stream, stream.is_output ? *frame.expected : frame.inputs);
    }
  }
  return files;
}

std::string output_file(const StreamPort& stream) { return stream.name + ".out.hex"; }

std::vector<std::vector<std::byte>> parse_output(const StreamPort& stream, const std::string& text,
                                                 size_t frames) {
  const auto size = static_cast<size_t>(stream.type.bytes());
  std::vector all(frames, std::vector<std::byte>(static_cast<size_t>(stream.count) * size));
  std::istringstream words(text);
  const std::vector<std::optional<size_t>> offsets = lane_offsets(stream);
  for (std::vector<std::byte>& bytes : all) {
    for (const std::optional<size_t>& offset : offsets) {
      uint64_t word = 0;
      ensure(static_cast<bool>(words >> std::hex >> word), "the test bench writes every element");
      if (offset) std::memcpy(&bytes.at(*offset), &word, size);
    }
  }
  return all;
}

}  // namespace kpnc::verilog
