#include "transform/machine/partial_run.hpp"

#include <algorithm>
#include <utility>

#include "model/support/wide_int.hpp"
#include "transform/machine/partial_tape.hpp"

namespace kpnc::machine_plan {
namespace {

constexpr int64_t kMostSteps = 40'000'000;

class PartialRun {
 public:
  // Without an observer, it stops at the first thing that is not known.
  PartialRun(const RegionTree& tree, Knowledge known, TraceObserver* observer)
      : tree_(tree), known_(std::move(known)), observer_(observer), evaluator_(tree.kernel, no_code_) {}

  bool run_all(RegionSpan regions) { return run(regions) == Flow::Next && !is_stopped_; }
  bool is_stopped() const { return is_stopped_; }
  Knowledge knowledge() && { return std::move(known_); }

 private:
  enum class Flow : uint8_t { Next, Left };

  struct Prepared {
    PartialTape tape;
    std::optional<MemorySet> written;
    int64_t iterations = 0;
  };

  // A region that a Leave can end.
  struct Target {
    std::optional<size_t> label;
    int tests;                 // How many tests on data enclose it.
    bool may_be_left = false;  // A Leave under a test on data has targeted it.
    bool is_left = false;      // A Leave that is sure to run has.
  };

  Prepared& prepared(const Region& region) {
    const auto found = prepared_.find(&region);
    return found != prepared_.end()
               ? found->second
               : prepared_.emplace(&region, Prepared{PartialTape(roots_of(region))}).first->second;
  }

  void forget_writes_of(const Region& region) {
    std::optional<MemorySet>& written = prepared(region).written;
    if (!written) written = memories_written(tree_, {&region, 1});
    known_.forget(*written);
  }

  bool is_certain() const { return tests_ == 0 && open_exits_ == 0; }
  void meet_data() { is_stopped_ |= observer_ == nullptr; }

  MaybeBits read(const Region& region, const Expr& node, MaybeBits guard, MaybeBits offset) {
    if (node.op == Op::Variable) {
      const auto found = known_.scalars.find(node.slot);
      return found == known_.scalars.end() ? std::nullopt : MaybeBits(found->second);
    }
    if (observer_ != nullptr)
      observer_->access({{&region, &node}, node.slot, offset, false, guard && is_certain(), loops_});
    const auto found = known_.arrays.find(node.slot);
    if (!guard || !offset || found == known_.arrays.end() || *offset >= found->second->size())
      return std::nullopt;
    return (*found->second)[*offset];
  }

  void write_element(size_t memory, MaybeBits offset, MaybeBits value) {
    const auto found = known_.arrays.find(memory);
    if (!offset || !value || found == known_.arrays.end() || *offset >= found->second->size())
      return meet_data();
    if (found->second.use_count() > 1)
      found->second = std::make_shared<std::vector<uint64_t>>(*found->second);
    (*found->second)[*offset] = *value;
  }

  void assign(const Region& region, const PartialTape& tape) {
    size_t next = region.values.size();
    if (next > 0) meet_data();
    for (const Store& store : region.stores) {
      const MaybeBits offset = store.subscripts.size() == 1 ? tape.root(next) : std::nullopt;
      next += store.subscripts.size();
      const MaybeBits value = tape.root(next++);
      if (store.subscripts.empty()) {
        if (observer_ != nullptr) observer_->write_scalar(store.memory);
        if (value) known_.scalars[store.memory] = *value;
        if (!value) known_.scalars.erase(store.memory), meet_data();
      } else if (observer_ != nullptr) {
        observer_->access({{&region, &store}, store.memory, offset, true, is_certain(), loops_});
      } else {
        write_element(store.memory, offset, value);
      }
    }
  }

  void discard(size_t number) {
    const Memory& memory = tree_.memories[number];
    if (observer_ != nullptr) return observer_->discard(number, is_certain());
    if (memory.is_resizable) return meet_data();
    if (!memory.is_scalar())
      known_.arrays[number] = std::make_shared<std::vector<uint64_t>>(static_cast<size_t>(length_of(memory)));
  }

  Flow branch(const Region& region, MaybeBits test) {
    if (observer_ != nullptr) observer_->test(region, test ? std::optional(*test != 0) : std::nullopt);
    if (test) return run(*test != 0 ? region.body : region.otherwise);
    meet_data();
    ++tests_;
    const std::map<size_t, uint64_t> before =
        region.otherwise.empty() ? std::map<size_t, uint64_t>() : known_.scalars;
    run(region.body);
    if (!region.otherwise.empty()) known_.scalars = before;
    run(region.otherwise);
    --tests_;
    forget_writes_of(region);
    return Flow::Next;
  }

  Flow leave(const Region& region) {
    const auto target = std::find_if(targets_.rbegin(), targets_.rend(),
                                     [&](const Target& open) { return open.label == region.label; });
    if (target == targets_.rend()) {
      is_stopped_ = true;
      return Flow::Left;
    }
    // This Leave is not sure to run if an earlier one may have jumped past it, to the end of a region inside
    // the target.
    const bool is_sure =
        tests_ == target->tests &&
        std::none_of(targets_.rbegin(), target, [](const Target& inner) { return inner.may_be_left; });
    target->is_left |= is_sure;
    if (!is_sure && !std::exchange(target->may_be_left, true)) ++open_exits_;
    return Flow::Left;
  }

