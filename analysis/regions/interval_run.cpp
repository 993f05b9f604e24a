#include "analysis/regions/interval_run.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "analysis/regions/path_ranges.hpp"
#include "model/ranges/operation_range.hpp"
#include "model/ranges/stored_ranges.hpp"
#include "model/run/tape.hpp"

namespace kpnc {
namespace {

using Bound = ValueRange::Bound;
using Ranges = std::vector<ValueRange>;

// In operations. Short loops are still followed trip by trip until twice this is spent.
constexpr int64_t kBudget = 12'000'000;
constexpr int64_t kShortLoop = 1024;
constexpr int64_t kMostElements = 1 << 18;
// A range that still grows after this many trips of a loop, or calls, is widened to its limit.
constexpr int kRoundsOfLoop = 8;
constexpr int kRoundsOfCalls = 1024;

bool is_point(const ValueRange& range) { return range.low == range.high; }

uint64_t bits_of(Bound number) {
  return number < 0 ? static_cast<uint64_t>(static_cast<int64_t>(number)) : static_cast<uint64_t>(number);
}

struct Cells {
  Ranges elements;  // Empty if the elements are not tracked one by one.
  std::vector<int64_t> extents;
  std::optional<ValueRange> scattered;  // What was written at subscripts that are not known.
  ValueRange all;
};

struct Prepared {
  explicit Prepared(const Region& original) : region(&original), steps(roots_of(original)) {
    for (const Region& inner : original.body) body.emplace_back(inner);
    for (const Region& inner : original.otherwise) otherwise.emplace_back(inner);
  }

  struct Steps {
    explicit Steps(std::span<const ExprPtr> graph) : tape(graph), values(tape.size()) {
      for (size_t at = 0; at < values.size(); ++at)
        values[at] = ValueRange::of(tape.node(at).type, tape.value(at));
    }
    const ValueRange& root(size_t number) const { return values[tape.roots()[number]]; }

    Tape tape;
    Ranges values;
  };

  const Region* region;
  Steps steps;
  std::vector<Prepared> body, otherwise;
};

class IntervalRun {
 public:
  IntervalRun(const RegionTree& tree, const Ranges& limits, const CallObserver& observe)
      : tree_(tree),
        limits_(limits),
        observe_(observe),
        body_(tree.body.begin(), tree.body.end()),
        scalars_(Ranges(tree.memories.size())),
        arrays_(tree.memories.size()) {
    for (const Function& function : tree.kernel.functions) {
      const GraphRanges::LeafRange of_variable = leaf_ranges(function);
      Ranges& results = results_.emplace_back();
      for (const size_t result : function.results)
        results.push_back(of_variable(*make_leaf(Op::Variable, function.variables[result].type, result)));
    }
  }

  void run_calls() {
    for (size_t at = 0; at < arrays_.size(); ++at) start(at);
    for (int call = 0;; ++call) {
      const Ranges scalars = *scalars_;
      std::map<size_t, Cells> arrays;
      for (size_t at = 0; at < arrays_.size(); ++at) {
        if (lasts(at)) arrays[at] = arrays_[at];
      }
      run(body_);
      if (!scalars_) return;
      widens_ = call >= kRoundsOfCalls || work_ > kBudget / 2;
      bool has_grown = false;
      for (auto& [memory, before] : arrays)
        has_grown |= keep_for_next_call(memory, scalars[memory], std::move(before));
      widens_ = false;
      if (!has_grown) return;
      for (size_t at = 0; at < arrays_.size(); ++at) {
        if (tree_.memories[at].lifetime == Memory::Lifetime::Call) start(at);
      }
    }
  }

 private:
  bool lasts(size_t memory) const { return tree_.memories[memory].lifetime == Memory::Lifetime::Persistent; }

  void start(size_t number) {
    const Memory& memory = tree_.memories[number];
    const bool is_given = comes_from_caller(tree_, memory);
    Cells& cells = arrays_[number] = {.all = is_given ? ValueRange::of(memory.type) : ValueRange()};
    Bound count = memory.is_resizable || memory.is_scalar() ? 0 : 1;
    for (const ExprPtr& extent : memory.extents) {
      cells.extents.push_back(extent->op == Op::Constant ? extent->value.as_int() : 0);
      count *= static_cast<Bound>(cells.extents.back());
    }
    if (count <= kMostElements && !is_given) cells.elements.resize(static_cast<size_t>(count));
    for (size_t at = 0; at < memory.initial.size(); ++at) {
      const ValueRange value = ValueRange::of(memory.type, memory.initial[at]);
      cells.all = memory.is_scalar() ? value : hull(cells.all, value);
      if (at < cells.elements.size()) cells.elements[at] = value;
    }
    (*scalars_)[number] = cells.all;
    work_ += std::ssize(cells.elements);
  }

