#include "backend/hls/design.hpp"

#include <algorithm>
#include <set>

#include "backend/bench/firing.hpp"
#include "backend/report/summary.hpp"

namespace kpnc::hls {
namespace {

// The states that the process's calls may change.
std::set<size_t> states_of(const Kernel& kernel, const Process& process) {
  std::set<size_t> states;
  for (const ExprPtr& node : in_evaluation_order(roots_of(process))) {
    if (node->op == Op::Call && kernel.functions[node->slot].state)
      states.insert(*kernel.functions[node->slot].state);
  }
  return states;
}

class DesignPrinter {
 public:
  DesignPrinter(const Network& network, const DataflowRegion& region, const Declarations& declared,
                const bench::Setup& setup)
      : network_(network),
        kernel_(network.kernel),
        region_(region),
        declared_(declared),
        setup_(setup),
        has_tasks_(std::ranges::count(region.is_task, true) != 0) {}

  std::string header() const {
    c::Writer out;
    bench::print_title(out, kernel_, "The HLS interface");
    out.line("#pragma once");
    out.blank();
    out.line("#include \"kpnc_math.h\"\n\n#include \"kpnc_channels.hpp\"");
    out.blank();
    declared_.functions.print_opaque_types(out, setup_.opaque_sizes);
    out.comment("A call takes one frame from each s_axis stream, and gives one to each m_axis stream.");
    for (const Port& port : declared_.ports)
      out.comment(fmt::format("  {} {}.", port.name, role_text(network_, network_.processes[port.process])));
    out.line("{};", signature());
    return out.text();
  }

  std::string source() const {
    c::Writer out;
    bench::print_title(out, kernel_, "The HLS dataflow design");
    out.line("#include \"{}.hpp\"", declared_.top);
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
    declared_.functions.print_operator_files(out);
    declared_.functions.print_state_types(out);
    print_states(out);
    declared_.functions.print_functions(out);
    for (const size_t at : region_.order) print_process(out, at);
    print_top(out);
    return out.text();
  }

 private:
  std::string signature() const {
    std::vector<std::string> parameters;
    for (const Port& port : declared_.ports) parameters.push_back(port.parameter());
    return fmt::format("void {}({})", declared_.top, c::join(parameters));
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
      for (size_t at = 0; at < declared_.streams.size(); ++at) {
        if (!network_.channels[at].is_self() && network_.channels[at].*end == process) channels.push_back(at);
      }
    }
    return channels;
  }

  void print_states(c::Writer& out) const {
    std::vector<size_t> users(declared_.states.size());
    for (const Process& process : network_.processes) {
      for (const size_t state : states_of(kernel_, process)) ++users[state];
    }
    for (size_t at = 0; at < declared_.states.size(); ++at) {
      if (users[at] > 1) {
        out.line(
            "#ifdef __SYNTHESIS__\n#error \"Several processes share {}, which only a simulation can "
            "do.\"\n#endif",
            declared_.states[at]);
      }
      if (!declared_.functions.state_type(at).empty())
        out.line("KPNC_UNUSED static {} {};", declared_.functions.state_type(at), declared_.states[at]);
    }
    out.blank();
  }

  void print_process(c::Writer& out, size_t number) const {
    const Process& process = network_.processes[number];
    std::vector<std::string> parameters;
    if (region_.is_task[number]) parameters = {"hls::stream<bool>& go", "hls::stream<bool>& done"};
    if (const Port* port = declared_.port_of(number)) parameters.push_back(port->parameter());
    for (const size_t at : streams_of(number))
      parameters.push_back(stream_parameter(stream_type(network_.channels[at]), declared_.streams[at]));

    bench::Firing firing(out, declared_.scope, network_, number, setup_.sizes, {});
    bench::quote_process(out, network_, process);
    out.open("static void {}({})", declared_.bodies[number], c::join(parameters));
    if (region_.is_task[number]) {
      out.line("KPNC_WATCH(kpnc::Scheduler::get().name_self(\"{}\"));", declared_.bodies[number]);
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
               bench::token_type(channel), size_of(channel), declared_.memories[number]);
      out.line("{}.start({});", declared_.memories[number], c::string_literal(channel.name));
    } else if (channel.classification.has_multiplicity) {
      out.line("kpnc::Repeater<{}> {};", bench::token_type(channel), declared_.memories[number]);
    }
  }

  // A loop inside the firing would keep it from being pipelined, so a turn that lacks a token is taken again.
  void print_fetches(c::Writer& out, const bench::Firing& firing) const {
    const std::vector<Loop>& loops = firing.control().nest.loops;
    for (const InputPort& port : firing.control().inputs) {
      const Channel& channel = network_.channels[port.channel];
      if (!channel.window || channel.is_self() || port.when == 0) continue;
      const std::string& memory = declared_.memories[port.channel];
      out.open("{} ({}!{}.holds({}))", loops.empty() ? "while" : "if",
               port.when == 1 ? "" : "(" + firing.text(port.when) + ") && ", memory,
               firing.text(port.position));
      out.line("{}.fetch({});", memory, declared_.streams[port.channel]);
      if (!loops.empty()) {
        out.line("{} -= {};  // Take this turn again.", firing.syntax().counters.back(), loops.back().step);
        out.line("continue;");
      }
      out.close();
    }
  }

