#include "driver/hardware/at_rate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/dependences/dataflow.hpp"
#include "model/passes/pass_observer.hpp"
#include "model/program/array_data.hpp"
#include "model/program/print_program.hpp"
#include "model/program/verify_program.hpp"
#include "transform/circuit/build_circuit.hpp"
#include "transform/machine/plan_machine.hpp"
#include "transform/machine_circuit/machine_circuit.hpp"
#include "transform/network/rate.hpp"

namespace kpnc {
namespace {

int64_t cycles_of(const ProcessPart& part) { return part.cycles.value_or(INT64_MAX); }

std::string text_of(const Rate& rate) {
  return rate.cycles > 1 ? fmt::format("1/{}", rate.cycles) : std::to_string(rate.elements);
}

// The most cycles that --rate allows a frame.
std::optional<int64_t> allowed_cycles(const DesignRequest& request, const Kernel& kernel) {
  return frame_cycles(kernel, request.wishes, request.largest_sizes());
}

// The slowest process, if it takes more than `slack` times the allowed cycles.
const ProcessPart* too_slow(const DesignRequest& request, const Circuit& circuit, double slack = 1) {
  const std::optional<int64_t> cycles = allowed_cycles(request, circuit.kernel);
  const auto slowest = std::ranges::max_element(circuit.processes, {}, cycles_of);
  const bool is_late = cycles && slowest != circuit.processes.end() &&
                       static_cast<double>(cycles_of(*slowest)) > slack * static_cast<double>(*cycles);
  return is_late ? &*slowest : nullptr;
}

// The highest rate of the first stream in --rate that leaves a frame so many cycles.
Rate rate_within(const DesignRequest& request, const Kernel& kernel, int64_t cycles) {
  const StreamWishes each_cycle{.rates = {{request.wishes.rates.begin()->first, {}}}};
  const int64_t elements = *frame_cycles(kernel, each_cycle, request.largest_sizes());
  if (cycles > elements) return {.cycles = (cycles + elements - 1) / elements};
  return {.elements = elements / cycles};
}

[[noreturn]] void refuse_rate(const DesignRequest& request, const ProcessPart& part, const Rate& best) {
  const auto& [name, rate] = *request.wishes.rates.begin();
  const Note cause =
      part.obstacle.value_or(Note{part.location, "this needs more unrolling than kpnc allows"});
  const std::string asked = fmt::format("--rate {}={}", name, text_of(rate));
  if (!part.cycles)
    throw UserError("rate-missed", cause.location,
                    fmt::format("{}, so {} cannot be promised", cause.text, asked),
                    "Give the loop a fixed bound. It may still break early.");
  throw UserError(
      "rate-missed", cause.location,
      fmt::format("{}, so {} cannot be met: a frame takes {} cycles", cause.text, asked, *part.cycles),
      fmt::format(
          "The best rate is {}={}. A lower --clock, or fixed point in place of floats, may allow more.", name,
          text_of(best)));
}

// A network may miss the rate by the borders of a filter. That gets a note, and more is refused.
void check_network_rate(const DesignRequest& request, Circuit& circuit) {
  if (const ProcessPart* slow = too_slow(request, circuit, kRoomForBorders))
    refuse_rate(request, *slow, rate_within(request, circuit.kernel, slow->cycles.value_or(1)));
  const ProcessPart* slow = too_slow(request, circuit);
  if (slow == nullptr) return;
  circuit.notes.push_back(
      {slow->location,
       fmt::format(
           "with its borders, this takes {} cycles a frame, so the streams pause for {} cycles in each frame",
           *slow->cycles, *slow->cycles - *allowed_cycles(request, circuit.kernel)),
       "long-interval"});
}

// Doubles the unrolling until the rate is met, as long as each doubling saves an eighth of the cycles.
// Unrolling may also remove a short loop that the data steer, and so give the cycles a bound.
Circuit quickest_machine(const DesignRequest& request, const RegionTree& tree) {
  const auto build = [&](int64_t extra_unrolling) {
    Machine machine =
        plan_machine(tree, {request.sizes, request.wishes, request.options.network.orders, extra_unrolling});
    const CircuitOptions circuit = request.options_for(machine.tree.kernel);
    return build_circuit(std::move(machine), circuit);
  };
  constexpr int64_t kMostExtraUnrolling = 8;
  Circuit circuit = build(1);
  for (int64_t factor = 2; factor <= kMostExtraUnrolling; factor *= 2) {
    const ProcessPart* slow = too_slow(request, circuit);
    if (slow == nullptr) break;
    Circuit faster = build(factor);
    const ProcessPart* still = too_slow(request, faster);
    if (still != nullptr && slow->cycles && cycles_of(*still) >= *slow->cycles - *slow->cycles / 8) break;
    circuit = std::move(faster);
  }
  return circuit;
}

// The rate to suggest to the user. A lower rate gives another design, which may miss that rate too, so this
// builds designs until one keeps its rate.
Rate best_rate(const DesignRequest& request, const RegionTree& tree, int64_t cycles) {
  DesignRequest lower = request;
  for (;;) {
    const Rate rate = rate_within(request, tree.kernel, cycles);
    lower.wishes.rates = {{request.wishes.rates.begin()->first, rate}};
    const Circuit circuit = quickest_machine(lower, tree);
    const ProcessPart* slow = too_slow(lower, circuit);
    if (slow == nullptr) return rate;
    if (!slow->cycles) refuse_rate(request, *slow, rate);
    cycles = *slow->cycles;
  }
}

}  // namespace

Circuit network_at_rate(const DesignRequest& request, Program program) {
  const StreamWishes& wishes = request.wishes;
  const ParameterValues largest = request.largest_sizes();
  const ptrdiff_t known_notes = std::ssize(program.kernel.notes);
  if (!wishes.is_plain()) {
    check_parameters(program.kernel, largest);
    program.kernel.context = request.valid_sizes(program.kernel);
    run_pass("read-registers", program, [&](Program& it) { read_from_registers(it, wishes, largest); });
  }
  if (const std::optional<int64_t> cycles = allowed_cycles(request, program.kernel))
    run_pass("unroll-inner-loops", program, [&](Program& it) { unroll_inner_loops(it, *cycles, largest); });

  NetworkOptions shape = request.options.network;
  shape.wishes = wishes;
  shape.largest_sizes = largest;
  shape.orders = wished_orders(program.kernel, wishes, largest, shape.orders);
  const Network network = derive_network(find_dataflow(program), shape);
  Circuit circuit = build_circuit(network, request.options_for(program.kernel));
  circuit.notes.insert(circuit.notes.begin(), network.kernel.notes.begin() + known_notes,
                       network.kernel.notes.end());
  check_network_rate(request, circuit);
  return circuit;
}

Circuit machine_at_rate(const DesignRequest& request, const RegionTree& tree) {
  Circuit circuit = quickest_machine(request, tree);
  const ProcessPart* slow = too_slow(request, circuit);
  if (slow == nullptr) return circuit;
  refuse_rate(request, *slow, slow->cycles ? best_rate(request, tree, *slow->cycles) : Rate());
}

}  // namespace kpnc
