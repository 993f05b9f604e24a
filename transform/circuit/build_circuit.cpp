#include "transform/circuit/build_circuit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/graph.hpp"
#include "model/array_data.hpp"
#include "model/process_control.hpp"
#include "transform/circuit/channel_circuit.hpp"
#include "transform/circuit/demand.hpp"
#include "transform/circuit/firing_order.hpp"
#include "transform/circuit/process_circuit.hpp"
#include "transform/circuit/value_ranges.hpp"

namespace kpnc {
namespace {

// Those of IEEE 1800, and the classes that it builds in.
constexpr std::string_view kKeywords =
    " accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before "
    "begin"
    " bind bins binsof bit bool break buf bufif0 bufif1 byte case casex casez cell chandle checker class "
    "clocking"
    " cmos config const constraint context continue cover covergroup coverpoint cross deassign default "
    "defparam"
    " design disable dist do edge else end endcase endchecker endclass endclocking endconfig endfunction"
    " endgenerate endgroup endinterface endmodule endpackage endprimitive endprogram endproperty endsequence"
    " endspecify endtable endtask enum event eventually expect export extends extern final first_match for "
    "force"
    " foreach forever fork forkjoin function generate genvar global highz0 highz1 if iff ifnone ignore_bins"
    " illegal_bins implements implies import incdir include initial inout input inside instance int integer"
    " interconnect interface intersect join join_any join_none large let liblist library local localparam "
    "logic"
    " longint macromodule mailbox matches medium modport module nand negedge nettype new nexttime nmos nor"
    " noshowcancelled not notif0 notif1 null or output package packed parameter pmos posedge primitive "
    "priority"
    " process program property protected pull0 pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent "
    "pure"
    " rand randc randcase randsequence rcmos real realtime ref reg reject_on release repeat restrict return "
    "rnmos"
    " rpmos rtran rtranif0 rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared semaphore"
    " sequence shortint shortreal showcancelled signed small soft solve specify specparam static std string "
    "strong"
    " strong0 strong1 struct super supply0 supply1 sync_accept_on sync_reject_on table tagged task this "
    "throughout"
    " time timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef union "
    "unique"
    " unique0 unsigned until until_with untyped use uwire var vectored virtual void wait wait_order wand "
    "weak weak0"
    " weak1 while wildcard wire with within wone wor wreal xnor xor"
    // Verilator refuses a top module that has the name of one of its signals.
    " clk rst_n unused ";

std::string top_name(const Kernel& kernel) {
  const std::string name = identifier(kernel.name);
  return kKeywords.find(' ' + name + ' ') == std::string_view::npos ? name : name + "_top";
}

StreamPort stream_port(const Network& network, size_t process, const ParameterValues& sizes,
                       std::set<std::string>& taken) {
  const Process& node = network.processes[process];
  const Kernel& kernel = network.kernel;
  const ProcessControl control = at_sizes(control_of(network, process), sizes);
  StreamPort port{.variable = kernel.arrays[node.stream->array].name,
                  .is_output = node.kind == NodeKind::Sink,
                  .array = node.stream->array,
                  .type = kernel.arrays[node.stream->array].type,
                  .order = node.stream->order,
                  .count = evaluate(at_sizes(element_count(kernel, node.stream->array), sizes)),
                  .nest = control.nest,
                  .lanes = control.lanes};
  port.transfers =
      port.lanes.size() == 1 ? port.count : count_points(fix_parameters(node.domain, sizes)).value();
  for (const IndexExpr& extent : extents_of(kernel, port.array))
    port.shape.push_back(evaluate(at_sizes(extent, sizes)));
  for (const Binding& binding : port.is_output ? kernel.results : kernel.arguments) {
    if (binding.array == port.array) port.variable = binding.name;
    if (binding.imaginary == port.array) port.variable = binding.name + "_imag";
  }
  port.name = identifier((port.is_output ? "m_axis_" : "s_axis_") + port.variable);
  while (!taken.insert(port.name).second) port.name += "_2";
  return port;
}

class CircuitBuilder {
 public:
  CircuitBuilder(const Network& network, const CircuitOptions& options)
      : network_(network),
        options_(options),
        top_(top_name(network.kernel)),
        stages_(network.processes.size()) {}

  Circuit build() {
    refuse_opaque_tokens();
    formats_ = channel_formats(network_, options_);
    for (size_t number = 0; number < network_.processes.size(); ++number) {
      if (!fix_parameters(network_.processes[number].domain, options_.sizes).is_empty()) add_process(number);
    }
    const std::vector<int64_t> depths = channel_depths();
    for (size_t number = 0; number < network_.channels.size(); ++number) {
      if (!fix_parameters(network_.channels[number].mapping, options_.sizes).is_empty())
        add_channel(number, depths[number]);
    }
    top_.module().description = {
        fmt::format("The process network of {}. Generated by kpnc.", network_.kernel.name),
        "manifest.json gives the order of the elements in each stream."};
    circuit_.top = std::move(top_.module());
    return std::move(circuit_);
  }

 private:
  void refuse_opaque_tokens() const {
    for (const Channel& channel : network_.channels) {
      if (channel.token.kind != Kind::Opaque) continue;
      throw UserError(channel.written_at, fmt::format("the C type {} has no hardware", channel.token.name()),
                      "Synthesize the channels alone: kpnc synth --channels-only");
    }
  }

  // The wire of the top module with that name.
  Net link(const std::string& name, int bits) {
    if (!links_.contains(name)) links_[name] = top_.wire(name, Range::of_bits(bits));
    return links_.at(name);
  }

