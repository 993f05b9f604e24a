#include "backend/hls/declarations.hpp"

#include <algorithm>

#include "backend/c/operations.hpp"
#include "backend/hls/widths.hpp"

namespace kpnc::hls {

c::Names own_names() {
  return {"ap_axiu", "ap_int", "ap_uint", "argc", "argv",        "await_tasks",
          "bench",   "done",   "go",      "kpnc", "start_tasks", "transfer"};
}

std::string stream_parameter(const std::string& type, const std::string& name) {
  return fmt::format("hls::stream<{}>& {}", type, name);
}

std::string Port::parameter() const { return stream_parameter(type, name); }

std::vector<std::string> Port::print_read(c::Writer& out) const {
  if (lanes == 1) return {name + ".read()"};
  out.line("const {} transfer = {}.read();", type, name);
  std::vector<std::string> elements;
  for (size_t lane = 0; lane < lanes; ++lane) elements.push_back(fmt::format("transfer.lane[{}]", lane));
  return elements;
}

void Port::print_write(c::Writer& out, const std::vector<std::string>& elements) const {
  if (lanes == 1) return out.line("{}.write({});", name, elements[0]);
  out.line("{} transfer;", type);
  for (size_t lane = 0; lane < lanes; ++lane) out.line("transfer.lane[{}] = {};", lane, elements[lane]);
  out.line("{}.write(transfer);", name);
}

Declarations::Declarations(const Network& network, c::Names outer)
    : scope(std::move(outer)),
      top(scope.claim(network.kernel.name)),
      functions(network.kernel, scope),
      arrays(cxx::claim_arrays(scope, network.kernel)) {
  for (const State& state : network.kernel.states) states.push_back(scope.claim(state.name + "_state"));
  for (size_t number = 0; number < network.processes.size(); ++number) {
    const Process& process = network.processes[number];
    bodies.push_back(scope.claim("process_" + process.name));
    if (!process.stream) continue;
    const Array& array = network.kernel.arrays[process.stream->array];
    const bool is_input = process.kind == NodeKind::Source;
    const size_t lanes = process.stream->lanes.size();
    ports.push_back({number, is_input, scope.claim((is_input ? "s_axis_" : "m_axis_") + array.name),
                     lanes_type(c::type_name(array.type), lanes), lanes});
  }
  std::stable_partition(ports.begin(), ports.end(), [](const Port& port) { return port.is_input; });
  for (const Channel& channel : network.channels) {
    streams.push_back(scope.claim("stream_" + channel.name));
    memories.push_back(scope.claim("memory_" + channel.name));
  }
}

const Port* Declarations::port_of(size_t process) const {
  const auto found = std::ranges::find(ports, process, &Port::process);
  return found == ports.end() ? nullptr : &*found;
}

}  // namespace kpnc::hls
