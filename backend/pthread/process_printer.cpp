#include "backend/pthread/process_printer.hpp"

#include <algorithm>

#include "model/network/process_control.hpp"

namespace kpnc::pthread {
namespace {

// Whether the channel can be a local variable: it holds one token between firings of the same process.
bool is_variable(const Channel& channel) { return channel.is_self() && channel.size == 1; }

class ProcessPrinter {
 public:
  ProcessPrinter(c::Writer& out, const Network& network, size_t process, const Interface& interface,
                 const FileNames& names, const c::KernelPrinter& printer)
      : out_(out),
        network_(network),
        process_(network.processes[process]),
        control_(control_of(network, process)),
        interface_(interface),
        names_(names),
        printer_(printer),
        scope_(names.scope),
        syntax_(c::index_syntax(interface.parameters, c::claim_counters(scope_, process_.counters))) {}

  void print(const std::string& function) {
    out_.comment(fmt::format("Process {} ({})", process_.name, name_of(process_.kind)));
    for (const Location& statement : process_.statements) out_.quote_source(statement);
    if (process_.statements.empty()) out_.quote_source(process_.location);
    out_.open("static kpnc_progress {}(kpnc_process* self)", function);
    restore();
    out_.line("if (self->has_started) goto fire;");
    const size_t depth = out_.depth();
    c::open_nest(out_, control_.nest, syntax_, c::Counters::AlreadyDeclared);
    out_.line("fire:");
    print_waits();
    print_writes(print_computation(print_reads()));
    out_.close_to(depth);
    out_.line("leave:");
    save();
    out_.close();
    out_.blank();
  }

 private:
  std::string text(const IndexExpr& expr) const { return to_string(expr, syntax_); }
  std::string in_runtime(size_t channel) const {
    return fmt::format("self->channels[{}]", names_.channels[channel]);
  }
  std::string variable_home(size_t channel) const {
    return fmt::format("*({}*){}.tokens", token_type(network_.channels[channel]), in_runtime(channel));
  }

  // Loads the process's saved state into locals, which the C compiler can keep in registers.
  void restore() {
    out_.line("KPNC_UNUSED call_data* const shared = self->data;");
    for (const std::string& parameter : network_.kernel.parameters) {
      out_.line("KPNC_UNUSED const int64_t {0} = shared->{0};", interface_.parameters.at(parameter));
    }
    if (process_.stream) {
      const size_t array = process_.stream->array;
      const bool reads_copy = process_.kind == NodeKind::Source && names_.initial_values.contains(array);
      out_.line("{} const {} = shared->{};", pointer_type(network_.kernel.arrays[array]),
                interface_.array_names.at(array),
                (reads_copy ? names_.initial_values : interface_.array_names).at(array));
    }
    for (size_t at = 0; at < syntax_.counters.size(); ++at) {
      out_.line("int64_t {} = self->counters[{}];", syntax_.counters[at], at);
    }
    for (const InputPort& port : control_.inputs) {
      const Channel& channel = network_.channels[port.channel];
      const std::string& name = readers_[port.channel] =
          scope_.claim((is_variable(channel) ? "held_" : "from_") + channel.name);
      if (is_variable(channel)) {
        out_.line("{} {} = {};", token_type(channel), name, variable_home(port.channel));
      } else {
        out_.line("kpnc_port {} = kpnc_open_reader(&{});", name, in_runtime(port.channel));
      }
    }
    for (const OutputPort& port : control_.outputs) {
      const Channel& channel = network_.channels[port.channel];
      if (is_variable(channel)) continue;
      writers_[port.channel] = scope_.claim("to_" + channel.name);
      out_.line("kpnc_port {} = kpnc_open_writer(&{});", writers_[port.channel], in_runtime(port.channel));
    }
    out_.line("int64_t budget = self->budget;");
    out_.line("kpnc_progress progress = KPNC_FINISHED;");
  }

  void save() {
    out_.line("self->budget = budget;");
    for (size_t at = 0; at < syntax_.counters.size(); ++at)
      out_.line("self->counters[{}] = {};", at, syntax_.counters[at]);
    for (const auto& [channel, name] : readers_) {
      if (is_variable(network_.channels[channel])) {
        out_.line("{} = {};", variable_home(channel), name);
      } else {
        out_.line("kpnc_close_reader(&{});", name);
      }
    }
    for (const auto& [channel, name] : writers_) out_.line("kpnc_close_writer(&{});", name);
    out_.line("return progress;");
  }

  template <typename Port>
  std::string position_of(const Port& port, const std::string& name) const {
    return network_.channels[port.channel].window ? text(port.position) : name + ".next";
  }

  template <typename Port>
  void print_wait(const Port& port, const std::map<size_t, std::string>& names) {
    if (network_.channels[port.channel].is_self()) return;
    const std::string& name = names.at(port.channel);
    out_.line("KPNC_WAIT_IF({} >= {}.limit{}, {});",
              c::at_least(c::Strength::Sum, c::term_of(position_of(port, name))), name,
              port.when == 1 ? "" : " && (" + text(port.when) + ")", names_.channels[port.channel]);
  }

  // A firing changes nothing until all its waits have passed, so a process always resumes here.
  void print_waits() {
    out_.line("KPNC_PAUSE_IF(budget == 0);");
    for (const InputPort& port : control_.inputs) print_wait(port, readers_);
    for (const OutputPort& port : control_.outputs) print_wait(port, writers_);
    out_.line("--budget;");
  }

  std::string token_of(const InputPort& port) const {
    const Channel& channel = network_.channels[port.channel];
    const std::string& reader = readers_.at(port.channel);
    if (is_variable(channel)) return reader;
    return fmt::format("KPNC_TOKEN({}, {}, {})", token_type(channel), reader, position_of(port, reader));
  }

