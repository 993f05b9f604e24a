#include "transform/circuit/process/process_circuit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "transform/circuit/datapath/datapath.hpp"
#include "transform/circuit/process/channel_circuit.hpp"
#include "transform/circuit/process/checks.hpp"
#include "transform/circuit/process/controller.hpp"
#include "transform/circuit/process/demand.hpp"
#include "transform/circuit/process/firing_order.hpp"
#include "transform/circuit/process/self_channel.hpp"
#include "transform/circuit/value_ranges.hpp"

namespace kpnc {
namespace {

// One valid/ready port of the module.
struct Handshake {
  std::string prefix;
  std::optional<size_t> channel;  // None for the stream of a source or sink.
  int width;
  Net when;               // Whether the firing uses it.
  Net partner{};          // The other side's valid or ready.
  std::vector<Net> data;  // By lane. A channel has one.
};

std::string port_prefix(const Network& network, size_t channel) {
  const std::string& name = network.channels[channel].name;
  return name == "stream" ? fmt::format("stream_{}", channel) : distinct_identifier(name, channel);
}

using enum Role::Signal;

class ProcessBuilder {
 public:
  ProcessBuilder(const Network& network, size_t number, size_t stream, const std::vector<Format>& formats,
                 const CircuitOptions& options)
      : network_(network),
        number_(number),
        stream_(stream),
        process_(network.processes[number]),
        formats_(formats),
        options_(options),
        firings_(fix_parameters(process_.domain, options.sizes)),
        builder_(fmt::format("{}_process_{}", identifier(network.kernel.name),
                             distinct_identifier(process_.name, number))),
        numbers_(builder_, options),
        settings_(numbers_),
        advance_(builder_.wire("advance")),
        enters_(builder_.wire("enters")),
        pipeline_(builder_, advance_, options.timing) {}

  ProcessCircuit build() {
    add_controller();
    add_datapath();
    builder_.set_location({});
    const int depth = schedule();
    Stages stages{builder_, pipeline_, advance_, {builder_.wire("is_valid")}};
    for (int stage = 0; stage < depth; ++stage)
      stages.is_valid.push_back(builder_.delayed(stages.is_valid.back(), advance_, 0));

    ProcessCircuit result;
    Net is_held_up = builder_.constant(0);
    int interval = 1;
    std::optional<Note> obstacle;
    for (const auto& [number, channel] : selves_) {
      is_held_up = builder_.either(is_held_up, build_self_channel(stages, channel));
      result.capacities[number] = channel.capacity();
      const int read_stage = pipeline_.arrival(channel.feedback.read).stage;
      result.forwarding[number] = {channel.write_stage(pipeline_) - read_stage + 1,
                                   channel.feedback.distance};
      const int cycles =
          (channel.shortfall(pipeline_) + 2 * channel.feedback.distance - 1) / channel.feedback.distance;
      if (cycles > interval) std::tie(interval, obstacle) = std::pair(cycles, note_on_wait(number));
    }
    connect_inputs(stages, is_held_up);
    connect_outputs(stages, depth);
    checks_.watch(stages);
    if (obstacle) result.notes.push_back({obstacle->location, obstacle->text, "long-interval"});
    const std::vector<Note> checks = checks_.report(builder_);
    const int64_t firings =
        count_points(fix_parameters(process_.domain, options_.largest_sizes())).value_or(0);
    describe(depth);
    const double longest_delay = pipeline_.longest_delay() + kRegisterOverhead;
    result.part = {process_.name,
                   process_.location,
                   std::move(builder_.module()),
                   depth,
                   firings,
                   longest_delay,
                   firings * interval,
                   interval,
                   obstacle,
                   checks};
    return result;
  }

 private:
  const Type& stream_type() const { return network_.kernel.arrays[process_.stream->array].type; }

  // Whether the stream needs a `last` signal: an output for tlast, and an input so that the top module can
  // update registers between frames.
  bool tells_last() const {
    return process_.kind == NodeKind::Sink || (process_.stream && !options_.registers.ports.empty());
  }

  Role role_of(const Handshake& port, Role::Signal signal, size_t lane = 0) const {
    if (!port.channel) return {Role::Joint::Stream, stream_, signal, lane};
    const bool writes = network_.channels[*port.channel].producer == number_;
    return {writes ? Role::Joint::IntoChannel : Role::Joint::OutOfChannel, *port.channel, signal};
  }

  size_t lanes_of(const Handshake& port) const { return port.channel ? 1 : process_.stream->lanes.size(); }

  std::string data_name(const Handshake& port, size_t lane) const {
    return port.prefix + "_data" + (lanes_of(port) == 1 ? "" : std::to_string(lane));
  }