  template <typename NetOf>
  void instantiate(const Module& module, NetOf net_of) {
    Instance instance{module.name, module.name};
    for (const Port& port : module.ports) {
      if (port.is_output || port.net > kResetN)
        instance.ports.push_back({port.name, net_of(port), port.bits, port.is_output});
    }
    top_.instantiate(std::move(instance));
  }

  // Gives a port of a source's or sink's module to the top module. "data2" is lane 2 of tdata.
  Net stream_signal(const StreamPort& stream, const std::string& signal, const Port& port) {
    const std::string name = stream.name + "_t" + signal;
    const Net net = port.is_output ? link(name, port.bits) : top_.input(name, port.bits);
    if (port.is_output) top_.output(name, net, port.bits);
    if (stream.lanes.size() > 1 && signal.starts_with("data")) {
      Port& lane = top_.module().ports.back();
      lane.name = stream.name + "_tdata";
      lane.lane = std::stoi(signal.substr(4));
      lane.lanes = static_cast<int>(stream.lanes.size());
    }
    return net;
  }

  void add_process(size_t number) {
    const Process& process = network_.processes[number];
    ProcessCircuit built = process_circuit(network_, number, formats_, options_);
    if (process.stream)
      circuit_.streams.push_back(stream_port(network_, number, options_.sizes, stream_names_));
    instantiate(built.part.module, [&](const Port& port) {
      const size_t cut = port.name.rfind('_');
      const std::string prefix = port.name.substr(0, cut);
      const std::string signal = port.name.substr(cut + 1);
      if (prefix != "stream")
        return link(
            fmt::format("{}_{}_{}", prefix, port.is_output == (signal == "ready") ? "out" : "in", signal),
            port.bits);
      return stream_signal(circuit_.streams.back(), signal, port);
    });
    stages_[number] = built.part.stages;
    capacities_.merge(built.capacities);
    circuit_.notes.insert(circuit_.notes.end(), built.notes.begin(), built.notes.end());
    circuit_.processes.push_back(std::move(built.part));
  }

  // A channel must also hold the tokens that wait in it while others pass through longer pipelines.
  std::vector<int64_t> channel_depths() const {
    const std::vector<Arc> arcs = arcs_of(network_.channels);
    std::vector<int64_t> depths;
    std::vector<int64_t> delays;
    for (const Channel& channel : network_.channels) {
      depths.push_back(evaluate(at_sizes(channel.size, options_.sizes)));
      delays.push_back(stages_[channel.producer] + latency_of(channel, depths.back()));
    }
    const std::vector<int64_t> allowed_for =
        crossing_times(stages_.size(), arcs, std::vector<int64_t>(arcs.size(), 1));
    const std::vector<int64_t> needed = crossing_times(stages_.size(), arcs, delays);
    for (size_t number = 0; number < depths.size(); ++number) {
      const Channel& channel = network_.channels[number];
      if (channel.declared_size || options_.fixed_channels.contains(channel.name)) continue;
      // A memory's output register is one more place.
      const int64_t waiting = needed[number] - delays[number] + 1;
      const IndexExpr tokens =
          channel.window
              ? position_count(network_, channel)
              : count_points(fix_parameters(channel.mapping.range(), options_.sizes)).value_or(INT64_MAX);
      const int64_t wanted = depths[number] + std::max<int64_t>(waiting - allowed_for[number], 0);
      depths[number] = std::max(depths[number], std::min(wanted, evaluate(at_sizes(tokens, options_.sizes))));
    }
    return depths;
  }

  void add_channel(size_t number, int64_t depth) {
    const Channel& channel = network_.channels[number];
    ChannelPart part{channel.name, channel.classification.type_name(), formats_[number].bits(),
                     count_points(fix_parameters(channel.mapping.domain(), options_.sizes)).value_or(0)};
    if (channel.is_self()) {
      part.capacity = capacities_[number];
    } else {
      ChannelCircuit built =
          channel_circuit(network_, number, options_.sizes, {part.width, depth}, options_.timing);
      instantiate(built.module, [&](const Port& port) {
        return link(port_prefix(network_, number) + "_" + port.name, port.bits);
      });
      part.capacity = built.capacity;
      part.module = std::move(built.module);
    }
    circuit_.channels.push_back(std::move(part));
  }

  const Network& network_;
  const CircuitOptions& options_;
  ModuleBuilder top_;
  std::vector<int> stages_;  // By process.
  std::vector<Format> formats_;
  std::map<size_t, int64_t> capacities_;
  std::map<std::string, Net> links_;
  std::set<std::string> stream_names_;
  Circuit circuit_;
};

}  // namespace

Circuit build_circuit(const Network& network, const CircuitOptions& options) {
  check_parameters(network.kernel, options.sizes);
  Network fixed = network;
  drop_decided_choices(fixed, options.sizes);
  return CircuitBuilder(fixed, options).build();
}

Module with_registered_ports(const Module& module) {
  ModuleBuilder builder(module.name + "_timed");
  const Net always = builder.constant(1);
  Instance instance{module.name, "timed", {}, {{"clk", kClock, 1}}};
  for (const Port& port : module.ports) {
    if (port.is_output) {
      const Net net = builder.wire(port.name, Range::of_bits(port.bits));
      builder.output(port.name, builder.delayed(net, always), port.bits);
      instance.ports.push_back({port.name, net, port.bits, true});
    } else if (port.net != kClock) {
      const Net pin = port.net == kResetN ? kResetN : builder.input(port.name, port.bits);
      instance.ports.push_back({port.name, builder.delayed(pin, always), port.bits});
    }
  }
  builder.module().instances.push_back(std::move(instance));
  return std::move(builder.module());
}

}  // namespace kpnc