  void print_release(const InputPort& port) {
    const Channel& channel = network_.channels[port.channel];
    const std::string& reader = readers_.at(port.channel);
    if (is_variable(channel)) return;
    if (channel.window) return out_.line("{}.next = {};", reader, text(port.keep_from));
    out_.line("{}++{}.next;", port.is_last_read == 1 ? "" : "if (" + text(port.is_last_read) + ") ", reader);
  }

  // Returns the operands.
  std::vector<std::string> print_reads() {
    std::vector<std::string> operands;
    for (const Type& type : process_.operands) operands.push_back(c::literal(type));
    for (size_t at = 0; process_.kind == NodeKind::Source && at < control_.lanes.size(); ++at) {
      const StreamLane& lane = control_.lanes[at];
      operands.at(at) = lane.when == 1
                            ? element(lane)
                            : fmt::format("(({}) ? {} : {})", text(lane.when), element(lane), operands[at]);
    }
    std::vector<bool> is_declared(operands.size());
    for (const InputPort& port : control_.inputs) {
      const Channel& channel = network_.channels[port.channel];
      bool is_read = channel.is_order_only;
      if (!is_read && !is_declared[channel.operand]) {
        is_declared[channel.operand] = true;
        is_read = port.when == 1;
        const std::string name = scope_.numbered("in");
        out_.line("KPNC_UNUSED {} {} = {};", token_type(channel), name,
                  is_read ? token_of(port) : operands[channel.operand]);
        operands[channel.operand] = name;
      }
      const size_t depth = out_.depth();
      c::open_if(out_, port.when, syntax_);
      if (!is_read) out_.line("{} = {};", operands[channel.operand], token_of(port));
      print_release(port);
      out_.close_to(depth);
    }
    return operands;
  }

  std::string element(const StreamLane& lane) const {
    return fmt::format("{}[{}]", interface_.array_names.at(process_.stream->array), text(lane.offset));
  }

  // Returns the name of each value.
  std::vector<std::string> print_computation(std::vector<std::string> operands) {
    c::GraphSyntax syntax{
        .operands = std::move(operands),
        .state = [&](size_t state) { return "&shared->" + names_.states.at(state); },
        .on_failure = [](const std::string& failure) { return "{ KPNC_FAIL(" + failure + "); }"; },
        .on_warning = [](const std::string& warning) { return "self->warning = " + warning + ";"; }};
    for (const IndexExpr& index : control_.indices) syntax.indices.push_back(text(index));
    for (const IndexExpr& test : control_.tests) syntax.tests.push_back(text(test));
    std::vector<std::string> values = printer_.print_computation(out_, scope_, process_, syntax);
    for (size_t at = 0; at < values.size(); ++at) {
      const bool is_wanted =
          (process_.kind == NodeKind::Sink && at < control_.lanes.size()) ||
          std::any_of(control_.outputs.begin(), control_.outputs.end(), [&](const OutputPort& port) {
            return network_.channels[port.channel].value == at &&
                   !network_.channels[port.channel].is_order_only;
          });
      if (!is_wanted) {
        out_.line("(void)({});", values[at]);
      } else if (!c::is_identifier(values[at])) {
        const std::string name = scope_.numbered("out");
        out_.line("const {} {} = {};", c::type_name(process_.values[at]->type), name, values[at]);
        values[at] = name;
      }
    }
    return values;
  }

  void print_writes(const std::vector<std::string>& values) {
    for (size_t at = 0; process_.kind == NodeKind::Sink && at < control_.lanes.size(); ++at) {
      const size_t depth = out_.depth();
      c::open_if(out_, control_.lanes[at].when, syntax_);
      out_.line("{} = {};", element(control_.lanes[at]), values.at(at));
      out_.close_to(depth);
    }
    for (const OutputPort& port : control_.outputs) {
      const Channel& channel = network_.channels[port.channel];
      const size_t depth = out_.depth();
      c::open_if(out_, port.when, syntax_);
      if (is_variable(channel)) {
        if (!channel.is_order_only) out_.line("{} = {};", readers_.at(port.channel), values[channel.value]);
        out_.line("kpnc_count_write(&{}, 1);", in_runtime(port.channel));
      } else {
        print_ring_write(port, channel.is_order_only ? "" : values[channel.value]);
      }
      out_.close_to(depth);
    }
  }

  void print_ring_write(const OutputPort& port, const std::string& value) {
    const Channel& channel = network_.channels[port.channel];
    const std::string& writer = writers_.at(port.channel);
    const std::string position = position_of(port, writer);
    const std::string token = fmt::format("KPNC_TOKEN({}, {}, {})", token_type(channel), writer, position);
    if (!value.empty()) out_.line("{} = {};", token, value);
    if (channel.is_self()) {
      out_.line("kpnc_wrote_own(&{}, {}, &{});", writer, position, readers_.at(port.channel));
    } else {
      out_.line("kpnc_wrote(&{}, {});", writer, position);
    }
  }

  c::Writer& out_;
  const Network& network_;
  const Process& process_;
  const ProcessControl control_;
  const Interface& interface_;
  const FileNames& names_;
  const c::KernelPrinter& printer_;
  c::Names scope_;
  const IndexSyntax syntax_;
  std::map<size_t, std::string> readers_, writers_;  // By channel.
};

}  // namespace

std::string token_type(const Channel& channel) {
  return c::type_name(channel.is_order_only ? Kind::U8 : channel.token);
}

void print_process(c::Writer& out, const Network& network, size_t process, const Interface& interface,
                   const FileNames& names, const c::KernelPrinter& printer) {
  ProcessPrinter(out, network, process, interface, names, printer).print(names.processes[process]);
}

}  // namespace kpnc::pthread
