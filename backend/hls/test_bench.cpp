#include "backend/hls/test_bench.hpp"

#include "backend/c/operations.hpp"
#include "backend/cxx/firing.hpp"

namespace kpnc::hls {
namespace {

// Between a port and its array.
void print_transfers(c::Writer& out, const Network& network, const Declarations& declared,
                     const ParameterValues& sizes, const Port& port) {
  const Process& process = network.processes[port.process];
  cxx::Firing firing(out, declared.scope, network, port.process, sizes, {});
  const std::vector<StreamLane>& lanes = firing.control().lanes;
  const cxx::ArrayNames& array = declared.arrays[process.stream->array];
  std::vector<std::string> elements = firing.elements_in(port.is_input ? array.input : array.output);
  const size_t depth = out.depth();
  c::open_nest(out, firing.control().nest, firing.syntax());
  if (port.is_input) {
    for (size_t at = 0; at < lanes.size(); ++at) {
      if (lanes[at].when == 1) continue;
      elements[at] = fmt::format("({}) ? {} : {}", firing.text(lanes[at].when), elements[at],
                                 c::literal(process.operands[at]));
    }
    port.print_write(out, elements);
  } else {
    const std::vector<std::string> received = port.print_read(out);
    for (size_t at = 0; at < lanes.size(); ++at)
      firing.print_if(lanes[at].when, fmt::format("{} = {};", elements[at], received[at]));
  }
  out.close_to(depth);
}

}  // namespace

std::string print_test_bench(const Network& network, const Declarations& declared,
                             const ParameterValues& sizes) {
  c::Writer out;
  cxx::print_title(out, network.kernel, "The HLS test bench");
  out.line("#include \"{}.hpp\"\n#include \"kpnc_bench.hpp\"", declared.top);
  out.blank();
  out.open("int main(int argc, char** argv)");
  out.line("kpnc::Bench bench(argc, argv);");
  cxx::print_arrays(out, network.kernel, declared.arrays, sizes, {});
  std::vector<std::string> arguments;
  for (const Port& port : declared.ports) {
    out.line("hls::stream<{0}> {1}(\"{1}\");", port.type, arguments.emplace_back(port.name));
    if (port.is_input) print_transfers(out, network, declared, sizes, port);
  }
  out.line("bench.start();");
  out.line("{}({});", declared.top, c::join(arguments));
  for (const Port& port : declared.ports) {
    if (!port.is_input) print_transfers(out, network, declared, sizes, port);
  }
  out.line("KPNC_WATCH(kpnc::Scheduler::get().record_traffic(bench));");
  out.line("return bench.finish(\"\");");
  out.close();
  return out.text();
}

}  // namespace kpnc::hls