  // Makes `range` cover `more`. Returns whether it had to grow.
  bool grow(size_t memory, ValueRange& range, const ValueRange& more) const {
    if (more.lies_in(range)) return false;
    const ValueRange& far = widens_ ? limits_[memory] : more;
    range = hull(hull(range, more), {more.low < range.low ? far.low : range.low,
                                     more.high > range.high ? far.high : range.high});
    return true;
  }

  bool grow(size_t memory, std::optional<ValueRange>& range, const ValueRange& more) const {
    if (range) return grow(memory, *range, more);
    range = more;
    return true;
  }

  bool keep_for_next_call(size_t memory, ValueRange scalar, Cells before) {
    const Cells& after = arrays_[memory];
    bool has_grown = grow(memory, scalar, (*scalars_)[memory]);
    has_grown |= grow(memory, before.all, after.all);
    if (after.scattered) has_grown |= grow(memory, before.scattered, *after.scattered);
    for (size_t at = 0; at < before.elements.size(); ++at)
      has_grown |= grow(memory, before.elements[at], after.elements[at]);
    // Stop tracking single elements, or a long delay line would take one more call for each.
    if (widens_ && has_grown) before.elements.clear();
    work_ += std::ssize(after.elements);
    (*scalars_)[memory] = scalar;
    arrays_[memory] = std::move(before);
    return has_grown;
  }

  // The tracked element at these subscripts. Null if they are not single values, or elements are not tracked.
  ValueRange* locate(size_t memory, const Ranges& values, std::span<const size_t> subscripts) {
    Cells& cells = arrays_[memory];
    if (cells.elements.empty()) return nullptr;
    Bound offset = 0;
    for (size_t step = 0; step < subscripts.size(); ++step) {
      const size_t at = tree_.kernel.notation == Notation::C ? step : subscripts.size() - 1 - step;
      if (!is_point(values[subscripts[at]])) return nullptr;
      offset = offset * static_cast<Bound>(cells.extents[at]) + values[subscripts[at]].low;
    }
    const bool is_inside = offset >= 0 && offset < static_cast<Bound>(cells.elements.size());
    return is_inside ? &cells.elements[static_cast<size_t>(offset)] : nullptr;
  }

  ValueRange load(const Tape::Entry& entry, const Ranges& values) {
    const ValueRange& guard = values[entry.first_operand];
    if (guard.high == 0) return {};
    const Cells& cells = arrays_[entry.node->slot];
    const ValueRange* element = locate(entry.node->slot, values, std::span(entry.operands).subspan(1));
    const ValueRange found =
        element == nullptr ? cells.all : hull(*element, cells.scattered.value_or(*element));
    return guard.low == 1 ? found : hull(found, {});
  }

  ValueRange value_of(const Tape::Entry& entry, const Ranges& values) {
    const Expr& node = *entry.node;
    const ValueRange &a = values[entry.first_operand], &b = values[entry.last_operand];
    switch (node.op) {
      case Op::Variable: return (*scalars_)[node.slot];
      case Op::Load: return load(entry, values);
      case Op::Result: return hull(results_[node.operands[0]->slot][node.slot], {});
      case Op::Select:
        return a.high == 0 ? b : a.low == 1 ? values[entry.operands[1]] : hull(values[entry.operands[1]], b);
      case Op::Call:
        operands_.clear();
        for (const size_t operand : entry.operands) operands_.push_back(values[operand]);
        observe_(node.slot, operands_);
        return {};
      default:
        if (is_point(a) && is_point(b))
          return ValueRange::of(node.type, {entry.operation(bits_of(a.low), bits_of(b.low))});
        return range_of_operation(node, a, b, entry.first_operand == entry.last_operand);
    }
  }

  // Whether every path that goes on passes through here, so that a write may replace an element's range.
  bool is_certain() const { return doubts_ == 0 && left_.empty(); }

  void assign(const Region& region, const Prepared::Steps& steps) {
    size_t next = region.values.size();
    for (const Store& store : region.stores) {
      const auto subscripts = std::span(steps.tape.roots()).subspan(next, store.subscripts.size());
      next += subscripts.size();
      const ValueRange& value = steps.root(next++);
      if (subscripts.empty()) {
        (*scalars_)[store.memory] = value;
        continue;
      }
      Cells& cells = arrays_[store.memory];
      ValueRange* element = locate(store.memory, steps.values, subscripts);
      bool has_grown = grow(store.memory, cells.all, value);
      if (element != nullptr && is_certain()) *element = value;
      has_grown |= element != nullptr ? grow(store.memory, *element, value)
                                      : grow(store.memory, cells.scattered, value);
      growths_ += has_grown ? 1 : 0;
    }
  }

