#include "backend/hls/design.hpp"

#include <algorithm>
#include <set>

#include "backend/cxx/firing.hpp"
#include "backend/hls/widths.hpp"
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

// The slots of the process's nodes of one kind.
std::set<size_t> slots_of(const Process& process, Op op) {
  std::set<size_t> slots;
  for (const ExprPtr& node : in_evaluation_order(roots_of(process))) {
    if (node->op == op) slots.insert(node->slot);
  }
  return slots;
}

class DesignPrinter {
 public:
  DesignPrinter(const Network& network, const DataflowRegion& region, const HlsStorage& storage,
                const Declarations& declared, const cxx::Setup& setup, Shell* shell)
      : network_(network),
        kernel_(network.kernel),
        region_(region),
        storage_(storage),
        declared_(declared),
        setup_(setup),
        shell_(shell),
        has_tasks_(std::ranges::count(region.is_task, true) != 0) {
    for (size_t at = 0; at < network.processes.size(); ++at) {
      if (region.is_task[at]) arrays_of_tasks_.merge(slots_of(network.processes[at], Op::Load));
    }
    if (shell != nullptr && has_tasks_) settings_ = shell->registers_among(arrays_of_tasks_);
  }

  std::string header() const {
    if (shell_ != nullptr) return shell_->header();
    c::Writer out;
    cxx::print_title(out, kernel_, "The HLS interface");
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
    if (shell_ != nullptr) {
      shell_->print_prologue(out);
    } else {
      cxx::print_title(out, kernel_, "The HLS dataflow design");
      out.line("#include \"{}.hpp\"", declared_.top);
      out.blank();
    }
    if (has_tasks_) out.line("#include <hls_task.h>");
    if (has_tasks_ || std::ranges::any_of(network_.channels, &Channel::is_order_only))
      out.line("#include <hls_fence.h>");
    if (shell_ == nullptr && !c::failures_of(kernel_).empty()) {
      out.comment("An error in the kernel ends a simulation. Hardware goes on.");
      out.line("#ifdef __SYNTHESIS__\n#define kpnc_fail(number) (void)0\n#else\n#include \"kpnc_bench.hpp\"");
      cxx::print_failures(out, kernel_);
      out.line("#endif");
    }
    out.blank();
    declared_.functions.print_operator_files(out);
    declared_.functions.print_state_types(out);
    print_states(out);
    declared_.functions.print_functions_without_heap(out);
    print_settings_type(out);
    std::map<size_t, RegionCall> calls;
    for (const size_t at : region_.order) {
      if (!is_idle_port(at)) calls[at] = print_process(out, at);
    }
    print_top(out, calls);
    return out.text();
  }

 private:
  std::string signature() const {
    std::vector<std::string> parameters;
    for (const Port& port : declared_.ports) parameters.push_back(port.parameter());
    return fmt::format("void {}({})", declared_.top, c::join(parameters));
  }

  const ChannelStorage& storage_of(const Channel& channel) const {
    return storage_.channels[static_cast<size_t>(&channel - network_.channels.data())];
  }

  std::string token_type(const Channel& channel) const {
    return channel.is_order_only ? "bool" : stored_type(channel.token, storage_of(channel).width);
  }

  // A shell has no stream for an array without elements.
  bool is_idle_port(size_t process) const {
    return shell_ != nullptr && declared_.port_of(process) != nullptr && outer_stream(process) == nullptr;
  }

  const Shell::Stream* outer_stream(size_t process) const {
    return shell_->stream_of(network_.processes[process].stream->array,
                             !declared_.port_of(process)->is_input);
  }

  bool reports_errors(const Process& process) const {
    return shell_ != nullptr && std::ranges::any_of(slots_of(process, Op::Call), [&](size_t function) {
             return declared_.functions.can_fail(function);
           });
  }

  int64_t size_of(const Channel& channel) const {
    constexpr int64_t kLargest = int64_t{1} << 30;
    const int64_t size = storage_of(channel).size;
    if (size <= kLargest) return size;
    throw UserError(
        "too-large", channel.read_at,
        fmt::format("channel {} needs {} tokens, and HLS takes at most {}", channel.name, size, kLargest),
        "Use smaller sizes.");
  }

