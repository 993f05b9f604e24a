#include "backend/hls/shell.hpp"

#include <algorithm>

#include "backend/hls/declarations.hpp"
#include "backend/hls/widths.hpp"
#include "model/circuit/ports.hpp"
#include "model/machine/machine.hpp"

namespace kpnc::hls {
namespace {

// A longer array stays a RAM behind AXI4-Lite, which gives one element in a cycle.
constexpr int64_t kLongestInRegisters = 64;

}  // namespace

std::vector<Note> failures_of(const Circuit& circuit) {
  std::vector<Note> failures;
  for (const c::Failure& failure : c::failures_of(circuit.kernel))
    failures.push_back({failure.location, without_values(failure.message)});
  for (size_t at = 0; circuit.machine && at < circuit.machine->sections.size(); ++at) {
    for_each_region(circuit.machine->sections[at].frame, [&](const Region& region) {
      if (region.kind == Region::Kind::Fail)
        failures.push_back({region.location, without_values(region.message)});
    });
  }
  // The check of the size registers has the last error bit.
  if (has_size_registers(circuit)) failures.push_back(circuit.errors.back());
  return failures;
}

void RegionCall::add(const std::string& parameter, const std::string& argument) {
  parameters.push_back(parameter);
  arguments.push_back(argument);
}

void RegionCall::add_stream(const std::string& type, const std::string& name) {
  add(stream_parameter(type, name), name);
}

std::string RegionCall::head() const {
  return fmt::format("static void {}({})", function, c::join(parameters));
}

std::string RegionCall::statement() const {
  return fmt::format("KPNC_PROCESS({}, {});", function, c::join(arguments));
}

Shell::Shell(const Circuit& circuit, Control control)
    : circuit_(circuit), control_(control), scope_(own_names()), top_(scope_.claim(circuit.kernel.name)) {
  for (const char* own : {"check_sizes", "collect_errors", "error", "failed", "failures", "frame", "video"})
    scope_.claim(own);
  for (const bool is_output : {false, true}) {
    for (const StreamPort& port : circuit.streams) {
      if (port.is_output == is_output) add_stream(port);
    }
  }
  for (const RegisterPort& port : circuit.registers.ports) {
    registers_.push_back(scope_.claim(port.variable));
    if (!port.array) sizes_[port.variable] = "int64_t{" + registers_.back() + "}";
  }
}

void Shell::add_stream(const StreamPort& port) {
  const std::string name = scope_.claim(port.name),
                    token = lanes_type(c::type_name(port.type), port.lanes.size());
  Stream& stream = streams_.emplace_back(Stream{&port, name, token, token, name});
  if (!port.is_video && !(port.is_output && control_ == Control::FreeRunning)) return;
  stream.transfer =
      fmt::format("ap_axiu<{}, {:d}, 0, 0>", port.bits() * std::ssize(port.lanes), port.is_video);
  stream.inner = scope_.claim((port.is_output ? "to_" : "from_") + name);
  stream.adapter = scope_.claim((port.is_output ? "write_" : "read_") + name);
}

const Shell::Stream* Shell::stream_of(size_t array, bool is_output) const {
  const auto found = std::ranges::find_if(streams_, [&](const Stream& stream) {
    return stream.port->array == array && stream.port->is_output == is_output;
  });
  return found == streams_.end() ? nullptr : &*found;
}

std::string Shell::register_declaration(size_t port, std::string_view mark) const {
  const RegisterPort& setting = circuit_.registers.ports[port];
  const std::string type = c::type_name(setting.type), &name = registers_[port];
  if (setting.count == 1) return fmt::format("{}{} {}", type, mark, name);
  return fmt::format("{} {}[{}]", type, mark.empty() ? name : fmt::format("({}{})", mark, name),
                     setting.count);
}

std::string Shell::error_type() const {
  return circuit_.errors.empty() ? "" : fmt::format("ap_uint<{}>", circuit_.errors.size());
}

std::string Shell::element(size_t array, const std::string& offset) const {
  const RegisterPort* port = circuit_.registers.find(array);
  if (port == nullptr) return c::literal(circuit_.kernel.arrays[array].type);  // It has no elements.
  const std::string& name = registers_[static_cast<size_t>(port - circuit_.registers.ports.data())];
  if (port->count == 1) return name;
  const bool is_constant = offset.find_first_not_of("0123456789") == std::string::npos;
  if (is_constant && std::stoll(offset) < port->count) return fmt::format("{}[{}]", name, offset);
  return fmt::format("kpnc::element({}, {})", name, offset);
}

std::string Shell::signature() const {
  std::vector<std::string> parameters;
  for (const Stream& stream : streams_) parameters.push_back(stream_parameter(stream.transfer, stream.name));
  for (size_t at = 0; at < registers_.size(); ++at)
    parameters.push_back("const " + register_declaration(at, "&"));
  if (!circuit_.errors.empty()) parameters.push_back(error_type() + "& error");
  return fmt::format("void {}({})", top_, c::join(parameters));
}

std::string Shell::header() const {
  c::Writer out;
  cxx::print_title(out, circuit_.kernel, "The HLS interface");
  out.line("#pragma once");
  out.blank();
  out.line("#include \"kpnc_math.h\"\n\n#include \"kpnc_axis.hpp\"");
  out.blank();
  out.comment("A call takes one frame from each s_axis stream, and gives one to each m_axis stream.");
  for (const Stream& stream : streams_) {
    const StreamPort& port = *stream.port;
    std::vector<std::string> extents;
    for (const IndexExpr& extent : port.extents) extents.push_back(to_string(extent));
    out.comment(fmt::format("  {}: {}, {} {} by {}, {} in a transfer.", stream.name, port.variable,
                            extents.empty() ? "1" : c::join(extents, " x "), port.type.name(),
                            name_of(port.order), port.lanes.size()));
  }
  for (size_t at = 0; at < registers_.size(); ++at) {
    const RegisterPort& port = circuit_.registers.ports[at];
    out.comment(port.array ? fmt::format("  {}: in registers, by {}.", registers_[at], name_of(port.order))
                           : fmt::format("  {}: a size from {} to {}.", registers_[at], port.values.low,
                                         port.values.high));
  }
  for (size_t bit = 0; bit < circuit_.errors.size(); ++bit) {
    const Note& error = circuit_.errors[bit];
    out.comment(fmt::format("  error, bit {}: {}: {}", bit, c::short_place(error.location), error.text));
  }
  out.line("{};", signature());
  return out.text();
}

void Shell::print_prologue(c::Writer& out) const {
  cxx::print_title(out, circuit_.kernel, "The HLS dataflow design");
  out.line("#include \"{}.hpp\"", top_);
  out.blank();
  print_failures(out);
}

void Shell::print_failures(c::Writer& out) const {
  const std::vector<Note> failures = failures_of(circuit_);
  if (failures.empty()) return;
  out.comment("An error in the kernel ends a simulation. Hardware sets its bit of `error`, and goes on.");
  out.line(
      "#if defined(__SYNTHESIS__) || defined(KPNC_GO_ON)\n#define kpnc_stop(number) (void)(number)\n#else");
  out.line("#include \"kpnc_bench.hpp\"");
  out.open("KPNC_UNUSED static void kpnc_stop(int number)");
  out.open("static const char* const messages[] =");
  for (const Note& failure : failures)
    out.line("{},", c::string_literal(c::short_place(failure.location) + ": error: " + failure.text));
  out.close(";");
  out.line("kpnc::fail(number, messages[number - 1]);");
  out.close();
  out.line("#endif");
  if (circuit_.errors.empty()) {
    out.line("#define kpnc_fail(number) kpnc_stop(number)");
    return out.blank();
  }
  out.open("KPNC_UNUSED static void kpnc_flag({}& failed, int number)", error_type());
  for (size_t at = 0; at < failures.size(); ++at) {
    // A failure without a bit has been proved impossible.
    const auto bit = std::ranges::find_if(
        circuit_.errors, [&](const Note& error) { return is_same_check(error, failures[at]); });
    if (bit != circuit_.errors.end())
      out.line("if (number == {}) failed.set({});", at + 1, bit - circuit_.errors.begin());
  }
  out.line("kpnc_stop(number);");
  out.close();
  out.line("#define kpnc_fail(number) kpnc_flag(failed, number)");
  out.blank();
}

std::vector<size_t> Shell::registers_among(const std::set<size_t>& arrays) const {
  std::vector<size_t> ports;
  for (size_t at = 0; at < registers_.size(); ++at) {
    const std::optional<size_t>& array = circuit_.registers.ports[at].array;
    if (!array || arrays.contains(*array)) ports.push_back(at);
  }
  return ports;
}

void Shell::pass_registers(RegionCall& call, const std::set<size_t>& arrays) const {
  for (const size_t at : registers_among(arrays))
    call.add("KPNC_UNUSED const " + register_declaration(at, "&"), registers_[at]);
}

void Shell::pass_errors(RegionCall& call) {
  if (circuit_.errors.empty()) return;
  // No user's name starts like this.
  error_streams_.push_back("kpnc_errors_of_" + call.function);
  call.add(stream_parameter(error_type(), "failures"), error_streams_.back());
}

void Shell::print_start_of_checks(c::Writer& out) const {
  if (!circuit_.errors.empty()) out.line("{} failed = 0;", error_type());
}

void Shell::print_end_of_checks(c::Writer& out) const {
  if (!circuit_.errors.empty()) out.line("failures.write(failed);");
}

RegionCall Shell::print_adapter(c::Writer& out, const Stream& stream) const {
  const StreamPort& port = *stream.port;
  RegionCall call{stream.adapter};
  call.add_stream(stream.transfer, stream.name);
  call.add_stream(stream.token, stream.inner);
  pass_registers(call, {});
  c::Names scope = scope_;
  IndexSyntax syntax = c::index_syntax(sizes_);
  const size_t depth = out.depth();
  out.open("{}", call.head());
  if (port.is_video) {
    const std::string shape = to_string(port.extents[0], syntax) + ", " + to_string(port.extents[1], syntax);
    if (port.is_output) out.line("kpnc::write_video({}, {}, {});", stream.inner, stream.name, shape);
    if (!port.is_output) out.line("static kpnc::VideoReader<{}> video;", stream.token);
    if (!port.is_output) out.line("video.read({}, {}, {});", stream.name, stream.inner, shape);
  } else {
    IndexExpr is_last = 1;
    for (const Loop& loop : port.nest.loops) {
      const IndexExpr next = IndexExpr::counter(syntax.counters.size()) + loop.step;
      is_last = IndexExpr::make(IndexExpr::Kind::And,
                                {is_last, IndexExpr::make(IndexExpr::Kind::Gt, {next, loop.last})});
      syntax.counters.push_back(scope.numbered("i"));
    }
    c::open_nest(out, port.nest, syntax);
    out.line("#pragma HLS pipeline II=1 style=flp");
    out.line("{}.write(kpnc::transfer_of<{}>({}.read(), {}));", stream.name, stream.transfer, stream.inner,
             to_string(is_last, syntax));
  }
  out.close_to(depth);
  out.blank();
  return call;
}

RegionCall Shell::print_size_check(c::Writer& out) {
  RegionCall call{"check_sizes"};
  pass_registers(call, {});
  pass_errors(call);
  out.open("{}", call.head());
  print_start_of_checks(out);
  out.line("if (!({})) kpnc_fail({});",
           to_string(index_test(circuit_.kernel.context, all_parameters()), c::index_syntax(sizes_)),
           failures_of(circuit_).size());
  print_end_of_checks(out);
  out.close();
  out.blank();
  return call;
}

RegionCall Shell::print_error_collector(c::Writer& out) const {
  RegionCall call{"collect_errors"};
  for (const std::string& stream : error_streams_) call.add_stream(error_type(), stream);
  call.add(error_type() + "& error", "error");
  out.open("{}", call.head());
  out.line("static {} failed = 0;\n#pragma HLS reset variable=failed", error_type());
  for (const std::string& stream : error_streams_) out.line("failed |= {}.read();", stream);
  out.line("error = failed;");
  out.close();
  out.blank();
  return call;
}

void Shell::print_interface(c::Writer& out) const {
  for (const Stream& stream : streams_) out.line("#pragma HLS interface mode=axis port={}", stream.name);
  for (size_t at = 0; at < registers_.size(); ++at) {
    const int64_t count = circuit_.registers.ports[at].count;
    out.line("#pragma HLS interface mode=s_axilite port={}", registers_[at]);
    out.line("#pragma HLS stable variable={}", registers_[at]);
    if (count > 1 && count <= kLongestInRegisters)
      out.line("#pragma HLS array_partition variable={} type=complete", registers_[at]);
  }
  if (!circuit_.errors.empty()) out.line("#pragma HLS interface mode=ap_vld port=error");
  if (control_ == Control::FreeRunning) {
    out.line("#pragma HLS interface mode=ap_ctrl_none port=return");
  } else if (!registers_.empty()) {
    out.line("#pragma HLS interface mode=s_axilite port=return");
  }
}

void Shell::print_top(c::Writer& out, const Inside& inside) {
  std::vector<RegionCall> before, after;
  if (has_size_registers(circuit_)) before.push_back(print_size_check(out));
  for (const Stream& stream : streams_) {
    if (!stream.adapter.empty())
      (stream.port->is_output ? after : before).push_back(print_adapter(out, stream));
  }
  if (!circuit_.errors.empty()) after.push_back(print_error_collector(out));
  out.open("{}", signature());
  print_interface(out);
  out.line("#pragma HLS dataflow disable_start_propagation");
  for (const Stream& stream : streams_) {
    if (!stream.adapter.empty()) inside.declare_stream(stream.token, stream.inner);
  }
  for (const std::string& stream : error_streams_) inside.declare_stream(error_type(), stream);
  inside.declare_the_rest();
  out.blank();
  for (const RegionCall& call : before) out.line("{}", call.statement());
  for (const std::string& call : inside.calls) out.line("{}", call);
  for (const RegionCall& call : after) out.line("{}", call.statement());
  out.line("KPNC_END_OF_REGION;");
  out.close();
}

}  // namespace kpnc::hls
