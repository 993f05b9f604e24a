#include "backend/hls/process.hpp"

#include <algorithm>

#include "backend/cxx/firing.hpp"
#include "backend/hls/widths.hpp"

namespace kpnc::hls {
namespace {

class ProcessPrinter {
 public:
  explicit ProcessPrinter(const NetworkNames& names) : names_(names) {}

  RegionCall print(c::Writer& out, size_t number) const {
    const Process& process = network_.processes[number];
    RegionCall call = call_of(number);
    cxx::Firing firing(out, declared_.scope, network_, number, names_.setup.sizes,
                       shell_ != nullptr ? shell_->sizes() : c::ParameterNames());
    cxx::quote_process(out, network_, process);
    out.open("{}", call.head());
    if (region_.is_task[number]) {
      out.line("KPNC_WATCH(kpnc::Scheduler::get().name_self(\"{}\"));", declared_.bodies[number]);
      out.line("{}go.read();", names_.task_registers.empty() ? "" : "const kpnc_settings kpnc_given = ");
      for (const size_t at : names_.task_registers)
        out.line("KPNC_UNUSED const auto& {0} = kpnc_given.{0};", shell_->registers()[at]);
    }
    if (reports_errors(process)) shell_->print_start_of_checks(out);
    for (const InputPort& port : firing.control().inputs) print_memory(out, port.channel);
    const size_t depth = out.depth();
    const std::string counter = open_narrow_nest(out, firing.scope(), firing.control().nest, firing.syntax(),
                                                 names_.storage.counter_bits[number]);
    if (!counter.empty()) {
      out.line("#pragma HLS pipeline II=1 style=flp");
      for (const InputPort& port : firing.control().inputs)
        print_dependence(out, declared_.memories[port.channel] + ".cells",
                         names_.storage.channels[port.channel].distance);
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

 private:
  bool reports_errors(const Process& process) const {
    return shell_ != nullptr && std::ranges::any_of(slots_of(process, Op::Call), [&](size_t function) {
             return declared_.functions.can_fail(function);
           });
  }

  // The channels from and to other processes.
  std::vector<size_t> streams_of(size_t process) const {
    std::vector<size_t> channels;
    for (const auto end : {&Channel::consumer, &Channel::producer}) {
      for (size_t at = 0; at < declared_.streams.size(); ++at) {
        if (!network_.channels[at].is_self() && network_.channels[at].*end == process) channels.push_back(at);
      }
    }
    return channels;
  }

  RegionCall call_of(size_t number) const {
    const Process& process = network_.processes[number];
    RegionCall call{declared_.bodies[number]};
    if (region_.is_task[number])
      call.parameters = {stream_parameter(names_.go_type(), "go"), "hls::stream<bool>& done"};
    if (const Port* port = declared_.port_of(number))
      call.add(port->parameter(), shell_ != nullptr ? names_.outer_stream(number)->inner : port->name);
    for (const size_t at : streams_of(number))
      call.add_stream(names_.stream_type(network_.channels[at]), declared_.streams[at]);
    if (shell_ != nullptr && !region_.is_task[number])
      shell_->pass_registers(call, slots_of(process, Op::Load));
    if (reports_errors(process)) shell_->pass_errors(call);
    return call;
  }

  // Declares the reader's storage for a channel: a line buffer, a reordering memory, or a register for
  // repeated reads.
  void print_memory(c::Writer& out, size_t number) const {
    const Channel& channel = network_.channels[number];
    if (channel.is_self() || channel.window) {
      out.line("KPNC_MEMORY kpnc::{}<{}, {}> {};",
               !channel.window     ? "Ring"
               : channel.is_self() ? "Window"
                                   : "Reorderer",
               names_.token_type(channel), names_.size_of(channel), declared_.memories[number]);
      out.line("{}.start({});", declared_.memories[number], c::string_literal(channel.name));
    } else if (channel.classification.has_multiplicity) {
      out.line("kpnc::Repeater<{}> {};", names_.token_type(channel), declared_.memories[number]);
    }
  }

  // Fetches a token into each reordering memory that lacks the wanted one, and repeats the iteration. An
  // inner loop for that would stop Vitis from pipelining.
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

  const NetworkNames& names_;
  const Network& network_ = names_.network;
  const DataflowRegion& region_ = names_.region;
  const Declarations& declared_ = names_.declared;
  Shell* const shell_ = names_.shell;
};

}  // namespace

RegionCall print_process(c::Writer& out, const NetworkNames& names, size_t process) {
  return ProcessPrinter(names).print(out, process);
}

}  // namespace kpnc::hls
