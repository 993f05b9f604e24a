#include "model/run/simulator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "model/network/process_control.hpp"

namespace kpnc {
namespace {

// One model for all four types of channel: a ring over token positions. In a FIFO, a token's position is its
// number.
struct Ring {
  int64_t size;
  int64_t written = 0;   // One past the newest token.
  int64_t released = 0;  // The oldest token that is still to be read.
};

struct Runner {
  ProcessControl control;
  NestWalker walker;
};

// The tokens that one firing moves.
struct Transfer {
  size_t channel;
  int64_t position;
  int64_t released = 0;  // For a read: the new value of Ring::released.
};
struct Firing {
  std::vector<Transfer> reads, writes;
};

// The network's control, without its data.
class TokenGame {
 public:
  TokenGame(const Network& network, const std::vector<ProcessControl>& controls,
            const ParameterValues& parameters)
      : network_(network) {
    check_parameters(network.kernel, parameters);
    for (const Channel& channel : network.channels)
      rings_.push_back({evaluate(at_sizes(channel.size, parameters))});
    for (const ProcessControl& symbolic : controls) {
      const ProcessControl control = at_sizes(symbolic, parameters);
      runners_.push_back({control, NestWalker(control.nest)});
    }
  }

  // Gives the processes turns of random length until none can fire. Returns those that wait.
  template <typename Fire>
  std::vector<Wait> play(uint64_t seed, Fire fire) {
    std::mt19937_64 random(seed);
    std::vector<size_t> awake(runners_.size());
    std::iota(awake.begin(), awake.end(), 0);
    for (size_t stuck = 0; stuck < awake.size();) {
      // The processes before `stuck` have had a turn since the last firing, and could not fire.
      std::swap(awake[stuck], awake[stuck + random() % (awake.size() - stuck)]);
      const size_t process = awake[stuck++];
      for (uint64_t turns = uint64_t{1} << (random() % 4 * (random() % 4)); turns > 0; --turns) {
        if (runners_[process].walker.is_done() || plan(process)) break;
        fire(process, runners_[process], firing_);
        commit(process);
        stuck = 0;
      }
    }
    return cycle_of_waits();
  }

  int64_t size_of(size_t channel) const { return rings_[channel].size; }

 private:
  // Fills firing_ with the process's next firing. Returns what the process must wait for, if anything.
  std::optional<Wait> plan(size_t process) {
    const auto& [control, walker] = runners_[process];
    firing_.reads.clear();
    firing_.writes.clear();
    for (const InputPort& port : control.inputs) {
      if (evaluate(port.when, walker.point()) == 0) continue;
      const Ring& ring = rings_[port.channel];
      const Transfer read = network_.channels[port.channel].window
                                ? Transfer{port.channel, evaluate(port.position, walker.point()),
                                           evaluate(port.keep_from, walker.point())}
                                : Transfer{port.channel, ring.released,
                                           ring.released + evaluate(port.is_last_read, walker.point())};
      ensure(read.position >= ring.released, "a token is read before it is released");
      if (read.position >= ring.written) return Wait{process, port.channel, false};
      firing_.reads.push_back(read);
    }
    for (const OutputPort& port : control.outputs) {
      if (evaluate(port.when, walker.point()) == 0) continue;
      const Ring& ring = rings_[port.channel];
      const int64_t position =
          network_.channels[port.channel].window ? evaluate(port.position, walker.point()) : ring.written;
      ensure(position >= ring.written, "positions rise with every write");
      const auto own_read = std::find_if(firing_.reads.begin(), firing_.reads.end(),
                                         [&](const Transfer& read) { return read.channel == port.channel; });
      const int64_t released = own_read == firing_.reads.end() ? ring.released : own_read->released;
      if (position >= released + ring.size) return Wait{process, port.channel, true};
      firing_.writes.push_back({port.channel, position});
    }
    return std::nullopt;
  }

  void commit(size_t process) {
    for (const Transfer& read : firing_.reads) rings_[read.channel].released = read.released;
    for (const Transfer& write : firing_.writes) rings_[write.channel].written = write.position + 1;
    runners_[process].walker.advance();
  }

  std::vector<Wait> cycle_of_waits() {
    const auto stuck = std::find_if(runners_.begin(), runners_.end(),
                                    [](const Runner& runner) { return !runner.walker.is_done(); });
    if (stuck == runners_.end()) return {};
    std::vector<Wait> chain;
    for (auto process = static_cast<size_t>(stuck - runners_.begin());;) {
      const auto again =
          std::find_if(chain.begin(), chain.end(), [&](const Wait& wait) { return wait.process == process; });
      if (again != chain.end()) return {again, chain.end()};
      ensure(!runners_[process].walker.is_done(), "no process waits for one that has finished");
      const Wait wait = chain.emplace_back(*plan(process));
      process = wait.is_for_room ? network_.channels[wait.channel].consumer
                                 : network_.channels[wait.channel].producer;
    }
  }