  // Lists the ports, and has the controller work out all that depends on the counters.
  void add_controller() {
    const ProcessControl control = at_sizes(control_of(network_, number_), options_.sizes);
    Controller controller(settings_, firings_, process_.counters);
    list_ports(control, controller);
    for (size_t at = 0; at < control.indices.size(); ++at)
      leaves_.indices.push_back(builder_.resize(controller.value_of(control.indices[at]),
                                                range_of_index(process_, at, options_.sizes)));
    for (const IndexExpr& test : control.tests) leaves_.tests.push_back(controller.value_of(test));
    is_last_ = tells_last() ? controller.is_last_point() : builder_.constant(0);

    // Handshake conditions and addresses ask for a whole cycle of slack, so that they come straight from a
    // register.
    std::vector<Net*> nets{&is_last_};
    for (Handshake& port : inputs_) nets.push_back(&port.when);
    for (Handshake& port : outputs_) nets.push_back(&port.when);
    for (auto& [number, self] : selves_)
      nets.insert(nets.end(),
                  {&self.reads, &self.is_last_read, &self.read_position, &self.writes, &self.write_position});
    std::vector<Wanted> wanted;
    for (const Net* net : nets) wanted.push_back({*net, options_.timing.budget});
    for (std::vector<Net>* leaves : {&leaves_.indices, &leaves_.tests}) {
      for (Net& net : *leaves) {
        nets.push_back(&net);
        wanted.push_back({net});
      }
    }
    // AXI4-Stream wants tvalid low during a reset, and a source would lose what it took then.
    const Offer offer = controller.offer(wanted, enters_, options_.timing, process_.stream ? 1 : 0);
    for (size_t at = 0; at < nets.size(); ++at) *nets[at] = offer.values[at];
    has_firing_ = offer.valid;
  }

  void list_ports(const ProcessControl& control, Controller& controller) {
    const auto is_used = [&](size_t channel) {
      return !fix_parameters(network_.channels[channel].mapping, options_.sizes).is_empty();
    };
    if (process_.stream) {
      (process_.kind == NodeKind::Source ? inputs_ : outputs_)
          .push_back({"stream", {}, 8 * stream_type().bytes(), builder_.constant(1)});
    }
    const auto address = [&](const SelfChannel& self, const IndexExpr& position) {
      return builder_.low_bits(controller.value_of(position), self.address_bits());
    };
    for (const InputPort& port : control.inputs) {
      if (!is_used(port.channel)) continue;
      const Channel& channel = network_.channels[port.channel];
      const std::string prefix = port_prefix(network_, port.channel);
      const Net when = builder_.named(controller.value_of(port.when), "reads_" + prefix);
      const int width = formats_[port.channel].bits();
      if (!channel.is_self()) {
        inputs_.push_back({prefix, port.channel, width, when});
      } else if (!channel.is_order_only) {
        SelfChannel self{prefix, width, options_.most(channel.min_size), !channel.window};
        self.reads = when;
        self.is_last_read = controller.value_of(port.is_last_read);
        self.read_position = address(self, port.position);
        selves_.emplace(port.channel, self);
      }
    }
    for (const OutputPort& port : control.outputs) {
      if (!is_used(port.channel)) continue;
      const std::string prefix = port_prefix(network_, port.channel);
      const Net when = builder_.named(controller.value_of(port.when), "writes_" + prefix);
      if (const auto self = selves_.find(port.channel); self != selves_.end()) {
        self->second.writes = when;
        self->second.write_position = address(self->second, port.position);
      } else if (!network_.channels[port.channel].is_self()) {
        outputs_.push_back({prefix, port.channel, formats_[port.channel].bits(), when});
      }
    }
  }

