#include "transform/machine_circuit/instructions.hpp"

#include <algorithm>
#include <utility>

#include "analysis/regions/effects.hpp"

namespace kpnc {
namespace {

// The memories whose values may depend on data. Every array counts as one.
MemorySet scalars_from_data(const Machine& machine, const Regions& frame) {
  MemorySet found;
  for (size_t at = 0; at < machine.tree.memories.size(); ++at) {
    if (!machine.tree.memories[at].is_scalar()) found.insert(at);
  }
  for (size_t known = 0; known != found.size();) {
    known = found.size();
    for_each_region(frame, [&](const Region& region) {
      for (const Store& store : region.stores) {
        if (!found.contains(store.memory) &&
            (region.kind == Region::Kind::Take || reads_any(store.value, found)))
          found.insert(store.memory);
      }
    });
  }
  return found;
}

// Whether the counters alone decide which loop runs when.
bool is_regular(const Machine& machine, const Regions& frame) {
  const MemorySet data = scalars_from_data(machine, frame);
  return !any_region(frame, [&](const Region& region) {
    const bool steers = any_region({&region, 1}, is_loop) || holds_kind({&region, 1}, Region::Kind::Leave);
    return steers &&
           std::ranges::any_of(region.values, [&](const ExprPtr& value) { return reads_any(value, data); });
  });
}

class Lister {
 public:
  Lister(Machine& machine, const Section& section)
      : machine_(machine), is_regular_(is_regular(machine, section.frame)) {
    list_.cuts = {0};
    add(section.startup);
    const size_t head = size();
    cut_at(head);
    add(section.frame);
    jump(make_bool(true), head);
  }

  InstructionList finish() && {
    const auto step_of = [&](size_t position) { return std::ranges::upper_bound(list_.cuts, position); };
    for (const size_t cut : list_.cuts) list_.places[cut];
    for (size_t at = 0; at < size(); ++at) {
      const Instruction& instruction = list_.instructions[at];
      if (!instruction.region && (instruction.target <= at || step_of(instruction.target) != step_of(at)))
        list_.places[instruction.target];
    }
    find_live_scalars();
    return std::move(list_);
  }

 private:
  size_t size() const { return list_.instructions.size(); }

  void cut_at(size_t position) {
    if (position > list_.cuts.back()) list_.cuts.push_back(position);
    has_loop_ = false;
  }

  size_t jump(const ExprPtr& condition, size_t target = 0) {
    list_.instructions.push_back({{}, condition, target});
    return size() - 1;
  }
  // Makes the next instruction the target of the jump.
  void land(size_t jump) { list_.instructions[jump].target = size(); }

  void assign(size_t scalar, const ExprPtr& value, const Location& location) {
    list_.instructions.push_back(
        {Region{.kind = Region::Kind::Assign, .location = location, .stores = {{scalar, {}, value}}}});
  }

  // Whether a counted innermost loop gets a step to itself. In one step with code that data steer, each of
  // its iterations would wait for that decision.
  bool stands_apart(const Region& loop) const {
    return !is_regular_ && loop.kind == Region::Kind::For && !any_region(loop.body, is_loop);
  }

  size_t open_loop(const Region& loop) {
    if (has_loop_ || stands_apart(loop)) cut_at(size());
    return size();
  }

  void close_loop(const Region& loop) {
    has_loop_ = true;
    if (stands_apart(loop)) cut_at(size());
  }