  std::string read_of(const bench::Firing& firing, const InputPort& port) const {
    const Channel& channel = network_.channels[port.channel];
    const std::string& memory = declared_.memories[port.channel];
    if (channel.window)
      return fmt::format("{}.read({}, {})", memory, firing.text(port.position), firing.text(port.keep_from));
    if (channel.is_self())
      return fmt::format("{}.read({})", memory, port.is_last_read == 1 ? "" : firing.text(port.is_last_read));
    if (!channel.classification.has_multiplicity) return declared_.streams[port.channel] + ".read()";
    return fmt::format("{}.read({}, {})", memory, declared_.streams[port.channel],
                       firing.text(port.is_last_read));
  }

  std::string write_of(const bench::Firing& firing, const OutputPort& port) const {
    const Channel& channel = network_.channels[port.channel];
    const std::string& target =
        channel.is_self() ? declared_.memories[port.channel] : declared_.streams[port.channel];
    if (!channel.window) return fmt::format("{}.write({});", target, firing.value(port));
    if (channel.is_self())
      return fmt::format("{}.write({}, {});", target, firing.value(port), firing.text(port.position));
    return fmt::format("kpnc::write_at({}, {}, {});", target, firing.value(port), firing.text(port.position));
  }

  void print_firing(c::Writer& out, bench::Firing& firing, size_t number) const {
    const Port* outside = declared_.port_of(number);
    firing.declare_operands(outside != nullptr && outside->is_input ? outside->print_read(out)
                                                                    : std::vector<std::string>());
    for (const InputPort& port : firing.control().inputs)
      firing.print_if(port.when, fmt::format("{} = {};", firing.operand(port), read_of(firing, port)));
    firing.compute(declared_.functions, declared_.states);

    // Vitis may reorder the accesses to different streams, unless data or a fence ties them.
    std::vector<std::string> streams;
    bool needs_fence = region_.is_task[number];
    for (const size_t at : streams_of(number)) {
      streams.push_back(declared_.streams[at]);
      needs_fence = needs_fence || network_.channels[at].is_order_only;
    }
    if (needs_fence && streams.size() > 1) out.line("hls::fence({});", c::join(streams));

    if (outside != nullptr && !outside->is_input) {
      std::vector<std::string> lanes;
      for (size_t lane = 0; lane < outside->lanes; ++lane) lanes.push_back(firing.value(lane));
      outside->print_write(out, lanes);
    }
    for (const OutputPort& port : firing.control().outputs)
      firing.print_if(port.when, write_of(firing, port));
  }

  // A task never ends, so two plain processes let each one run once for each call, and wait for it.
  static void print_task_gate(c::Writer& out, std::string_view name, const std::vector<std::string>& streams,
                              std::string_view access) {
    std::vector<std::string> parameters;
    for (const std::string& stream : streams) parameters.push_back(stream_parameter("bool", stream));
    out.open("static void {}({})", name, c::join(parameters));
    for (const std::string& stream : streams) out.line("{}.{};", stream, access);
    out.close();
    out.blank();
  }

  void declare_stream(c::Writer& out, const std::string& type, const std::string& name,
                      const std::string& label, int64_t depth) const {
    out.line("{}hls::stream<{}, {}> {}({});", has_tasks_ ? "hls_thread_local " : "", type, depth, name,
             c::string_literal(label));
    out.line("#pragma HLS stream variable={} depth={}", name, depth);
  }

  void print_streams(c::Writer& out) const {
    for (size_t at = 0; at < declared_.streams.size(); ++at) {
      const Channel& channel = network_.channels[at];
      if (channel.is_self()) continue;
      // The reader fetches only when it needs a token. Until then, the stream must take what the memory
      // would.
      const bool is_short = channel.window && region_.is_bridge[at];
      out.comment(bench::describe(network_, channel));
      declare_stream(out, stream_type(channel), declared_.streams[at], channel.name,
                     is_short ? std::min<int64_t>(size_of(channel), 2) : size_of(channel));
    }
  }

  void print_top(c::Writer& out) const {
    c::Names scope = declared_.scope;
    std::vector<std::string> go;
    std::vector<std::string> done;
    std::vector<std::string> calls;
    for (const size_t at : region_.order) {
      std::vector<std::string> arguments = {declared_.bodies[at]};
      if (region_.is_task[at]) {
        arguments.push_back(go.emplace_back(scope.claim("go_" + network_.processes[at].name)));
        arguments.push_back(done.emplace_back(scope.claim("done_" + network_.processes[at].name)));
      }
      if (const Port* port = declared_.port_of(at)) arguments.push_back(port->name);
      for (const size_t channel : streams_of(at)) arguments.push_back(declared_.streams[channel]);
      calls.push_back(
          region_.is_task[at]
              ? fmt::format("hls_thread_local hls::task {}({});",
                            scope.claim("task_" + network_.processes[at].name), c::join(arguments))
              : fmt::format("KPNC_PROCESS({}{});", c::join(arguments), arguments.size() == 1 ? ", " : ""));
    }
    if (has_tasks_) {
      print_task_gate(out, "start_tasks", go, "write(true)");
      print_task_gate(out, "await_tasks", done, "read()");
      calls.insert(calls.begin(), fmt::format("KPNC_PROCESS(start_tasks, {});", c::join(go)));
      calls.push_back(fmt::format("KPNC_PROCESS(await_tasks, {});", c::join(done)));
    }
    out.open("{}", signature());
    for (const Port& port : declared_.ports) out.line("#pragma HLS interface mode=axis port={}", port.name);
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
  const Declarations& declared_;
  const bench::Setup& setup_;
  bool has_tasks_;
};

}  // namespace

DesignText print_design(const Network& network, const DataflowRegion& region, const Declarations& declared,
                        const bench::Setup& setup) {
  const DesignPrinter printer(network, region, declared, setup);
  return {printer.header(), printer.source()};
}

}  // namespace kpnc::hls