  void select_operands() {
    const std::vector<bool> may_be_zero = operands_used_unread(network_, number_, options_.sizes);
    std::vector<std::optional<Number>> operands(process_.operands.size());
    for (size_t slot = 0; slot < operands.size(); ++slot) {
      if (may_be_zero[slot]) operands[slot] = Number{builder_.constant(0)};
    }
    const auto take = [&](size_t channel, Net when, Net data) {
      if (network_.channels[channel].is_order_only) return;
      const size_t slot = network_.channels[channel].operand;
      const Number token = numbers_.unpack(data, formats_[channel]);
      operands[slot] =
          operands[slot] ? numbers_.select(when, token, *operands[slot], process_.operands[slot]) : token;
    };
    for (Handshake& port : inputs_) {
      for (size_t lane = 0; lane < lanes_of(port); ++lane)
        port.data.push_back(builder_.input(data_name(port, lane), port.width, role_of(port, Data, lane)));
      port.partner = builder_.input(port.prefix + "_valid", 1, role_of(port, Valid));
      if (!port.channel) {
        for (size_t lane = 0; lane < port.data.size(); ++lane)
          operands[lane] = numbers_.unpack(port.data[lane], Format::of(stream_type()));
        continue;
      }
      // The channel's depth is not final yet. Assume a RAM's output delay if doubling the depth would make it
      // one.
      const Channel& channel = network_.channels[*port.channel];
      if (latency_of(channel, 2 * options_.most(channel.size)) > 1)
        pipeline_.set_delay(port.data[0], options_.timing.ram_delay);
      take(*port.channel, port.when, port.data[0]);
    }
    for (auto& [number, self] : selves_) {
      self.feedback = {.read = builder_.wire(self.name, Range::of_bits(self.width)),
                       .first_stage = self.is_in_ram() ? 1 : 0,
                       .read_delay = self.is_in_ram() ? options_.timing.ram_delay
                                     : self.depth > 1 ? 2 * kLutDelay
                                                      : 0};
      take(number, self.reads, self.feedback.read);
    }
    for (const std::optional<Number>& operand : operands)
      leaves_.operands.push_back(operand.value_or(Number{builder_.constant(0)}));
  }

  void add_datapath() {
    select_operands();
    // Values that are unused at these sizes are not built, so they need no hardware.
    std::vector<ExprPtr> roots(process_.values.size(), make_bool(false));
    const auto want = [&](size_t number) {
      const Channel& channel = network_.channels[number];
      if (!channel.is_order_only) roots[channel.value] = process_.values[channel.value];
    };
    for (const Handshake& port : outputs_) {
      if (port.channel) want(*port.channel);
    }
    for (const auto& [number, self] : selves_) want(number);
    if (process_.kind == NodeKind::Sink)
      std::copy_n(process_.values.begin(), process_.stream->lanes.size(), roots.begin());
    roots.insert(roots.end(), process_.calls.begin(), process_.calls.end());

    builder_.set_location(process_.location);
    leaves_.load = [&](const Expr& load, Net offset) { return settings_.read(load.slot, offset); };
    // A circuit for counting cycles needs no checks.
    if (options_.unbuilt == nullptr)
      leaves_.fail = [&](const Note& check, Net fails) { checks_.add(builder_, check, fails); };
    const std::vector<Number> values = build_datapath(numbers_, network_.kernel, roots, leaves_);
    for (size_t at = 0; at < process_.labels.size(); ++at) {
      if (process_.labels[at])
        builder_.named(values[at].net, network_.kernel.arrays[process_.labels[at]->array].name);
    }
    const auto token = [&](size_t number) {
      const Channel& channel = network_.channels[number];
      return channel.is_order_only ? builder_.constant(0)
                                   : numbers_.pack(values[channel.value], formats_[number], channel.token);
    };
    for (Handshake& port : outputs_) {
      for (size_t lane = 0; lane < lanes_of(port); ++lane) {
        port.data.push_back(port.channel
                                ? token(*port.channel)
                                : numbers_.pack(values[lane], Format::of(stream_type()), stream_type()));
      }
    }
    for (auto& [number, self] : selves_) self.feedback.written = token(number);
  }

  // Returns the number of the last stage.
  int schedule() {
    std::vector<Net> roots = checks_.conditions();
    roots.push_back(is_last_);
    for (const Handshake& port : outputs_) {
      roots.insert(roots.end(), port.data.begin(), port.data.end());
      roots.push_back(port.when);
    }
    const auto place = [&] {
      std::vector<Feedback> feedback;
      for (const auto& [number, self] : selves_) feedback.push_back(self.feedback);
      pipeline_.schedule(roots, feedback);
      int depth = 0;
      for (const Net fails : checks_.conditions())
        depth = std::max(depth, pipeline_.stage_with(fails, kLutDelay));
      for (const Handshake& port : outputs_) {
        for (const Net data : port.data) depth = std::max(depth, pipeline_.stage_with(data, kLutDelay));
      }
      for (const auto& [number, self] : selves_) depth = std::max(depth, self.write_stage(pipeline_));
      return depth;
    };
    // Dependence distances are costly to find. A first schedule without them shows the depth beyond which
    // they do not matter.
    for (auto& [number, self] : selves_) self.feedback.distance = INT32_MAX;
    const int trial_depth = place();
    for (auto& [number, self] : selves_) {
      const isl::map mapping = fix_parameters(network_.channels[number].mapping, options_.sizes);
      self.feedback.distance = least_distance(mapping, firings_, trial_depth + 4);
    }
    return place();
  }

