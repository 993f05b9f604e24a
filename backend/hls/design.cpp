#include "backend/hls/design.hpp"

#include <algorithm>
#include <set>

#include "backend/cxx/firing.hpp"
#include "backend/hls/process.hpp"
#include "backend/hls/widths.hpp"
#include "backend/report/summary.hpp"

namespace kpnc::hls {
namespace {

// The states that the process's calls may change.
std::set<size_t> states_of(const Kernel& kernel, const Process& process) {
  std::set<size_t> states;
  for (const size_t function : slots_of(process, Op::Call)) {
    if (kernel.functions[function].state) states.insert(*kernel.functions[function].state);
  }
  return states;
}

class DesignPrinter {
 public:
  explicit DesignPrinter(const NetworkNames& names) : names_(names) {}

  std::string header() const {
    if (shell_ != nullptr) return shell_->header();
    c::Writer out;
    cxx::print_title(out, kernel_, "The HLS interface");
    out.line("#pragma once");
    out.blank();
    out.line("#include \"kpnc_math.h\"\n\n#include \"kpnc_channels.hpp\"");
    out.blank();
    declared_.functions.print_opaque_types(out, names_.setup.opaque_sizes);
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
      if (!is_idle_port(at)) calls[at] = print_process(out, names_, at);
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

  // A shell has no stream for an array without elements.
  bool is_idle_port(size_t process) const {
    return shell_ != nullptr && declared_.port_of(process) != nullptr &&
           names_.outer_stream(process) == nullptr;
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

  void print_settings_type(c::Writer& out) const {
    if (names_.task_registers.empty()) return;
    out.comment(
        "A task keeps the arguments of its first call, so each frame's registers come with its start.");
    out.open("struct kpnc_settings");
    for (const size_t at : names_.task_registers) out.line("{};", shell_->register_declaration(at));
    out.close(";");
    out.blank();
  }

  // An hls::task never returns. So one ordinary process starts each task once a call, and another waits for
  // them all.
  RegionCall print_task_start(c::Writer& out, const std::vector<std::string>& streams) const {
    RegionCall call{"start_tasks"};
    for (const std::string& stream : streams) call.add_stream(names_.go_type(), stream);
    if (!names_.task_registers.empty()) shell_->pass_registers(call, names_.arrays_of_tasks);
    out.open("{}", call.head());
    if (!names_.task_registers.empty()) out.line("kpnc_settings kpnc_given;");
    for (const size_t at : names_.task_registers)
      out.line("kpnc::copy_register(kpnc_given.{0}, {0});", shell_->registers()[at]);
    for (const std::string& stream : streams)
      out.line("{}.write({});", stream, names_.task_registers.empty() ? "true" : "kpnc_given");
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

  // Tasks outlive a call of the top function, and so must the streams around them.
  std::string_view lifetime() const { return has_tasks_ ? "hls_thread_local " : ""; }

  void print_streams(c::Writer& out) const {
    for (size_t at = 0; at < declared_.streams.size(); ++at) {
      const Channel& channel = network_.channels[at];
      if (channel.is_self()) continue;
      // A reordering channel's reader fetches only when it needs a token, so the stream must be as deep as
      // the memory. Only where no other path joins the two processes can the writer simply wait.
      const bool is_short = channel.window && region_.is_bridge[at];
      out.comment(cxx::describe(network_, channel));
      print_stream(out, names_.stream_type(channel), declared_.streams[at], channel.name,
                   is_short ? std::min<int64_t>(names_.size_of(channel), 2) : names_.size_of(channel),
                   lifetime());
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
      print_stream(out, type, name, name, 2, lifetime());
    };
    inside.declare_the_rest = [&] {
      print_streams(out);
      for (size_t at = 0; at < go.size(); ++at) {
        inside.declare_stream(names_.go_type(), go[at]);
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

  const NetworkNames& names_;
  const Network& network_ = names_.network;
  const Kernel& kernel_ = network_.kernel;
  const DataflowRegion& region_ = names_.region;
  const Declarations& declared_ = names_.declared;
  Shell* const shell_ = names_.shell;
  const bool has_tasks_ = std::ranges::count(region_.is_task, true) != 0;
};

}  // namespace

DesignText print_design(const Network& network, const DataflowRegion& region, const HlsStorage& storage,
                        const Declarations& declared, const cxx::Setup& setup, Shell* shell) {
  const NetworkNames names(network, region, storage, declared, setup, shell);
  const DesignPrinter printer(names);
  return {printer.header(), printer.source()};
}

}  // namespace kpnc::hls
