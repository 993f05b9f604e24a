#include "backend/hls/hls.hpp"

#include <algorithm>
#include <set>

#include "backend/bench/firing.hpp"
#include "backend/report/summary.hpp"

namespace kpnc::hls {
namespace {

c::Names own_names() {
  return {"argc", "argv", "await_tasks", "bench", "done", "go", "kpnc", "start_tasks", "transfer"};
}

std::string tcl_list(const std::vector<std::string>& words) {
  std::string text = "[list";
  for (const std::string& word : words) {
    text += " \"";
    for (const char byte : word) {
      if (std::string_view("\"\\$[]").find(byte) != std::string_view::npos) text += '\\';
      text += byte;
    }
    text += '"';
  }
  return text + ']';
}

// The states that the process's calls may change.
std::set<size_t> states_of(const Kernel& kernel, const Process& process) {
  std::set<size_t> states;
  for (const ExprPtr& node : in_evaluation_order(roots_of(process))) {
    if (node->op == Op::Call && kernel.functions[node->slot].state)
      states.insert(*kernel.functions[node->slot].state);
  }
  return states;
}

class Printer {
 public:
  Printer(const Network& network, const DataflowRegion& region, const bench::Setup& setup)
      : network_(network),
        kernel_(network.kernel),
        region_(region),
        setup_(setup),
        top_(names_.claim(kernel_.name)),
        functions_(kernel_, names_),
        arrays_(bench::claim_arrays(names_, kernel_)),
        has_tasks_(std::ranges::count(region.is_task, true) != 0) {
    for (const State& state : kernel_.states) states_.push_back(names_.claim(state.name + "_state"));
    for (const Process& process : network.processes) {
      bodies_.push_back(names_.claim("process_" + process.name));
      const std::string array = process.stream ? kernel_.arrays[process.stream->array].name : "";
      ports_.push_back(process.stream
                           ? names_.claim((process.kind == NodeKind::Source ? "s_axis_" : "m_axis_") + array)
                           : "");
    }
    for (const Channel& channel : network.channels) {
      streams_.push_back(names_.claim("stream_" + channel.name));
      memories_.push_back(names_.claim("memory_" + channel.name));
    }
  }

  std::string header() const {
    c::Writer out;
    bench::print_title(out, kernel_, "The HLS interface");
    out.line("#pragma once");
    out.blank();
    out.line("#include \"kpnc_math.h\"\n\n#include \"kpnc_channels.hpp\"");
    out.blank();
    functions_.print_opaque_types(out, setup_.opaque_sizes);
    out.comment("A call takes one frame from each s_axis stream, and gives one to each m_axis stream.");
    for (const size_t at : ported())
      out.comment(fmt::format("  {} {}.", ports_[at], role_text(network_, network_.processes[at])));
    out.line("{};", signature());
    return out.text();
  }

  std::string design() const {
    c::Writer out;
    bench::print_title(out, kernel_, "The HLS dataflow design");
    out.line("#include \"{}.hpp\"", top_);
    out.blank();
    if (has_tasks_) out.line("#include <hls_task.h>");
    if (has_tasks_ || std::ranges::any_of(network_.channels, &Channel::is_order_only))
      out.line("#include <hls_fence.h>");
    if (!c::failures_of(kernel_).empty()) {
      out.comment("An error in the kernel ends a simulation. Hardware goes on.");
      out.line("#ifdef __SYNTHESIS__\n#define kpnc_fail(number) (void)0\n#else\n#include \"kpnc_bench.hpp\"");
      bench::print_failures(out, kernel_);
      out.line("#endif");
    }
    out.blank();
    functions_.print_operator_files(out);
    functions_.print_state_types(out);
    print_states(out);
    functions_.print_functions(out);
    for (const size_t at : region_.order) print_process(out, at);
    print_top(out);
    return out.text();
  }

