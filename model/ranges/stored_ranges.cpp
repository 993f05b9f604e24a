#include "model/ranges/stored_ranges.hpp"

#include <algorithm>
#include <utility>

namespace kpnc {
namespace {

// After this many rounds, a bound that still moves is widened to the limit of its type.
constexpr int kExactRounds = 3;

using Ranges = std::vector<ValueRange>;
using NoteWrite = std::function<void(size_t place, const ExprPtr& value, GraphRanges& graph)>;

// Grows `places` to a fixed point. `visit` must report every write, through its argument.
void settle(Ranges& places, const std::function<void(const NoteWrite&)>& visit) {
  bool has_changed = true;
  for (int round = 0; std::exchange(has_changed, false); ++round) {
    visit([&](size_t place, const ExprPtr& value, GraphRanges& graph) {
      const ValueRange before = places[place], widest = ValueRange::of(value->type);
      ValueRange after = hull(before, graph.of(value));
      if (round >= kExactRounds) {
        if (after.low < before.low) after.low = widest.low;
        if (after.high > before.high) after.high = widest.high;
        if (after.places > before.places) after.places = widest.places;
      }
      places[place] = after;
      has_changed |= after != before;
    });
  }
}

ValueRange of_leaf(const Ranges& variables, const Expr& leaf) {
  return leaf.op == Op::Result ? ValueRange::of(leaf.type) : variables[leaf.slot];
}

void note_steps(const std::vector<Step>& block, const Ranges& variables, const NoteWrite& note) {
  for (const Step& step : block) {
    GraphRanges graph([&](const Expr& leaf) { return of_leaf(variables, leaf); });
    const size_t first = step.kind == Step::Kind::Store ? 1 : 0;
    for (size_t at = 0; at < step.variables.size(); ++at)
      note(step.variables[at], step.values[first + at], graph);
    note_steps(step.body, variables, note);
    note_steps(step.tail, variables, note);
  }
}

Ranges ranges_in(const Function& function) {
  Ranges variables;
  for (const Variable& variable : function.variables) {
    const bool is_given = function.is_linked || variable.state_slot ||
                          std::ranges::count(function.arguments, variables.size()) > 0;
    variables.push_back(is_given ? ValueRange::of(variable.type) : ValueRange());
  }
  settle(variables, [&](const NoteWrite& note) { note_steps(function.body, variables, note); });
  return variables;
}

}  // namespace

GraphRanges::LeafRange leaf_ranges(const Function& function) {
  return [variables = ranges_in(function)](const Expr& leaf) { return of_leaf(variables, leaf); };
}

GraphRanges::LeafRange leaf_ranges(const RegionTree& tree) {
  Ranges memories;
  for (const Memory& memory : tree.memories) {
    const bool is_given = comes_from_caller(tree, memory);
    const bool is_open = !memory.is_scalar() && memory.lifetime != Memory::Lifetime::Constant;
    ValueRange& range =
        memories.emplace_back(is_given || is_open ? ValueRange::of(memory.type) : ValueRange());
    for (const Value& element : memory.initial) range = hull(range, ValueRange::of(memory.type, element));
  }
  for_each_region(tree.body, [&](const Region& region) {
    if (region.kind == Region::Kind::For) memories[region.memory] = ValueRange::of(Kind::I64);
  });
  for (const Memory& memory : tree.memories) {
    for (size_t at = 0; memory.is_resizable && at < memory.extents.size(); ++at)
      memories[memory.extents[at]->slot] = ValueRange::of(Kind::I64);
  }
  settle(memories, [&](const NoteWrite& note) {
    for_each_region(tree.body, [&](const Region& region) {
      GraphRanges graph([&](const Expr& leaf) { return of_leaf(memories, leaf); });
      for (const Store& store : region.stores) {
        if (store.subscripts.empty()) note(store.memory, store.value, graph);
      }
    });
  });
  return [memories](const Expr& leaf) { return of_leaf(memories, leaf); };
}

ProgramRanges::ProgramRanges(const Program& program) {
  for (const Function& function : program.kernel.functions) {
    const Ranges variables = ranges_in(function);
    Ranges& results = results_.emplace_back();
    for (const size_t result : function.results) results.push_back(variables[result]);
  }
  for (const Array& array : program.kernel.arrays)
    arrays_.push_back(array.is_input ? ValueRange::of(array.type) : ValueRange());
  settle(arrays_, [&](const NoteWrite& note) {
    for (const Statement& statement : program.statements) {
      GraphRanges graph = of(statement);
      for (size_t at = 0; at < statement.writes.size(); ++at)
        note(statement.writes[at].array, statement.values[at], graph);
    }
  });
}

GraphRanges ProgramRanges::of(const Statement& statement) const {
  return GraphRanges([this, &statement](const Expr& leaf) {
    if (leaf.op == Op::Operand) return arrays_[statement.reads[leaf.slot].array];
    return leaf.op == Op::Result ? results_[leaf.operands[0]->slot][leaf.slot] : ValueRange::of(leaf.type);
  });
}

}  // namespace kpnc