  void branch(Prepared& prepared) {
    const ValueRange test = prepared.steps.root(0);
    if (is_point(test)) return run(test.low == 1 ? prepared.body : prepared.otherwise);
    PathRanges other = scalars_;
    work_ += std::ssize(*other);
    ++doubts_;
    run(prepared.body);
    std::swap(scalars_, other);
    run(prepared.otherwise);
    --doubts_;
    join(scalars_, other);
  }

  // Finds a fixed point: the state after any number of trips.
  void settle(Prepared& loop, const std::optional<ValueRange>& counter) {
    const bool widened = widens_;
    ++doubts_;
    Ranges known = *scalars_;
    for (int round = 0;; ++round) {
      widens_ = widened || round >= kRoundsOfLoop || work_ > 3 * kBudget;
      const int64_t growths = growths_;
      if (counter) known[loop.region->memory] = *counter;
      scalars_ = known;
      work_ += std::ssize(known);
      run(loop.body);
      bool has_grown = growths != growths_;
      for (size_t at = 0; scalars_ && at < known.size(); ++at)
        has_grown |= grow(at, known[at], (*scalars_)[at]);
      if (!has_grown) break;
    }
    --doubts_;
    widens_ = widened;
    scalars_ = std::move(known);
  }

  void count(Prepared& loop) {
    const ValueRange first = loop.steps.root(0), last = loop.steps.root(1);
    const auto step = static_cast<Bound>(loop.region->step);
    ValueRange rest = step > 0 ? ValueRange{first.low, last.high} : ValueRange{last.low, first.high};
    const bool is_short = rest.high - rest.low < kShortLoop;
    Bound& next = step > 0 ? rest.low : rest.high;
    for (; is_point(first) && is_point(last) && scalars_ && rest.low <= rest.high &&
           work_ < (is_short ? 2 : 1) * kBudget;
         next += step) {
      (*scalars_)[loop.region->memory] = {next, next};
      ++work_;
      run(loop.body);
    }
    if (scalars_ && rest.low <= rest.high) settle(loop, rest);
  }

  void repeat(Prepared& loop) {
    for (; scalars_ && is_certain() && work_ < kBudget; ++work_) run(loop.body);
    if (scalars_) settle(loop, std::nullopt);
    scalars_.reset();
  }

  void run(Prepared& prepared) {
    const Region& region = *prepared.region;
    Prepared::Steps& steps = prepared.steps;
    for (const Tape::Entry& entry : steps.tape.entries())
      steps.values[entry.result] = value_of(entry, steps.values);
    work_ += 1 + std::ssize(steps.tape.entries());
    switch (region.kind) {
      case Region::Kind::Assign: return assign(region, steps);
      case Region::Kind::Discard:
      case Region::Kind::Reserve:
        for (size_t at = 0; tree_.memories[region.memory].is_resizable && at < region.values.size(); ++at)
          (*scalars_)[tree_.memories[region.memory].extents[at]->slot] = {0, INT64_MAX};
        return;
      case Region::Kind::If: return branch(prepared);
      case Region::Kind::Leave: join(left_[*region.label], scalars_); [[fallthrough]];
      case Region::Kind::Fail: return scalars_.reset();
      case Region::Kind::For: count(prepared); break;
      case Region::Kind::Repeat: repeat(prepared); break;
      case Region::Kind::Call:
        for (const size_t array : region.arrays)
          growths_ += grow(array, arrays_[array].scattered, limits_[array]) ? 1 : 0;
        for (const size_t array : region.arrays) grow(array, arrays_[array].all, limits_[array]);
        return;
      default: run(prepared.body);
    }
    const auto left = region.label ? left_.extract(*region.label) : decltype(left_)::node_type();
    if (left) join(scalars_, left.mapped());
  }

  void run(std::vector<Prepared>& regions) {
    for (size_t at = 0; scalars_ && at < regions.size(); ++at) run(regions[at]);
  }

  const RegionTree& tree_;
  const Ranges& limits_;
  const CallObserver& observe_;
  std::vector<Prepared> body_;
  std::vector<Ranges> results_;  // By function.
  PathRanges scalars_;
  // All paths share the arrays, so a write that only some paths make is added to an element's range.
  std::vector<Cells> arrays_;
  std::map<size_t, PathRanges> left_;  // By label: the paths that have jumped to its end.
  Ranges operands_;
  int doubts_ = 0;  // How many open branches and loops depend on data.
  bool widens_ = false;
  int64_t growths_ = 0;
  int64_t work_ = 0;
};

}  // namespace

void run_on_intervals(const RegionTree& tree, const std::vector<ValueRange>& limits,
                      const CallObserver& observe) {
  IntervalRun(tree, limits, observe).run_calls();
}

}  // namespace kpnc