  std::string test_bench() const {
    c::Writer out;
    bench::print_title(out, kernel_, "The HLS test bench");
    out.line("#include \"{}.hpp\"\n#include \"kpnc_bench.hpp\"", top_);
    out.blank();
    out.open("int main(int argc, char** argv)");
    out.line("kpnc::Bench bench(argc, argv);");
    bench::print_arrays(out, kernel_, arrays_, setup_.sizes, {});
    std::vector<std::string> arguments;
    for (const size_t at : ported()) {
      out.line("hls::stream<{0}> {1}(\"{1}\");", transfer_type(at), arguments.emplace_back(ports_[at]));
      if (network_.processes[at].kind == NodeKind::Source) print_transfer(out, at);
    }
    out.line("bench.start();");
    out.line("{}({});", top_, c::join(arguments));
    for (const size_t at : ported()) {
      if (network_.processes[at].kind == NodeKind::Sink) print_transfer(out, at);
    }
    out.line("KPNC_WATCH(kpnc::Scheduler::get().record_traffic(bench));");
    out.line("return bench.finish(\"\");");
    out.close();
    return out.text();
  }

 private:
  // The sources and sinks.
  std::vector<size_t> ported() const {
    std::vector<size_t> processes;
    for (const NodeKind kind : {NodeKind::Source, NodeKind::Sink}) {
      for (size_t at = 0; at < ports_.size(); ++at) {
        if (network_.processes[at].kind == kind) processes.push_back(at);
      }
    }
    return processes;
  }

  size_t lanes_of(size_t process) const {
    const std::optional<Stream>& stream = network_.processes[process].stream;
    return stream ? stream->lanes.size() : 0;
  }

  std::string transfer_type(size_t process) const {
    const std::string element = c::type_name(kernel_.arrays[network_.processes[process].stream->array].type);
    return lanes_of(process) == 1 ? element : fmt::format("kpnc::Lanes<{}, {}>", element, lanes_of(process));
  }

  // These two move one transfer through the port of a source or sink. The first returns its lanes.
  std::vector<std::string> print_port_read(c::Writer& out, size_t process) const {
    if (lanes_of(process) == 1) return {ports_[process] + ".read()"};
    out.line("const {} transfer = {}.read();", transfer_type(process), ports_[process]);
    std::vector<std::string> lanes;
    for (size_t lane = 0; lane < lanes_of(process); ++lane)
      lanes.push_back(fmt::format("transfer.lane[{}]", lane));
    return lanes;
  }

  void print_port_write(c::Writer& out, size_t process, const std::vector<std::string>& lanes) const {
    if (lanes.size() == 1) return out.line("{}.write({});", ports_[process], lanes[0]);
    out.line("{} transfer;", transfer_type(process));
    for (size_t at = 0; at < lanes.size(); ++at) out.line("transfer.lane[{}] = {};", at, lanes[at]);
    out.line("{}.write(transfer);", ports_[process]);
  }

  std::string signature() const {
    std::vector<std::string> parameters;
    for (const size_t at : ported())
      parameters.push_back(fmt::format("hls::stream<{}>& {}", transfer_type(at), ports_[at]));
    return fmt::format("void {}({})", top_, c::join(parameters));
  }

  int64_t size_of(const Channel& channel) const {
    constexpr int64_t kLargest = int64_t{1} << 30;
    const int64_t size = evaluate(at_sizes(channel.size, setup_.sizes));
    if (size <= kLargest) return size;
    throw UserError(
        channel.read_at,
        fmt::format("channel {} needs {} tokens, and HLS takes at most {}", channel.name, size, kLargest),
        "Use smaller sizes.");
  }

  std::string stream_type(const Channel& channel) const {
    if (!channel.window) return bench::token_type(channel);
    const bool is_narrow = evaluate(at_sizes(position_count(network_, channel), setup_.sizes)) <= INT32_MAX;
    return fmt::format("kpnc::Placed<{}, {}>", bench::token_type(channel), is_narrow ? "int32_t" : "int64_t");
  }

  // The channels to and from other processes.
  std::vector<size_t> streams_of(size_t process) const {
    std::vector<size_t> channels;
    for (const auto end : {&Channel::consumer, &Channel::producer}) {
      for (size_t at = 0; at < streams_.size(); ++at) {
        if (!network_.channels[at].is_self() && network_.channels[at].*end == process) channels.push_back(at);
      }
    }
    return channels;
  }