  const Network& network_;
  std::vector<Ring> rings_;
  std::vector<Runner> runners_;
  Firing firing_;
};

}  // namespace

std::string describe(const Network& network, const std::vector<Wait>& cycle) {
  std::string text;
  for (const Wait& wait : cycle) {
    const Channel& channel = network.channels[wait.channel];
    text += fmt::format("{}{} waits for {} {}, which {} {}", text.empty() ? "" : "; ",
                        network.processes[wait.process].name, wait.is_for_room ? "room in" : "a token on",
                        channel.name,
                        network.processes[wait.is_for_room ? channel.consumer : channel.producer].name,
                        wait.is_for_room ? "reads" : "writes");
  }
  return text;
}

std::vector<Wait> find_deadlock(const Network& network, const ParameterValues& parameters) {
  return TokenGame(network, controls_of(network), parameters)
      .play(0, [](size_t, const Runner&, const Firing&) {});
}

std::vector<ProcessControl> controls_of(const Network& network) {
  std::vector<ProcessControl> controls;
  for (size_t process = 0; process < network.processes.size(); ++process)
    controls.push_back(control_of(network, process));
  return controls;
}

RunData simulate(const Network& network, const RunData& inputs, uint64_t seed, const LinkedCode& linked) {
  return simulate(network, controls_of(network), inputs, seed, linked);
}

RunData simulate(const Network& network, const std::vector<ProcessControl>& controls, const RunData& inputs,
                 uint64_t seed, const LinkedCode& linked) {
  const Kernel& kernel = network.kernel;
  TokenGame game(network, controls, inputs.parameters);
  RunData outputs{inputs.parameters};
  for (size_t array = 0; array < kernel.arrays.size(); ++array) {
    if (!kernel.arrays[array].is_output) continue;
    const auto count =
        static_cast<size_t>(evaluate(at_sizes(element_count(kernel, array), inputs.parameters)));
    outputs.arrays[array].resize(count * linked.size_of(kernel.arrays[array].type));
  }
  std::vector<Tape> tapes;
  for (const Process& process : network.processes) tapes.emplace_back(roots_of(process));
  std::vector<std::vector<Value>> memories;
  for (size_t channel = 0; channel < network.channels.size(); ++channel) {
    memories.emplace_back(static_cast<size_t>(game.size_of(channel)));
  }
  const auto place = [&](const Transfer& transfer) -> Value& {
    return memories[transfer.channel]
                   [static_cast<size_t>(transfer.position % game.size_of(transfer.channel))];
  };
  Evaluator evaluator(kernel, linked);

  const std::vector<Wait> cycle =
      game.play(seed, [&](size_t number, const Runner& runner, const Firing& firing) {
        const Process& process = network.processes[number];
        const std::vector<int64_t>& point = runner.walker.point();
        Leaves leaves{std::vector<Value>(process.operands.size()),
                      evaluate_all(runner.control.indices, point), evaluate_all(runner.control.tests, point)};
        for (const Transfer& read : firing.reads)
          leaves.operands[network.channels[read.channel].operand] = place(read);
        const Type type = process.stream ? kernel.arrays[process.stream->array].type : Type();
        const size_t bytes = linked.size_of(type);
        const auto for_each_lane = [&](NodeKind kind, const auto& move) {
          const std::vector<StreamLane>& lanes = runner.control.lanes;
          for (size_t lane = 0; process.kind == kind && lane < lanes.size(); ++lane) {
            if (evaluate(lanes[lane].when, point) != 0)
              move(lane, bytes * static_cast<size_t>(evaluate(lanes[lane].offset, point)));
          }
        };
        for_each_lane(NodeKind::Source, [&](size_t lane, size_t offset) {
          leaves.operands[lane] =
              load_value(type, &inputs.arrays.at(process.stream->array).at(offset), bytes);
        });
        const std::vector<Value> roots = evaluator.evaluate(tapes[number], leaves);
        const std::span<const Value> values = std::span(roots).subspan(process.calls.size());
        for (const Transfer& write : firing.writes)
          place(write) = values[network.channels[write.channel].value];
        for_each_lane(NodeKind::Sink, [&](size_t lane, size_t offset) {
          store_value(type, values[lane], &outputs.arrays.at(process.stream->array).at(offset), bytes);
        });
      });
  if (!cycle.empty()) throw InternalError("deadlock: " + describe(network, cycle));
  return outputs;
}

}  // namespace kpnc
