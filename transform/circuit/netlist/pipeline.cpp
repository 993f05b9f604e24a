#include "transform/circuit/netlist/pipeline.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "analysis/math/graph.hpp"

namespace kpnc {
namespace {

int latency_of(const Cell& cell) { return cell.unit ? cell.unit->latency : 0; }

}  // namespace

Pipeline::Pipeline(ModuleBuilder& builder, Net enable, const Timing& timing)
    : builder_(builder), enable_(enable), timing_(timing) {}

bool Pipeline::is_leaf(Net net) const { return builder_.cell(net).gate <= Gate::Register; }

Arrival Pipeline::arrival(Net net) const {
  const auto found = arrivals_.find(net);
  return found == arrivals_.end() ? Arrival{} : found->second;
}

int Pipeline::stage_with(Net net, double spare) const {
  const Arrival ready = arrival(net);
  return ready.stage + (ready.delay > 0 && ready.delay + spare > timing_.budget ? 1 : 0);
}

double Pipeline::longest_delay() const {
  double longest = 0;
  for (const auto& [net, ready] : arrivals_) {
    const Cell& cell = builder_.cell(net);
    longest = std::max({longest, ready.delay, cell.unit ? cell.unit->delay : 0});
  }
  return longest;
}

void Pipeline::schedule(std::vector<Net> roots, const std::vector<Feedback>& feedback) {
  std::map<Net, Feedback> reads;
  for (const Feedback& loop : feedback) {
    reads.emplace(loop.read, loop);
    roots.insert(roots.end(), {loop.read, loop.written, loop.address.value_or(loop.read)});
  }
  std::set<Net> cone;
  while (!roots.empty()) {
    const Net net = roots.back();
    roots.pop_back();
    if (cone.insert(net).second && !is_leaf(net))
      roots.insert(roots.end(), builder_.cell(net).inputs.begin(), builder_.cell(net).inputs.end());
  }

  // The reads whose distance is too short for where their writes came out. Each round adds the write-to-read
  // arcs of these, and schedules again. Most reads never need one.
  std::vector<Net> close;
  for (size_t known = 0;; known = close.size()) {
    arrivals_.clear();
    place_all({cone.begin(), cone.end()}, reads, close, 0);
    for (const Feedback& loop : feedback) {
      const bool is_early = arrival(loop.written).stage - arrival(loop.read).stage >= loop.distance;
      if (is_early && !loop.is_pinned && std::find(close.begin(), close.end(), loop.read) == close.end())
        close.push_back(loop.read);
    }
    if (close.size() == known) return;
  }
}

void Pipeline::place_all(const std::vector<Net>& nets, const std::map<Net, Feedback>& reads,
                         const std::vector<Net>& close, int first_stage) {
  const auto number_of = [&](Net net) {
    return static_cast<size_t>(std::lower_bound(nets.begin(), nets.end(), net) - nets.begin());
  };
  std::vector<Arc> arcs;
  for (const Net net : nets) {
    std::vector<Net> inputs = is_leaf(net) ? std::vector<Net>() : builder_.cell(net).inputs;
    if (const auto read = reads.find(net); read != reads.end() && read->second.address)
      inputs = {*read->second.address};
    for (const Net input : inputs) {
      if (std::binary_search(nets.begin(), nets.end(), input))
        arcs.push_back({number_of(input), number_of(net)});
    }
  }
  for (const Net read : close) arcs.push_back({number_of(reads.at(read).written), number_of(read)});

  Components components = strong_components(nets.size(), arcs);
  for (std::vector<size_t>& group : components.members) {
    for (size_t& member : group) member = nets[member];
    const Net net = group[0];
    if (group.size() > 1) {
      place_cycle(group, reads, first_stage);
    } else if (const auto read = reads.find(net); read != reads.end()) {
      const Feedback& loop = read->second;
      const bool is_close = std::find(close.begin(), close.end(), net) != close.end();
      const int stage = is_close ? arrival(loop.written).stage - loop.distance + 1 : 0;
      arrivals_[net] = {std::max({stage, earliest_stage(loop), first_stage}), loop.read_delay};
    } else if (is_leaf(net)) {
      arrivals_[net] = {0, leaf_delays_[net]};
    } else {
      place_gate(net, first_stage,
                 urgent_.contains(net) ? std::numeric_limits<double>::infinity() : timing_.budget);
    }
  }
}

int Pipeline::earliest_stage(const Feedback& loop) const {
  return std::max(loop.first_stage, loop.address ? stage_with(*loop.address, kLutDelay) + 1 : 0);
}

// Makes the ROMs of a recurrence combinational, so that it fits one stage. Returns false, and changes
// nothing, if the recurrence holds another pipelined operator.
bool Pipeline::flatten_roms(const std::vector<Net>& cycle) {
  const auto is_other_unit = [&](Net net) {
    return latency_of(builder_.cell(net)) > 0 && builder_.cell(net).unit->contents.empty();
  };
  if (std::ranges::any_of(cycle, is_other_unit)) return false;
  for (const Net net : cycle) {
    Cell& cell = builder_.module().cells[net];
    if (latency_of(cell) == 0) continue;
    Operator flat = *cell.unit;
    flat.latency = 0;
    flat.delay = rom_delay(flat.operand_bits);
    cell.unit = std::make_shared<const Operator>(std::move(flat));
  }
  return true;
}

void Pipeline::place_cycle(const std::vector<Net>& cycle, const std::map<Net, Feedback>& reads,
                           int first_stage) {
  Arrival start{first_stage, 0};
  bool is_cut = false;
  int farthest = 0;
  for (const Net net : cycle) {
    if (is_leaf(net)) {
      const std::optional<Net>& address = reads.at(net).address;
      const bool steers_itself = address && std::ranges::binary_search(cycle, *address);
      is_cut = is_cut || steers_itself;
      start = std::max(start, {steers_itself ? 0 : earliest_stage(reads.at(net)), 0});
      farthest = std::max(farthest, reads.at(net).distance);
      continue;
    }
    for (const Net input : builder_.cell(net).inputs) start = std::max(start, arrival(input));
  }
  if (is_cut || !flatten_roms(cycle)) {
    // The recurrence spans several stages, so some read must stall. Break it at the reads with the longest
    // distance, which stall least.
    std::vector<Net> nearer;
    std::copy_if(cycle.begin(), cycle.end(), std::back_inserter(nearer),
                 [&](Net net) { return is_leaf(net) && reads.at(net).distance < farthest; });
    return place_all(cycle, reads, nearer, start.stage + (start.delay > 0 ? 1 : 0));
  }
  // The whole recurrence goes into one stage. Take the next stage if the logic before it would make this one
  // too slow.
  for (int stage = start.stage; stage <= start.stage + 1; ++stage) {
    double longest = 0;
    for (const Net net : cycle) {
      if (is_leaf(net)) {
        arrivals_[net] = {stage, reads.at(net).read_delay};
      } else {
        place_gate(net, stage, std::numeric_limits<double>::infinity());
      }
      longest = std::max(longest, arrivals_[net].delay);
    }
    if (start.delay == 0 || longest <= timing_.budget) return;
  }
}

void Pipeline::place_gate(Net net, int first_stage, double budget) {
  const Cell& cell = builder_.cell(net);
  const double delay = delay_of(builder_.module(), net, timing_);
  Arrival start{first_stage, 0};
  for (const Net input : cell.inputs) start = std::max(start, arrival(input));
  if (delay > 0 && start.delay > 0 && start.delay + delay > budget) start = {start.stage + 1, 0};
  const int latency = latency_of(cell);
  const bool is_memory = cell.unit && (!cell.unit->contents.empty() || !cell.unit->port_names.empty());
  arrivals_[net] = latency > 0 ? Arrival{start.stage + latency, is_memory ? timing_.ram_delay : 0}
                               : Arrival{start.stage, start.delay + delay};
}

std::vector<Pipeline::Use> Pipeline::inputs_of(Net net, int stage) const {
  const Cell& cell = builder_.cell(net);
  if (cell.gate == Gate::Constant) return {};
  ensure(stage >= arrival(net).stage, "a net is used no earlier than it is computed");
  if (is_delayed(net, stage)) return {{net, stage - 1}};
  std::vector<Use> uses;
  if (is_leaf(net)) return uses;
  for (const Net input : cell.inputs) uses.push_back({input, stage - latency_of(cell)});
  return uses;
}

// Whether the net reaches that stage through a register. Wiring is rebuilt in each stage instead, so that no
// bit is registered twice.
bool Pipeline::is_delayed(Net net, int stage) const {
  return stage > arrival(net).stage && !is_wiring(builder_.cell(net).gate) && !builder_.value_of(net) &&
         !builder_.cell(net).is_steady;
}

// With an explicit stack, since unrolled loops make chains that are too long for recursion.
Net Pipeline::at(Net net, int stage) {
  for (std::vector<Use> pending{{net, stage}}; !pending.empty();) {
    const Use use = pending.back();
    std::vector<Net> inputs;
    for (const Use& input : inputs_of(use.net, use.stage)) {
      if (!built_.contains(input)) {
        pending.push_back(input);
        break;
      }
      inputs.push_back(built_.at(input));
    }
    if (pending.back() != use) continue;
    pending.pop_back();
    if (is_delayed(use.net, use.stage)) {
      built_[use] = builder_.delayed(inputs[0], enable_);
    } else {
      if (builder_.cell(use.net).unit) inputs.push_back(enable_);
      built_[use] = is_leaf(use.net) ? use.net : builder_.copy(use.net, std::move(inputs));
    }
  }
  return built_.at({net, stage});
}

}  // namespace kpnc