  void print_transfer(c::Writer& out, size_t number) const {
    const Process& process = network_.processes[number];
    bench::Firing firing(out, names_, network_, number, setup_.sizes, {});
    const std::vector<StreamLane>& lanes = firing.control().lanes;
    const bench::ArrayNames& array = arrays_[process.stream->array];
    std::vector<std::string> elements =
        firing.elements_in(process.kind == NodeKind::Source ? array.input : array.output);
    const size_t depth = out.depth();
    c::open_nest(out, firing.control().nest, firing.syntax());
    if (process.kind == NodeKind::Source) {
      for (size_t at = 0; at < lanes.size(); ++at) {
        if (lanes[at].when == 1) continue;
        elements[at] = fmt::format("({}) ? {} : {}", firing.text(lanes[at].when), elements[at],
                                   c::literal(process.operands[at]));
      }
      print_port_write(out, number, elements);
    } else {
      const std::vector<std::string> received = print_port_read(out, number);
      for (size_t at = 0; at < lanes.size(); ++at)
        firing.print_if(lanes[at].when, fmt::format("{} = {};", elements[at], received[at]));
    }
    out.close_to(depth);
  }

  void print_states(c::Writer& out) const {
    std::vector<size_t> users(states_.size());
    for (const Process& process : network_.processes) {
      for (const size_t state : states_of(kernel_, process)) ++users[state];
    }
    for (size_t at = 0; at < states_.size(); ++at) {
      if (users[at] > 1) {
        out.line(
            "#ifdef __SYNTHESIS__\n#error \"Several processes share {}, which only a simulation can "
            "do.\"\n#endif",
            states_[at]);
      }
      if (!functions_.state_type(at).empty())
        out.line("KPNC_UNUSED static {} {};", functions_.state_type(at), states_[at]);
    }
    out.blank();
  }

  void print_process(c::Writer& out, size_t number) const {
    const Process& process = network_.processes[number];
    std::vector<std::string> parameters;
    if (region_.is_task[number]) parameters = {"hls::stream<bool>& go", "hls::stream<bool>& done"};
    if (process.stream)
      parameters.push_back(fmt::format("hls::stream<{}>& {}", transfer_type(number), ports_[number]));
    for (const size_t at : streams_of(number))
      parameters.push_back(
          fmt::format("hls::stream<{}>& {}", stream_type(network_.channels[at]), streams_[at]));

    bench::Firing firing(out, names_, network_, number, setup_.sizes, {});
    bench::quote_process(out, network_, process);
    out.open("static void {}({})", bodies_[number], c::join(parameters));
    if (region_.is_task[number]) {
      out.line("KPNC_WATCH(kpnc::Scheduler::get().name_self(\"{}\"));", bodies_[number]);
      out.line("go.read();");
    }
    for (const InputPort& port : firing.control().inputs) print_memory(out, port.channel);
    const size_t depth = out.depth();
    c::open_nest(out, firing.control().nest, firing.syntax());
    if (!firing.control().nest.loops.empty()) out.line("#pragma HLS pipeline II=1 style=flp");
    print_fetches(out, firing);
    print_firing(out, firing, number);
    out.close_to(depth);
    if (region_.is_task[number]) out.line("done.write(true);");
    out.close();
    out.blank();
  }

  // What the reader keeps of a channel.
  void print_memory(c::Writer& out, size_t number) const {
    const Channel& channel = network_.channels[number];
    if (channel.is_self() || channel.window) {
      out.line("KPNC_MEMORY kpnc::{}<{}, {}> {};",
               !channel.window     ? "Ring"
               : channel.is_self() ? "Window"
                                   : "Reorderer",
               bench::token_type(channel), size_of(channel), memories_[number]);
      out.line("{}.start({});", memories_[number], c::string_literal(channel.name));
    } else if (channel.classification.has_multiplicity) {
      out.line("kpnc::Repeater<{}> {};", bench::token_type(channel), memories_[number]);
    }
  }