  std::string stream_type(const Channel& channel) const {
    if (!channel.window) return token_type(channel);
    const bool is_narrow = storage_of(channel).positions <= INT32_MAX;
    return fmt::format("kpnc::Placed<{}, {}>", token_type(channel), is_narrow ? "int32_t" : "int64_t");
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

  std::string go_type() const { return settings_.empty() ? "bool" : "kpnc_settings"; }

  void print_settings_type(c::Writer& out) const {
    if (settings_.empty()) return;
    out.comment(
        "A task keeps the arguments of its first call, so each frame's registers come with its start.");
    out.open("struct kpnc_settings");
    for (const size_t at : settings_) out.line("{};", shell_->register_declaration(at));
    out.close(";");
    out.blank();
  }

  // A task's first two arguments are left for print_top.
  RegionCall call_of(size_t number) const {
    const Process& process = network_.processes[number];
    RegionCall call{declared_.bodies[number]};
    if (region_.is_task[number])
      call.parameters = {stream_parameter(go_type(), "go"), "hls::stream<bool>& done"};
    if (const Port* port = declared_.port_of(number))
      call.add(port->parameter(), shell_ != nullptr ? outer_stream(number)->inner : port->name);
    for (const size_t at : streams_of(number))
      call.add_stream(stream_type(network_.channels[at]), declared_.streams[at]);
    if (shell_ != nullptr && !region_.is_task[number])
      shell_->pass_registers(call, slots_of(process, Op::Load));
    if (reports_errors(process)) shell_->pass_errors(call);
    return call;
  }

  RegionCall print_process(c::Writer& out, size_t number) const {
    const Process& process = network_.processes[number];
    RegionCall call = call_of(number);
    cxx::Firing firing(out, declared_.scope, network_, number, setup_.sizes,
                       shell_ != nullptr ? shell_->sizes() : c::ParameterNames());
    cxx::quote_process(out, network_, process);
    out.open("{}", call.head());
    if (region_.is_task[number]) {
      out.line("KPNC_WATCH(kpnc::Scheduler::get().name_self(\"{}\"));", declared_.bodies[number]);
      out.line("{}go.read();", settings_.empty() ? "" : "const kpnc_settings kpnc_given = ");
      for (const size_t at : settings_)
        out.line("KPNC_UNUSED const auto& {0} = kpnc_given.{0};", shell_->registers()[at]);
    }
    if (reports_errors(process)) shell_->print_start_of_checks(out);
    for (const InputPort& port : firing.control().inputs) print_memory(out, port.channel);
    const size_t depth = out.depth();
    const std::string counter = open_narrow_nest(out, firing.scope(), firing.control().nest, firing.syntax(),
                                                 storage_.counter_bits[number]);
    if (!counter.empty()) {
      out.line("#pragma HLS pipeline II=1 style=flp");
      for (const InputPort& port : firing.control().inputs)
        print_dependence(out, declared_.memories[port.channel] + ".cells",
                         storage_.channels[port.channel].distance);
    }
    print_fetches(out, firing, counter);
    print_firing(out, firing, number);
    out.close_to(depth);
    if (reports_errors(process)) shell_->print_end_of_checks(out);
    if (region_.is_task[number]) out.line("done.write(true);");
    out.close();
    out.blank();
    return call;
  }

  // What the reader keeps of a channel.
  void print_memory(c::Writer& out, size_t number) const {
    const Channel& channel = network_.channels[number];
    if (channel.is_self() || channel.window) {
      out.line("KPNC_MEMORY kpnc::{}<{}, {}> {};",
               !channel.window     ? "Ring"
               : channel.is_self() ? "Window"
                                   : "Reorderer",
               token_type(channel), size_of(channel), declared_.memories[number]);
      out.line("{}.start({});", declared_.memories[number], c::string_literal(channel.name));
    } else if (channel.classification.has_multiplicity) {
      out.line("kpnc::Repeater<{}> {};", token_type(channel), declared_.memories[number]);
    }
  }

  // A loop inside the firing would keep it from being pipelined, so a turn that lacks a token is taken again.
  void print_fetches(c::Writer& out, const cxx::Firing& firing, const std::string& counter) const {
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
        out.line("{} -= {};  // Take this turn again.", counter, loops.back().step);
        out.line("continue;");
      }
      out.close();
    }
  }

  std::string read_of(const cxx::Firing& firing, const InputPort& port) const {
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

  std::string write_of(const cxx::Firing& firing, const OutputPort& port) const {
    const Channel& channel = network_.channels[port.channel];
    const std::string& target =
        channel.is_self() ? declared_.memories[port.channel] : declared_.streams[port.channel];
    if (!channel.window) return fmt::format("{}.write({});", target, firing.value(port));
    if (channel.is_self())
      return fmt::format("{}.write({}, {});", target, firing.value(port), firing.text(port.position));
    return fmt::format("kpnc::write_at({}, {}, {});", target, firing.value(port), firing.text(port.position));
  }

  void print_firing(c::Writer& out, cxx::Firing& firing, size_t number) const {
    const Port* outside = declared_.port_of(number);
    firing.declare_operands(outside != nullptr && outside->is_input ? outside->print_read(out)
                                                                    : std::vector<std::string>());
    for (const InputPort& port : firing.control().inputs)
      firing.print_if(port.when, fmt::format("{} = {};", firing.operand(port), read_of(firing, port)));
    firing.compute(declared_.functions, declared_.states, [&](size_t array, std::span<const c::Term> offset) {
      return shell_->element(array, offset[0].text);
    });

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
  RegionCall print_task_start(c::Writer& out, const std::vector<std::string>& streams) const {
    RegionCall call{"start_tasks"};
    for (const std::string& stream : streams) call.add_stream(go_type(), stream);
    if (!settings_.empty()) shell_->pass_registers(call, arrays_of_tasks_);
    out.open("{}", call.head());
    if (!settings_.empty()) out.line("kpnc_settings kpnc_given;");
    for (const size_t at : settings_)
      out.line("kpnc::copy_register(kpnc_given.{0}, {0});", shell_->registers()[at]);
    for (const std::string& stream : streams)
      out.line("{}.write({});", stream, settings_.empty() ? "true" : "kpnc_given");
    out.close();
    out.blank();
    return call;
  }

  static RegionCall print_task_wait(c::Writer& out, const std::vector<std::string>& streams) {
    RegionCall call{"await_tasks"};
    for (const std::string& stream : streams) call.add_stream("bool", stream);
    out.open("{}", call.head());
    for (const std::string& stream : streams) out.line("{}.read();", stream);
    out.close();
    out.blank();
    return call;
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
      out.comment(cxx::describe(network_, channel));
      declare_stream(out, stream_type(channel), declared_.streams[at], channel.name,
                     is_short ? std::min<int64_t>(size_of(channel), 2) : size_of(channel));
    }
  }

  void print_top(c::Writer& out, const std::map<size_t, RegionCall>& processes) const {
    c::Names scope = declared_.scope;
    std::vector<std::string> go;
    std::vector<std::string> done;
    Shell::Inside inside;
    std::vector<std::string>& calls = inside.calls;
    for (const size_t at : region_.order) {
      if (!processes.contains(at)) continue;
      const RegionCall& call = processes.at(at);
      if (!region_.is_task[at]) {
        calls.push_back(call.statement());
        continue;
      }
      const std::string& name = network_.processes[at].name;
      go.push_back(scope.claim("go_" + name));
      done.push_back(scope.claim("done_" + name));
      calls.push_back(fmt::format("hls_thread_local hls::task {}({}, {}, {}, {});",
                                  scope.claim("task_" + name), call.function, go.back(), done.back(),
                                  c::join(call.arguments)));
    }
    if (has_tasks_) {
      calls.insert(calls.begin(), print_task_start(out, go).statement());
      calls.push_back(print_task_wait(out, done).statement());
    }
    inside.declare_stream = [&](const std::string& type, const std::string& name) {
      declare_stream(out, type, name, name, 2);
    };
    inside.declare_the_rest = [&] {
      print_streams(out);
      for (size_t at = 0; at < go.size(); ++at) {
        inside.declare_stream(go_type(), go[at]);
        inside.declare_stream("bool", done[at]);
      }
    };
    if (shell_ != nullptr) return shell_->print_top(out, inside);
    out.open("{}", signature());
    for (const Port& port : declared_.ports) out.line("#pragma HLS interface mode=axis port={}", port.name);
    out.line("#pragma HLS dataflow disable_start_propagation");
    inside.declare_the_rest();
    out.blank();
    for (const std::string& call : calls) out.line("{}", call);
    out.line("KPNC_END_OF_REGION;");
    out.close();
  }

  const Network& network_;
  const Kernel& kernel_;
  const DataflowRegion& region_;
  const HlsStorage& storage_;
  const Declarations& declared_;
  const cxx::Setup& setup_;
  Shell* shell_;
  bool has_tasks_;
  std::set<size_t> arrays_of_tasks_;
  std::vector<size_t> settings_;  // The registers that tasks read.
};

}  // namespace

DesignText print_design(const Network& network, const DataflowRegion& region, const HlsStorage& storage,
                        const Declarations& declared, const cxx::Setup& setup, Shell* shell) {
  const DesignPrinter printer(network, region, storage, declared, setup, shell);
  return {printer.header(), printer.source()};
}

}  // namespace kpnc::hls
