#include "backend/cxx/stream_data.hpp"

#include <algorithm>
#include <cstring>

#include "model/circuit/ports.hpp"

namespace kpnc::cxx {
namespace {

void append_bytes(std::string& file, const void* bytes, size_t count) {
  file.append(static_cast<const char*>(bytes), count);
}

std::string stream_file(const StreamPort& stream, const std::vector<verilog::Frame>& frames) {
  const auto size = static_cast<size_t>(stream.type.bytes());
  const std::vector<std::optional<size_t>> offsets = lane_offsets(stream);
  std::string file;
  for (const verilog::Frame& frame : frames) {
    const std::vector<std::byte>& array =
        (stream.is_output ? *frame.expected : frame.inputs).arrays.at(stream.array);
    for (const std::optional<size_t>& offset : offsets) {
      if (offset) append_bytes(file, &array.at(*offset), size);
      if (!offset) file.append(size, '\0');
    }
  }
  return file;
}

std::string register_file(const RegisterPort& port, const std::vector<verilog::Frame>& frames) {
  std::string file;
  for (const verilog::Frame& frame : frames) {
    if (port.array) {
      const std::vector<std::byte>& array = frame.inputs.arrays.at(*port.array);
      append_bytes(file, array.data(), array.size());
    } else {
      const auto size = static_cast<uint32_t>(frame.inputs.parameters.at(port.variable));
      append_bytes(file, &size, sizeof size);
    }
  }
  return file;
}

}  // namespace

std::string register_stem(const Circuit& circuit, size_t port) {
  return "s_axi_" + distinct_identifier(circuit.registers.ports[port].variable, port);
}

GeneratedFiles stream_files(const Circuit& circuit, const std::vector<verilog::Frame>& frames) {
  const bool has_results =
      std::ranges::all_of(frames, [](const verilog::Frame& frame) { return frame.expected.has_value(); });
  GeneratedFiles files;
  for (const StreamPort& stream : circuit.streams) {
    if (stream.is_output && !has_results) continue;
    files[fmt::format("data/{}.{}", stream.name, stream.is_output ? "expected" : "in")] =
        stream_file(at_sizes(stream, frames[0].inputs.parameters), frames);
  }
  for (size_t at = 0; at < circuit.registers.ports.size(); ++at)
    files[fmt::format("data/{}.in", register_stem(circuit, at))] =
        register_file(circuit.registers.ports[at], frames);
  return files;
}

std::vector<std::vector<std::byte>> arrays_in(const StreamPort& stream, std::string_view file,
                                              size_t frames) {
  const auto size = static_cast<size_t>(stream.type.bytes());
  const std::vector<std::optional<size_t>> offsets = lane_offsets(stream);
  ensure(file.size() == frames * offsets.size() * size, "the test bench writes every element");
  std::vector arrays(frames, std::vector<std::byte>(static_cast<size_t>(stream.count) * size));
  for (std::vector<std::byte>& array : arrays) {
    for (const std::optional<size_t>& offset : offsets) {
      if (offset) std::memcpy(&array.at(*offset), file.data(), size);
      file.remove_prefix(size);
    }
  }
  return arrays;
}

std::string stream_elements(const StreamPort& stream, const StreamRun& run) {
  return fmt::format("bench.{}<{}>(\"{}\", {})", stream.is_output ? "output" : "input",
                     c::type_name(stream.type), stream.name,
                     stream.transfers * std::ssize(stream.lanes) * static_cast<int64_t>(run.frames));
}

std::string register_elements(const Circuit& circuit, size_t port, const StreamRun& run) {
  const RegisterPort& setting = circuit.registers.ports[port];
  return fmt::format("bench.input<{}>(\"{}\", {})", c::type_name(setting.type), register_stem(circuit, port),
                     setting.count * static_cast<int64_t>(run.frames));
}

int64_t line_of(const StreamPort& stream) { return stream.is_video ? stream.shape[1] : stream.transfers; }

}  // namespace kpnc::cxx
