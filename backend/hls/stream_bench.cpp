#include "backend/hls/stream_bench.hpp"

namespace kpnc::hls {
namespace {

// The statement that moves a frame.
std::string move_of(const Shell::Stream& stream, const StreamPort& port, const std::string& elements) {
  const std::string function = port.is_output ? "kpnc::receive" : "kpnc::send";
  const std::string arguments = fmt::format("{}, {}, {}", stream.name, elements, port.transfers);
  if (port.is_video)
    return fmt::format("{}_video<{}>({}, {});", function, stream.token, arguments, cxx::line_of(port));
  if (!stream.adapter.empty()) return fmt::format("{}_packet<{}>({});", function, stream.token, arguments);
  return fmt::format("{}({});", function, arguments);
}

}  // namespace

std::string print_stream_bench(const Shell& shell, const cxx::StreamRun& run) {
  const Circuit& circuit = shell.circuit();
  c::Names scope = shell.scope();
  c::Writer out;
  cxx::print_title(out, circuit.kernel, "The HLS test bench");
  out.line("#include \"{}.hpp\"\n#include \"kpnc_stream_bench.hpp\"", shell.top());
  out.blank();
  out.open("int main(int argc, char** argv)");
  out.line("kpnc::Bench bench(argc, argv);");
  std::vector<std::string> arguments, before, after;
  for (const Shell::Stream& stream : shell.streams()) {
    const StreamPort port = at_sizes(*stream.port, run.sizes);
    const std::string elements = scope.claim(stream.name + "_elements");
    out.line("auto* {} = {};", elements, cxx::stream_elements(port, run));
    out.line("hls::stream<{0}> {1}(\"{1}\");", stream.transfer, arguments.emplace_back(stream.name));
    (port.is_output ? after : before).push_back(move_of(stream, port, elements));
  }
  for (size_t at = 0; at < shell.registers().size(); ++at) {
    const std::string& name = arguments.emplace_back(shell.registers()[at]);
    const std::string elements = scope.claim(name + "_elements");
    out.line("auto* {} = {};", elements, cxx::register_elements(circuit, at, run));
    out.line("static {};", shell.register_declaration(at));
    before.push_back(fmt::format("kpnc::set_register({}, {});", name, elements));
  }
  if (!circuit.errors.empty()) {
    out.line("{} {} = 0;", shell.error_type(), arguments.emplace_back("error"));
    after.insert(after.begin(), "kpnc::check_errors(error);");
  }
  out.line("bench.start();");
  out.open("for (int64_t frame = 0; frame < {}; ++frame)", run.frames);
  for (const std::string& statement : before) out.line("{}", statement);
  out.line("KPNC_WATCH(kpnc::Scheduler::get().clear_traffic());");
  out.line("{}({});", shell.top(), c::join(arguments));
  for (const std::string& statement : after) out.line("{}", statement);
  out.close();
  out.line("KPNC_WATCH(kpnc::Scheduler::get().record_traffic(bench));");
  out.line("return bench.finish(\"\");");
  out.close();
  return out.text();
}

}  // namespace kpnc::hls