  void connect_inputs(const Stages& stages, Net is_held_up) {
    std::vector<Net> are_there;
    for (const Handshake& port : inputs_)
      are_there.push_back(builder_.either(builder_.invert(port.when), port.partner));
    const std::vector<Net> others = all_but_each(builder_, are_there);
    const Net may_go = builder_.invert(is_held_up);
    const Net is_due = builder_.both(has_firing_, may_go);
    builder_.drive(stages.is_valid[0], builder_.both(is_due, others.back()));
    builder_.drive(enters_, builder_.both(advance_, builder_.both(may_go, others.back())));
    for (size_t at = 0; at < inputs_.size(); ++at) {
      const Net is_wanted = builder_.both(builder_.both(is_due, inputs_[at].when), others[at]);
      builder_.output(inputs_[at].prefix + "_ready", builder_.both(advance_, is_wanted), 1,
                      role_of(inputs_[at], Ready));
      if (!inputs_[at].channel && tells_last())
        builder_.output("stream_last", is_last_, 1, role_of(inputs_[at], Last));
    }
  }

  void connect_outputs(Stages& stages, int depth) {
    std::vector<Net> are_sent;
    std::vector<Net> have_room;
    for (Handshake& port : outputs_) {
      port.partner = builder_.input(port.prefix + "_ready", 1, role_of(port, Ready));
      are_sent.push_back(depth == 0 ? stages.holds(port.when, 0)
                                    : builder_.delayed(stages.holds(port.when, depth - 1), advance_, 0));
      have_room.push_back(builder_.either(builder_.invert(are_sent.back()), port.partner));
    }
    const std::vector<Net> others = all_but_each(builder_, have_room);
    builder_.drive(advance_, others.back());
    for (size_t at = 0; at < outputs_.size(); ++at) {
      const Handshake& port = outputs_[at];
      for (size_t lane = 0; lane < port.data.size(); ++lane)
        builder_.output(data_name(port, lane), pipeline_.at(port.data[lane], depth), port.width,
                        role_of(port, Data, lane));
      builder_.output(port.prefix + "_valid", builder_.both(are_sent[at], others[at]), 1,
                      role_of(port, Valid));
      if (!port.channel)
        builder_.output("stream_last", pipeline_.at(is_last_, depth), 1, role_of(port, Last));
    }
  }

  Note note_on_wait(size_t number) const {
    const SelfChannel& self = selves_.at(number);
    const Location& read_at = network_.channels[number].read_at;
    return {read_at.file ? read_at : process_.location,
            fmt::format("this value takes {} cycles to compute and may be needed {} later, which raises the "
                        "initiation interval of {}",
                        self.feedback.distance + self.shortfall(pipeline_),
                        self.feedback.distance == 1 ? "one iteration"
                                                    : fmt::format("{} iterations", self.feedback.distance),
                        process_.name)};
  }

  void describe(int depth) {
    std::vector<std::string>& lines = builder_.module().description;
    lines = {fmt::format("Process {} of {}, with a latency of {}. Generated by kpnc.", process_.name,
                         network_.kernel.name, depth),
             "It fires at " + isl_text(firings_.coalesce())};
    for (const Location& statement : process_.statements) {
      const std::string_view text = statement.file && statement.line > 0 ? source_line(statement) : "";
      const size_t start = text.find_first_not_of(" \t");
      if (start == std::string_view::npos) continue;
      const std::string line = fmt::format("line {}: {}", statement.line, text.substr(start));
      if (std::find(lines.begin(), lines.end(), line) == lines.end()) lines.push_back(line);
    }
  }

  const Network& network_;
  size_t number_;
  size_t stream_;
  const Process& process_;
  const std::vector<Format>& formats_;
  const CircuitOptions& options_;
  isl::set firings_;
  ModuleBuilder builder_;
  Numbers numbers_;
  Settings settings_;
  Checks checks_;
  Net advance_;
  Net enters_;  // Whether the controller's current firing, if any, enters the pipeline.
  Pipeline pipeline_;
  Net has_firing_{};
  Net is_last_{};
  DatapathLeaves leaves_;
  std::vector<Handshake> inputs_, outputs_;
  std::map<size_t, SelfChannel> selves_;
};

}  // namespace

ProcessCircuit process_circuit(const Network& network, size_t process, size_t stream,
                               const std::vector<Format>& formats, const CircuitOptions& options) {
  return ProcessBuilder(network, process, stream, formats, options).build();
}

}  // namespace kpnc