  Flow iterate(const Region& loop, std::optional<int64_t> counter, bool is_first) {
    if (observer_ != nullptr) observer_->iteration(is_first);
    if (counter) known_.scalars[loop.memory] = static_cast<uint64_t>(*counter);
    loops_.push_back({&loop, counter, prepared(loop).iterations++});
    const Flow flow = run(loop.body);
    loops_.pop_back();
    is_stopped_ |= --steps_left_ < 0;
    return is_stopped_ ? Flow::Left : flow;
  }

  // For a loop that data end: runs the body once, with all that it writes unknown, to stand for any number of
  // iterations.
  void iterate_blindly(const Region& loop) {
    meet_data();
    forget_writes_of(loop);
    ++tests_;
    iterate(loop, std::nullopt, false);
    --tests_;
    forget_writes_of(loop);
  }

  int64_t uncertain_exits() const { return std::ranges::count(targets_, true, &Target::may_be_left); }

  Flow repeat(const Region& loop, const PartialTape& tape) {
    const bool is_for = loop.kind == Region::Kind::For;
    const MaybeBits first = is_for ? tape.root(0) : 0, last = is_for ? tape.root(1) : 0;
    const bool was_certain = is_certain();
    const int64_t exits = uncertain_exits();
    bool is_blind = !first || !last;
    Flow flow = Flow::Next;
    int64_t trips = 0;
    for (WideInt at = static_cast<int64_t>(first.value_or(0)); !is_blind && flow == Flow::Next;
         at += loop.step) {
      const auto end = static_cast<int64_t>(*last);
      if (is_for && (loop.step > 0 ? at > end : at < end)) break;
      flow = iterate(loop, is_for ? std::optional(static_cast<int64_t>(at)) : std::nullopt, trips++ == 0);
      is_blind = flow == Flow::Next && !is_for &&
                 (uncertain_exits() > exits || targets_.back().may_be_left ||
                  (exits > 0 && trips > kMostUncertainTrips));
    }
    if (is_blind) iterate_blindly(loop);
    if (is_for) known_.scalars.erase(loop.memory);
    if (observer_ != nullptr)
      observer_->end_loop(loop, is_blind ? std::nullopt : std::optional(trips), was_certain && is_certain());
    return flow;
  }

  Flow run_labelled(const Region& region, const PartialTape& tape) {
    targets_.push_back({region.label, tests_});
    const Flow flow = is_loop(region) ? repeat(region, tape) : run(region.body);
    const Target target = targets_.back();
    targets_.pop_back();
    if (target.may_be_left) {
      --open_exits_;
      forget_writes_of(region);
    }
    return target.is_left || target.may_be_left ? Flow::Next : flow;
  }

  Flow run(const Region& region) {
    PartialTape& tape = prepared(region).tape;
    tape.evaluate(tree_.kernel, evaluator_, [&](const Expr& node, MaybeBits guard, MaybeBits offset) {
      return read(region, node, guard, offset);
    });
    --steps_left_;
    switch (region.kind) {
      case Region::Kind::Take:
      case Region::Kind::Assign: assign(region, tape); break;
      case Region::Kind::Discard: discard(region.memory); break;
      case Region::Kind::If: return branch(region, tape.root(0));
      case Region::Kind::For:
      case Region::Kind::Repeat:
      case Region::Kind::Block: return run_labelled(region, tape);
      case Region::Kind::Leave: return leave(region);
      case Region::Kind::Warn: break;
      default: meet_data();
    }
    return Flow::Next;
  }

  Flow run(RegionSpan regions) {
    for (const Region& region : regions) {
      if (is_stopped_ || run(region) == Flow::Left) return Flow::Left;
    }
    return Flow::Next;
  }

  static constexpr int64_t kMostUncertainTrips = 4096;

  const RegionTree& tree_;
  Knowledge known_;
  TraceObserver* observer_;
  const LinkedCode no_code_;
  Evaluator evaluator_;
  std::unordered_map<const Region*, Prepared> prepared_;
  std::vector<OpenLoop> loops_;
  std::vector<Target> targets_;
  int tests_ = 0;
  int open_exits_ = 0;  // How many open targets have may_be_left set.
  int64_t steps_left_ = kMostSteps;
  bool is_stopped_ = false;
};

}  // namespace

Knowledge::Knowledge(const RegionTree& tree) {
  for (size_t at = 0; at < tree.memories.size(); ++at) {
    if (tree.memories[at].lifetime == Memory::Lifetime::Constant) learn_start(tree.memories[at], at);
  }
}

void Knowledge::learn_start(const Memory& memory, size_t number) {
  if (memory.is_resizable) return;
  std::vector<uint64_t> elements(static_cast<size_t>(length_of(memory)));
  std::ranges::transform(memory.initial, elements.begin(), &Value::bits);
  if (memory.is_scalar()) scalars[number] = elements[0];
  if (!memory.is_scalar()) arrays[number] = std::make_shared<std::vector<uint64_t>>(std::move(elements));
}

void Knowledge::forget(const MemorySet& memories) {
  for (const size_t memory : memories) {
    scalars.erase(memory);
    arrays.erase(memory);
  }
}

std::optional<Knowledge> run_exactly(const RegionTree& tree, RegionSpan regions, Knowledge known) {
  PartialRun run(tree, std::move(known), nullptr);
  return run.run_all(regions) ? std::optional(std::move(run).knowledge()) : std::nullopt;
}

bool trace(const RegionTree& tree, RegionSpan regions, TraceObserver& observer) {
  PartialRun run(tree, Knowledge(tree), &observer);
  run.run_all(regions);
  return !run.is_stopped();
}

}  // namespace kpnc::machine_plan