  void add_for(const Region& loop) {
    const bool rises = loop.step > 0;
    const ExprPtr counter = read_scalar(machine_.tree, loop.memory);
    ExprPtr last = loop.values[1];
    const size_t skip = jump(make_op(rises ? Op::Gt : Op::Lt, {loop.values[0], last}));
    std::vector<Store> first = {{loop.memory, {}, loop.values[0]}};
    if (last->op != Op::Constant) {
      const ValueRange range = machine_.ranges[loop.memory];
      machine_.tree.memories.push_back({machine_.tree.memories[loop.memory].name + "_last", Kind::I64});
      machine_.ranges.push_back(range);
      const ExprPtr limit = make_int64(static_cast<int64_t>(rises ? range.high : range.low));
      first.push_back({machine_.ranges.size() - 1, {}, make_op(rises ? Op::Min : Op::Max, {last, limit})});
      last = read_scalar(machine_.tree, first.back().memory);
    }
    list_.instructions.push_back(
        {Region{.kind = Region::Kind::Assign, .location = loop.location, .stores = first}});
    const size_t head = open_loop(loop);
    add(loop.body);
    const ExprPtr before_last = make_op(Op::Sub, {last, make_int64(loop.step)});
    const size_t end =
        jump(std::abs(loop.step) == 1 ? make_op(Op::Eq, {counter, last})
                                      : make_op(rises ? Op::Gt : Op::Lt, {counter, before_last}));
    assign(loop.memory, make_op(Op::Add, {counter, make_int64(loop.step)}), loop.location);
    jump(make_bool(true), head);
    close_loop(loop);
    land(end);
    land(skip);
  }

  void add_if(const Region& region) {
    const size_t skip = jump(make_op(Op::Not, {region.values[0]}));
    add(region.body);
    const std::optional<size_t> over =
        region.otherwise.empty() ? std::nullopt : std::optional(jump(make_bool(true)));
    land(skip);
    add(region.otherwise);
    if (over) land(*over);
  }

  void add(const Regions& regions) {
    for (const Region& region : regions) {
      switch (region.kind) {
        case Region::Kind::If: add_if(region); break;
        case Region::Kind::For: add_for(region); break;
        case Region::Kind::Repeat: {
          const size_t head = open_loop(region);
          add(region.body);
          jump(make_bool(true), head);
          close_loop(region);
          break;
        }
        case Region::Kind::Block: add(region.body); break;
        case Region::Kind::Leave: leaves_[*region.label].push_back(jump(make_bool(true))); continue;
        default: list_.instructions.push_back({region});
      }
      for (const size_t leave :
           region.label ? std::exchange(leaves_[*region.label], {}) : std::vector<size_t>())
        land(leave);
    }
  }

  // One step of backward liveness. A store to a dead scalar keeps nothing alive.
  static void step_back(const Region& region, MemorySet& live) {
    std::vector<ExprPtr> roots = region.kind == Region::Kind::Fail ? std::vector<ExprPtr>() : region.values;
    for (const Store& store : region.stores) {
      if (store.subscripts.empty() && !live.contains(store.memory)) continue;
      roots.insert(roots.end(), store.subscripts.begin(), store.subscripts.end());
      roots.push_back(store.value);
    }
    for (const Store& store : region.stores) live.erase(store.memory);
    live.merge(memories_read(roots));
  }

  void find_live_scalars() {
    std::map<size_t, MemorySet> at_targets = list_.places;
    for (const Instruction& instruction : list_.instructions) {
      if (!instruction.region) at_targets[instruction.target];
    }
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      MemorySet live;
      for (size_t at = size(); at-- > 0;) {
        const Instruction& instruction = list_.instructions[at];
        if (instruction.region) step_back(*instruction.region, live);
        if (!instruction.region && !is_zero(instruction.condition)) {
          if (instruction.condition->op == Op::Constant) live.clear();
          live.merge(MemorySet(at_targets.at(instruction.target)));
          live.merge(memories_read({&instruction.condition, 1}));
        }
        const auto known = at_targets.find(at);
        if (known == at_targets.end() || known->second.size() == live.size()) continue;
        known->second = live;
        has_grown |= list_.places.contains(at);
      }
    }
    for (auto& [position, live] : list_.places) live = at_targets.at(position);
  }

  Machine& machine_;
  const bool is_regular_;
  InstructionList list_;
  bool has_loop_ = false;                         // Whether the current step holds a loop yet.
  std::map<size_t, std::vector<size_t>> leaves_;  // By label.
};

}  // namespace

InstructionList instructions_of(Machine& machine, const Section& section) {
  return Lister(machine, section).finish();
}

}  // namespace kpnc