  // A loop inside the firing would keep it from being pipelined, so a turn that lacks a token is taken again.
  void print_fetches(c::Writer& out, const bench::Firing& firing) const {
    const std::vector<Loop>& loops = firing.control().nest.loops;
    for (const InputPort& port : firing.control().inputs) {
      const Channel& channel = network_.channels[port.channel];
      if (!channel.window || channel.is_self() || port.when == 0) continue;
      const std::string& memory = memories_[port.channel];
      out.open("{} ({}!{}.holds({}))", loops.empty() ? "while" : "if",
               port.when == 1 ? "" : "(" + firing.text(port.when) + ") && ", memory,
               firing.text(port.position));
      out.line("{}.fetch({});", memory, streams_[port.channel]);
      if (!loops.empty()) {
        out.line("{} -= {};  // Take this turn again.", firing.syntax().counters.back(), loops.back().step);
        out.line("continue;");
      }
      out.close();
    }
  }

  std::string read_of(const bench::Firing& firing, const InputPort& port) const {
    const Channel& channel = network_.channels[port.channel];
    const std::string& memory = memories_[port.channel];
    if (channel.window)
      return fmt::format("{}.read({}, {})", memory, firing.text(port.position), firing.text(port.keep_from));
    if (channel.is_self())
      return fmt::format("{}.read({})", memory, port.is_last_read == 1 ? "" : firing.text(port.is_last_read));
    if (!channel.classification.has_multiplicity) return streams_[port.channel] + ".read()";
    return fmt::format("{}.read({}, {})", memory, streams_[port.channel], firing.text(port.is_last_read));
  }

  std::string write_of(const bench::Firing& firing, const OutputPort& port) const {
    const Channel& channel = network_.channels[port.channel];
    const std::string& target = channel.is_self() ? memories_[port.channel] : streams_[port.channel];
    if (!channel.window) return fmt::format("{}.write({});", target, firing.value(port));
    if (channel.is_self())
      return fmt::format("{}.write({}, {});", target, firing.value(port), firing.text(port.position));
    return fmt::format("kpnc::write_at({}, {}, {});", target, firing.value(port), firing.text(port.position));
  }

  void print_firing(c::Writer& out, bench::Firing& firing, size_t number) const {
    const NodeKind kind = network_.processes[number].kind;
    firing.declare_operands(kind == NodeKind::Source ? print_port_read(out, number)
                                                     : std::vector<std::string>());
    for (const InputPort& port : firing.control().inputs)
      firing.print_if(port.when, fmt::format("{} = {};", firing.operand(port), read_of(firing, port)));
    firing.compute(functions_, states_);

    // Vitis may reorder the accesses to different streams, unless data or a fence ties them.
    std::vector<std::string> streams;
    bool needs_fence = region_.is_task[number];
    for (const size_t at : streams_of(number)) {
      streams.push_back(streams_[at]);
      needs_fence = needs_fence || network_.channels[at].is_order_only;
    }
    if (needs_fence && streams.size() > 1) out.line("hls::fence({});", c::join(streams));

    if (kind == NodeKind::Sink) {
      std::vector<std::string> lanes;
      for (size_t lane = 0; lane < lanes_of(number); ++lane) lanes.push_back(firing.value(lane));
      print_port_write(out, number, lanes);
    }
    for (const OutputPort& port : firing.control().outputs)
      firing.print_if(port.when, write_of(firing, port));
  }

  // A task never ends, so two plain processes let each one run once for each call, and wait for it.
  void print_task_gates(c::Writer& out, const std::vector<std::string>& go,
                        const std::vector<std::string>& done) const {
    for (const bool is_start : {true, false}) {
      std::vector<std::string> parameters;
      for (const std::string& stream : is_start ? go : done)
        parameters.push_back("hls::stream<bool>& " + stream);
      out.open("static void {}({})", is_start ? "start_tasks" : "await_tasks", c::join(parameters));
      for (const std::string& stream : is_start ? go : done)
        out.line("{}.{};", stream, is_start ? "write(true)" : "read()");
      out.close();
      out.blank();
    }
  }

  void declare_stream(c::Writer& out, const std::string& type, const std::string& name,
                      const std::string& label, int64_t depth) const {
    out.line("{}hls::stream<{}, {}> {}({});", has_tasks_ ? "hls_thread_local " : "", type, depth, name,
             c::string_literal(label));
    out.line("#pragma HLS stream variable={} depth={}", name, depth);
  }

