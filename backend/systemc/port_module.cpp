#include "backend/systemc/port_module.hpp"

namespace kpnc::systemc {
namespace {

std::string module_class(const Circuit& circuit) { return circuit.top.name + "_module"; }

// The top module's ports, with the lanes of each joined into one.
std::vector<Port> signals_of(const Circuit& circuit) {
  std::vector<Port> signals;
  for (Port port : circuit.top.ports) {
    port.bits *= port.lanes;
    if (port.lane == 0) signals.push_back(std::move(port));
  }
  return signals;
}

std::string type_of(int bits) {
  return bits == 1 ? "bool" : fmt::format("sc_dt::{}<{}>", bits <= 64 ? "sc_uint" : "sc_bv", bits);
}

// The name as Verilator mangles it: it reserves "__" for itself.
std::string verilated_name(std::string name) {
  for (size_t at = 0; (at = name.find("__", at)) != std::string::npos; at += 6) name.replace(at, 2, "___05F");
  return name;
}

std::string module_text(const Circuit& circuit) {
  const std::vector<Port> signals = signals_of(circuit);
  const std::string name = module_class(circuit);
  c::Writer out;
  cxx::print_title(out, circuit.kernel, "The SystemC module");
  out.comment("It has the ports and the cycles of the RTL in rtl/, which it runs through Verilator.");
  out.comment("rtl/manifest.json describes the streams, the registers and the bits of `error`.");
  out.line("#pragma once");
  out.blank();
  out.line("#include \"{}.h\"\n#include \"kpnc_ports.hpp\"", verilated_class(circuit));
  out.blank();
  out.open("struct {} : sc_core::sc_module", name);
  for (const Port& port : signals)
    out.line("sc_core::sc_{0}<{1}> {2}{{\"{2}\"}};", port.is_output ? "out" : "in", type_of(port.bits),
             port.name);
  out.blank();
  out.line("using SC_CURRENT_USER_MODULE = {};", name);
  out.open("explicit {}(const sc_core::sc_module_name& name) : sc_module(name)", name);
  out.line("SC_METHOD(evaluate);");
  for (const Port& port : signals) {
    if (!port.is_output) out.line("sensitive << {};", port.name);
  }
  out.close();
  out.blank();
  out.open("void trace_ports(sc_core::sc_trace_file* waves) const");
  for (const Port& port : signals) out.line("sc_core::sc_trace(waves, {0}, {0}.name());", port.name);
  out.close();
  out.blank();
  out.line("private:");
  out.open("void evaluate()");
  for (const Port& port : signals) {
    if (!port.is_output) out.line("kpnc::drive(rtl_.{}, {}.read());", verilated_name(port.name), port.name);
  }
  out.line("rtl_.eval();");
  for (const Port& port : signals) {
    if (port.is_output) out.line("kpnc::show({}, rtl_.{});", port.name, verilated_name(port.name));
  }
  out.close();
  out.blank();
  out.line("{} rtl_{{name()}};", verilated_class(circuit));
  out.close(";");
  return out.text();
}

void print_stream(c::Writer& out, const StreamPort& stream, const cxx::StreamRun& run) {
  const std::string& name = stream.name;
  out.line("sc_core::sc_signal<{}> {}_tdata;", type_of(stream.bits() * static_cast<int>(stream.lanes.size())),
           name);
  out.line("kpnc::StreamEnd& {0}_end = ports.add_{1}({0}_tdata, {2}, {3}, {4});", name,
           stream.is_output ? "sink" : "source", cxx::stream_elements(stream, run), stream.transfers,
           cxx::line_of(stream));
  if (stream.is_video) out.line("{}_end.is_video = true;", name);
  out.line("dut.{0}_tdata({0}_tdata);", name);
  std::vector<std::string_view> wires = {"tvalid", "tready"};
  if (stream.is_video) wires.emplace_back("tuser");
  if (stream.is_video || stream.is_output) wires.emplace_back("tlast");
  for (const std::string_view wire : wires) out.line("dut.{0}_{1}({0}_end.{1});", name, wire);
  out.blank();
}

void print_registers(c::Writer& out, const Circuit& circuit, const cxx::StreamRun& run) {
  constexpr std::string_view kBus = "s_axi_";
  for (const Port& port : circuit.top.ports) {
    if (port.name.starts_with(kBus))
      out.line("dut.{}(ports.s_axi.{});", port.name, port.name.substr(kBus.size()));
  }
  for (size_t at = 0; at < circuit.registers.ports.size(); ++at) {
    const RegisterPort& port = circuit.registers.ports[at];
    out.line("ports.s_axi.add({:#x}, {}, {}, {});", 4 * port.first_word,
             cxx::register_elements(circuit, at, run), port.count, run.frames);
  }
}

std::string bench_text(const Circuit& circuit, const cxx::Setup& setup, const cxx::StreamRun& run) {
  c::Writer out;
  cxx::print_title(out, circuit.kernel, "The SystemC test bench");
  out.line("#include \"{}.hpp\"\n#include \"kpnc_port_bench.hpp\"", module_class(circuit));
  out.blank();
  out.open("int sc_main(int argc, char** argv)");
  out.line("kpnc::Bench bench(argc, argv, kpnc::Waves::OnRequest);");
  out.line("kpnc::PortBench ports(\"bench\", bench, {}, {}, {});", 1000 / setup.clock_mhz, run.frames,
           verilog::patience_for(circuit, static_cast<size_t>(circuit.registers.words)));
  out.line("{} dut(\"{}\");", module_class(circuit), circuit.top.name);
  out.line("dut.clk(ports.clk);");
  out.line("dut.rst_n(ports.rst_n);");
  out.blank();
  for (const StreamPort& stream : circuit.streams) print_stream(out, at_sizes(stream, run.sizes), run);
  print_registers(out, circuit, run);
  if (!circuit.errors.empty()) {
    out.line("sc_core::sc_signal<{}> error;", type_of(static_cast<int>(circuit.errors.size())));
    out.line("dut.error(error);");
    out.open("ports.watch(error,");
    for (const Note& error : circuit.errors)
      out.line("{},", c::string_literal(c::short_place(error.location) + ": error: " + error.text));
    out.close(");");
  }
  out.line("return ports.run([&](sc_core::sc_trace_file* waves) {{ dut.trace_ports(waves); }});");
  out.close();
  return out.text();
}

}  // namespace

std::string verilated_class(const Circuit& circuit) { return "V" + verilated_name(circuit.top.name); }

GeneratedFiles generate(const Circuit& circuit, const cxx::Setup& setup,
                        const std::optional<cxx::StreamRun>& run) {
  GeneratedFiles files = {{module_class(circuit) + ".hpp", module_text(circuit)}};
  const GeneratedFiles design = verilog::print_design(circuit);
  for (const auto& [name, text] : design) files["rtl/" + name] = text;
  for (const auto& [name, text] : verilog::print_handover(circuit, design, setup.clock_mhz)) {
    if (name.ends_with(".h")) files[name] = text;
  }
  if (run) files["testbench.cpp"] = bench_text(circuit, setup, *run);
  add_embedded(files, "runtime/systemc/kpnc_ports.hpp");
  add_embedded(files, "runtime/systemc/kpnc_port_bench.hpp");
  cxx::add_common_files(files, circuit.top.name, setup,
                        cxx::cmake_list("RTL_CLASS", {verilated_class(circuit)}),
                        "runtime/systemc/build_ports.cmake");
  return files;
}

}  // namespace kpnc::systemc
