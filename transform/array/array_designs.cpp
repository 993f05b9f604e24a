#include "transform/array/array_designs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/resources/resources.hpp"
#include "model/passes/pass_observer.hpp"
#include "transform/array/array_section.hpp"
#include "transform/array/stream_section.hpp"
#include "transform/machine_circuit/frame_cycles.hpp"
#include "transform/machine_circuit/machine_circuit.hpp"

namespace kpnc {
namespace {

using namespace array_plan;

constexpr int64_t kMostElements = 2048;
// The search goes up to so many times the budget, to report what more would buy.
constexpr int64_t kOutlook = 4;
constexpr int kMostBuilds = 12;
// Designs within 1% of the fastest count as equally fast.
constexpr int64_t kTiesInAFrame = 100;

// The first weights are those of a typical FPGA, with a DSP block and a RAM block for every 200 LUTs. Each of
// the others makes one resource all that matters.
constexpr double kScarce = 1e6;
constexpr std::array<double, 3> kWeights[] = {
    {1, 200, 200}, {1, 200 * kScarce, 200}, {1, 200, 200 * kScarce}, {kScarce, 200, 200}};

double cost_of(const Resources& resources, const std::array<double, 3>& weights) {
  return weights[0] * static_cast<double>(resources.luts) + weights[1] * static_cast<double>(resources.dsp) +
         weights[2] * static_cast<double>(resources.ram);
}

int64_t most_elements(const Budget& budget, const Resources& each) {
  int64_t most = kMostElements;
  for (const auto& [limit, taken] : {std::pair(budget.dsp, each.dsp), {budget.luts, each.luts}}) {
    if (limit && taken > 0) most = std::min(most, kOutlook * (std::min(*limit / taken, kMostElements) + 1));
  }
  return most;
}

}  // namespace

ArrayDesigns::ArrayDesigns(StageGraph graph, const StreamWishes& wishes, CircuitOptions options,
                           const Device& device, const Budget& budget)
    : graph_(std::move(graph)), options_(std::move(options)), device_(device), budget_(budget) {
  for (size_t array = 0; array < graph_.kernel.arrays.size(); ++array) {
    const Binding* argument = binding_of(graph_.kernel, array, false);
    if (argument != nullptr && wishes.registers.contains(argument->name)) registers_.insert(array);
  }
  for (size_t stage = 0; stage < graph_.stages.size(); ++stage) {
    if (graph_.stages[stage].is_array) mappings_.try_emplace(stage, graph_, stage, options_, device_);
  }
  find_options(1);
  std::vector<Choice> built;
  for (const Weights& weights : kWeights) {
    const Choice least = balanced(weights, Buffering::Single).back();
    if (std::ranges::count(built, least) > 0) continue;
    built.push_back(least);
    besides_ = estimate(smallest_.emplace_back(build(least)), device_) + least.resources * -1;
  }
  find_options(kMostElements);
}

void ArrayDesigns::find_options(int64_t limit) {
  for (auto& [stage, mappings] : mappings_) {
    found_[stage] = mappings.options(std::min(limit, most_elements(budget_, mappings.of_one_element())));
    std::ranges::stable_sort(found_[stage], {}, &Option::cycles);
  }
}

int64_t ArrayDesigns::work() const {
  int64_t iterations = 0;
  for (const auto& [stage, mappings] : mappings_) iterations += graph_.stages[stage].iterations();
  return iterations;
}

ArrayDesigns::Choice ArrayDesigns::choice_of(std::map<size_t, const Option*> options,
                                             Buffering buffering) const {
  Choice choice{std::move(options), buffering};
  std::vector<int64_t> times;
  std::vector<Handover> handovers;
  for (const Stage& stage : graph_.stages) {
    const size_t number = times.size();
    times.push_back(stage.is_array ? choice.options.at(number)->cycles : stage.iterations());
    if (stage.is_array) choice.resources += choice.options.at(number)->resources(buffering);
    for (const Input& input : stage.inputs) {
      if (input.stage != number) handovers.push_back({input.stage, number, frames_of(input, buffering)});
    }
  }
  choice.cycles = cycles_of_pipeline(times, handovers);
  return choice;
}

std::vector<ArrayDesigns::Choice> ArrayDesigns::balanced(const Weights& weights, Buffering buffering) const {
  // By cycles: the options that are cheaper than all faster ones of their stage.
  std::multimap<int64_t, std::pair<size_t, const Option*>> steps;
  for (const auto& [stage, options] : found_) {
    double least = INFINITY;
    for (const Option& option : options) {
      const double cost = cost_of(option.resources(buffering), weights);
      if (cost < least) steps.insert({option.cycles, {stage, &option}});
      least = std::min(least, cost);
    }
  }
  std::vector<Choice> choices;
  std::map<size_t, const Option*> options;
  for (const auto& [cycles, step] : steps) {
    options[step.first] = step.second;
    if (options.size() == found_.size()) choices.push_back(choice_of(options, buffering));
  }
  return choices;
}

std::optional<Circuit> ArrayDesigns::fastest() {
  std::vector<Choice> choices;
  for (const Buffering buffering : kBufferings) {
    for (const Weights& weights : kWeights)
      std::ranges::move(balanced(weights, buffering), std::back_inserter(choices));
  }
  std::ranges::stable_sort(
      choices, {}, [](const Choice& it) { return std::pair(it.cycles, cost_of(it.resources, kWeights[0])); });
  choices.erase(std::unique(choices.begin(), choices.end()), choices.end());
  const auto may_fit = [&](const Choice& choice) { return budget_.holds(choice.resources + besides_); };
  for (int builds = 0; builds < kMostBuilds; ++builds) {
    auto chosen = std::ranges::find_if(choices, may_fit);
    if (chosen == choices.end()) break;
    const int64_t tie = chosen->cycles + chosen->cycles / kTiesInAFrame;
    for (auto other = chosen; other != choices.end() && other->cycles <= tie; ++other) {
      if (may_fit(*other) && cost_of(other->resources, kWeights[0]) < cost_of(chosen->resources, kWeights[0]))
        chosen = other;
    }
    Circuit circuit = build(*chosen);
    const Resources used = estimate(circuit, device_);
    besides_ = used + chosen->resources * -1;
    if (budget_.holds(used)) return circuit;
    choices.erase(chosen);
  }
  return std::nullopt;
}

std::vector<DesignPoint> ArrayDesigns::trade_offs() const {
  std::vector<DesignPoint> points;
  for (const Choice& choice : balanced(kWeights[1], Buffering::Overlapped))
    points.push_back({choice.cycles, choice.resources + besides_});
  return points;
}

Circuit ArrayDesigns::build(const Choice& choice) const {
  Machine made = run_pass("arrays", [&] {
    machine_plan::Draft draft{{graph_.kernel}};
    Machine machine;
    std::map<size_t, Placement> placements;
    for (const Stage& stage : graph_.stages) {
      const size_t number = machine.sections.size();
      machine.sections.push_back(
          {fmt::format("{}{}_line{}", stage.is_array ? "array" : "stream", number, stage.location.line),
           stage.location});
      if (stage.is_array)
        placements.emplace(number, mappings_.at(number).placement(choice.options.at(number)->mapping));
    }
    const Crossings crossings(draft, machine, graph_, placements, choice.buffering);
    for (size_t number = 0; number < graph_.stages.size(); ++number) {
      if (placements.contains(number)) {
        write_array_section(draft, machine, crossings, graph_, number, placements.at(number));
      } else {
        write_stream_section(draft, machine, crossings, graph_.stages[number], number, registers_);
      }
    }
    return machine_plan::finished(std::move(machine), std::move(draft));
  });
  return build_circuit(std::move(made), options_);
}

}  // namespace kpnc