  void print_streams(c::Writer& out) const {
    for (size_t at = 0; at < streams_.size(); ++at) {
      const Channel& channel = network_.channels[at];
      if (channel.is_self()) continue;
      // The reader fetches only when it needs a token. Until then, the stream must take what the memory
      // would.
      const bool is_short = channel.window && region_.is_bridge[at];
      out.comment(bench::describe(network_, channel));
      declare_stream(out, stream_type(channel), streams_[at], channel.name,
                     is_short ? std::min<int64_t>(size_of(channel), 2) : size_of(channel));
    }
  }

  void print_top(c::Writer& out) const {
    c::Names scope = names_;
    std::vector<std::string> go;
    std::vector<std::string> done;
    std::vector<std::string> calls;
    for (const size_t at : region_.order) {
      std::vector<std::string> arguments = {bodies_[at]};
      if (region_.is_task[at]) {
        arguments.push_back(go.emplace_back(scope.claim("go_" + network_.processes[at].name)));
        arguments.push_back(done.emplace_back(scope.claim("done_" + network_.processes[at].name)));
      }
      if (!ports_[at].empty()) arguments.push_back(ports_[at]);
      for (const size_t channel : streams_of(at)) arguments.push_back(streams_[channel]);
      calls.push_back(
          region_.is_task[at]
              ? fmt::format("hls_thread_local hls::task {}({});",
                            scope.claim("task_" + network_.processes[at].name), c::join(arguments))
              : fmt::format("KPNC_PROCESS({}{});", c::join(arguments), arguments.size() == 1 ? ", " : ""));
    }
    if (has_tasks_) {
      print_task_gates(out, go, done);
      calls.insert(calls.begin(), fmt::format("KPNC_PROCESS(start_tasks, {});", c::join(go)));
      calls.push_back(fmt::format("KPNC_PROCESS(await_tasks, {});", c::join(done)));
    }
    out.open("{}", signature());
    for (const size_t at : ported()) out.line("#pragma HLS interface mode=axis port={}", ports_[at]);
    out.line("#pragma HLS dataflow disable_start_propagation");
    print_streams(out);
    for (size_t at = 0; at < go.size(); ++at) {
      for (const std::string& name : {go[at], done[at]}) declare_stream(out, "bool", name, name, 2);
    }
    out.blank();
    for (const std::string& call : calls) out.line("{}", call);
    out.line("KPNC_END_OF_REGION;");
    out.close();
  }

  const Network& network_;
  const Kernel& kernel_;
  const DataflowRegion& region_;
  const bench::Setup& setup_;
  c::Names names_ = own_names();
  std::string top_;
  c::KernelPrinter functions_;
  std::vector<bench::ArrayNames> arrays_;
  bool has_tasks_;
  std::vector<std::string> states_, bodies_, ports_, streams_, memories_;
};

}  // namespace

std::string top_name(const Kernel& kernel) { return own_names().claim(kernel.name); }

GeneratedFiles generate(const Network& network, const DataflowRegion& region, const bench::Setup& setup) {
  const Printer printer(network, region, setup);
  const std::string top = top_name(network.kernel);
  GeneratedFiles files = {{top + ".hpp", printer.header()},
                          {top + ".cpp", printer.design()},
                          {top + "_testbench.cpp", printer.test_bench()}};
  add_embedded(files, "runtime/hls/kpnc_channels.hpp");
  for (const std::string name : {"hls_fence.h", "hls_stream.h", "hls_task.h", "kpnc_scheduler.hpp"})
    files["bounded/" + name] = embedded_file("runtime/hls/bounded/" + name);
  bench::add_common_files(files, top, setup, "", "runtime/hls/build.cmake");
  files["run_hls.tcl"] = fmt::format(
      "# Generated by kpnc.\nset kernel {}\nset period {}\nset linked_sources {}\nset linked_flags {}\n"
      "set bench_arguments {}\n\n{}",
      top, 1000 / setup.clock_mhz, tcl_list(setup.linked_sources), tcl_list(setup.linked_flags),
      tcl_list(setup.arguments), embedded_file("runtime/hls/run_hls.tcl"));
  return files;
}

}  // namespace kpnc::hls
