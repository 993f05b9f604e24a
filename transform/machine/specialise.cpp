// The pass of simplify.hpp that propagates constants.
#include <algorithm>

#include "transform/machine/first_call.hpp"
#include "transform/machine/partial_run.hpp"
#include "transform/machine/simplify.hpp"

namespace kpnc::machine_plan {
namespace {

// A known array is written as a fill plus single stores if at most so many elements differ from the fill.
// Otherwise it is copied from a ROM.
constexpr int64_t kMostListedElements = 32;

class Specialiser {
 public:
  explicit Specialiser(Draft& draft)
      : draft_(draft),
        body_(std::move(draft.tree.body)),
        first_calls_(first_call_branches(draft, body_)),
        state_{Knowledge(draft.tree)} {}

  void run() && {
    const MemorySet written = memories_written(draft_.tree, body_);
    MemorySet results;
    for (size_t at = 0; at < draft_.tree.memories.size(); ++at) {
      const bool is_known =
          draft_.lasts(at) ? !written.contains(at) : draft_[at].is_scalar() && !draft_.is_input(at);
      if (is_known) state_.known.learn_start(draft_[at], at);
      if (is_known && draft_.lasts(at) && !draft_[at].is_scalar()) state_.unwritten.insert(at);
      if (draft_.is_output(at)) results.insert(at);
    }
    Regions out;
    add(body_, out);
    write_out(results, out);
    draft_.tree.body = std::move(out);
  }

 private:
  struct State {
    Knowledge known;
    // Known arrays whose stores have been dropped. write_out emits them if the memory is needed after all.
    MemorySet unwritten;
    MemorySet undefined;  // Those of them that were only discarded, and need no stores.
  };

  std::vector<Value> contents_of(size_t array) const {
    std::vector<Value> values;
    for (const uint64_t bits : *state_.known.arrays.at(array)) values.push_back({bits});
    return values;
  }

  size_t table_of(size_t array) {
    const auto [found, is_new] =
        tables_.try_emplace({state_.known.arrays.at(array), draft_[array].type.kind});
    if (is_new) found->second = draft_.add_table(array, contents_of(array));
    state_.known.arrays[found->second] = found->first.first;
    return found->second;
  }

  bool is_uniform(size_t array) const {
    const std::vector<uint64_t>& elements = *state_.known.arrays.at(array);
    return std::ranges::adjacent_find(elements, std::not_equal_to()) == elements.end();
  }

  void write_array(size_t array, Regions& out) {
    const Memory memory = draft_[array];
    const int64_t length = length_of(memory);
    const std::vector<uint64_t> elements = *state_.known.arrays.at(array);
    out.push_back({.kind = Region::Kind::Discard, .location = memory.location, .memory = array});
    if (state_.undefined.erase(array) > 0 || length == 0) return;
    const uint64_t usual = elements[elements.size() / 2];
    const bool is_listed = length - std::ranges::count(elements, usual) <= kMostListedElements;
    const size_t counter = draft_.add_counter("", 0, length - 1);
    const ExprPtr at = draft_.read(counter);
    const ExprPtr value = is_listed ? make_constant(memory.type, {usual}) : draft_.load(table_of(array), at);
    out.push_back(counting(counter, 0, length - 1, {assignment({{array, {at}, value}}, memory.location)},
                           memory.location));
    std::vector<Store> others;
    for (size_t offset = 0; is_listed && offset < elements.size(); ++offset) {
      if (elements[offset] != usual)
        others.push_back(draft_.store(array, static_cast<int64_t>(offset),
                                      make_constant(memory.type, {elements[offset]})));
    }
    if (!others.empty()) out.push_back(assignment(std::move(others), memory.location));
  }

  void write_out(const MemorySet& memories, Regions& out) {
    for (const size_t memory : memories) {
      if (state_.unwritten.erase(memory) > 0) write_array(memory, out);
    }
  }

  ExprPtr folded_load(const ExprPtr& load) {
    const ExprPtr& guard = load->operands[0];
    const auto found = state_.known.arrays.find(load->slot);
    if (is_zero(guard) || (!draft_[load->slot].is_resizable && length_of(draft_[load->slot]) == 0))
      return make_constant(load->type);
    if (found == state_.known.arrays.end()) return load;
    const std::optional<int64_t> offset = constant_value(load->operands[1]);
    if (!offset && !is_uniform(load->slot))
      return make_load(table_of(load->slot), load->type, guard, {load->operands[1]}, load->location);
    const auto at = static_cast<size_t>(offset.value_or(0));
    const Value value = {at < found->second->size() ? (*found->second)[at] : 0};
    return make_op(Op::Select, {guard, make_constant(load->type, value), make_constant(load->type)});
  }

  Region folded(const Region& region) {
    Region head{region.kind,   region.location, region.values, region.stores,
                region.memory, region.step,     region.label};
    head.message = region.message;
    rewrite_roots(head, [&](const ExprPtr& node) {
      if (node->op == Op::Load) return folded_load(node);
      const auto found =
          node->op == Op::Variable ? state_.known.scalars.find(node->slot) : state_.known.scalars.end();
      return found == state_.known.scalars.end() ? node : make_constant(node->type, {found->second});
    });
    return head;
  }

  void add_assignment(Region head, Regions& out) {
    const MemorySet written = memories_written(draft_.tree, {&head, 1});
    const auto is_constant = [](const ExprPtr& root) { return root->op == Op::Constant; };
    if (std::ranges::all_of(roots_of(head), is_constant) && add_if_known({&head, 1}, out)) return;
    write_out(written, out);
    state_.known.forget(written);
    for (const Store& store : head.stores) {
      if (store.subscripts.empty()) state_.known.scalars.erase(store.memory);
      if (store.subscripts.empty() && is_constant(store.value))
        state_.known.scalars[store.memory] = store.value->value.bits;
    }
    out.push_back(std::move(head));
  }

  // Runs the regions at compile time. Returns false if they need data.
  bool add_if_known(RegionSpan regions, Regions& out) {
    const MemorySet written = memories_written(draft_.tree, regions);
    if (std::ranges::any_of(
            written, [&](size_t memory) { return draft_.lasts(memory) && !draft_[memory].is_scalar(); }))
      return false;
    std::optional<Knowledge> after = run_exactly(draft_.tree, regions, state_.known);
    if (!after) return false;
    std::vector<Store> scalars;
    for (const size_t memory : written) {
      const auto scalar = after->scalars.find(memory);
      if (scalar != after->scalars.end() && !is_counter(regions, memory))
        scalars.push_back({memory, {}, make_constant(draft_[memory].type, {scalar->second})});
      if (after->arrays.contains(memory)) state_.unwritten.insert(memory);
      state_.undefined.erase(memory);
    }
    if (regions[0].kind == Region::Kind::Discard && !draft_[regions[0].memory].is_scalar())
      state_.undefined.insert(regions[0].memory);
    state_.known = *std::move(after);
    if (!scalars.empty()) out.push_back(assignment(std::move(scalars), regions[0].location));
    return true;
  }

  static bool is_counter(RegionSpan regions, size_t memory) {
    return any_region(
        regions, [&](const Region& loop) { return loop.kind == Region::Kind::For && loop.memory == memory; });
  }

  // Runs the body of `if isempty(state)` at compile time, and makes its result the initial value of the
  // state.
  bool add_first_call(const Region& branch) {
    const MemorySet written = memories_written(draft_.tree, branch.body);
    Knowledge start = state_.known;
    for (const size_t memory : written) start.learn_start(draft_[memory], memory);
    const std::optional<Knowledge> after = run_exactly(draft_.tree, branch.body, start);
    if (!after) return false;
    for (const size_t memory : written) {
      if (!draft_.lasts(memory)) continue;
      std::vector<Value>& initial = draft_.tree.memories[memory].initial = {};
      if (draft_[memory].is_scalar()) initial = {{after->scalars.at(memory)}};
      for (size_t at = 0; !draft_[memory].is_scalar() && at < after->arrays.at(memory)->size(); ++at)
        initial.push_back({(*after->arrays.at(memory))[at]});
    }
    return true;
  }

  void add_branches(const Region& region, Region head, Regions& out) {
    if (head.values[0]->op == Op::Constant)
      return add(is_zero(head.values[0]) ? region.otherwise : region.body, out);
    if (first_calls_.contains(&region) && add_first_call(region)) return;
    const MemorySet written = memories_written(draft_.tree, {&region, 1});
    write_out(written, out);
    State other = state_;
    add(region.body, head.body);
    write_out(written, head.body);
    std::swap(state_, other);
    add(region.otherwise, head.otherwise);
    write_out(written, head.otherwise);
    const auto leaves = [](const Regions& regions) {
      return !regions.empty() && regions.back().kind == Region::Kind::Leave;
    };
    if (leaves(head.otherwise)) state_ = other;
    for (const size_t memory : leaves(head.body) ? MemorySet() : written) {
      const auto mine = state_.known.scalars.find(memory), theirs = other.known.scalars.find(memory);
      if (mine == state_.known.scalars.end() || theirs == other.known.scalars.end() || *mine != *theirs)
        state_.known.forget({memory});
    }
    out.push_back(std::move(head));
  }

  void add_labelled(const Region& region, Region head, Regions& out) {
    const std::optional<int64_t> trips = trips_of(head);
    if (trips == 0 || add_if_known({&region, 1}, out)) return;
    const MemorySet written = memories_written(draft_.tree, {&region, 1});
    if (trips == 1) {
      state_.known.scalars[region.memory] = head.values[0]->value.bits;
      head = {.kind = Region::Kind::Block, .location = region.location, .label = region.label};
    }
    if (head.label) head.label = labels_++;
    if (head.label) targets_[*region.label] = {*head.label, written};
    if (is_loop(head)) write_out(written, out);
    if (is_loop(head)) state_.known.forget(written);
    add(region.body, head.body);
    const auto leaves_it = [&](const Region& jump) {
      return jump.kind == Region::Kind::Leave && jump.label == head.label;
    };
    if (head.kind != Region::Kind::For && !head.body.empty() && leaves_it(head.body.back())) {
      head.body.pop_back();
      head.kind = Region::Kind::Block;
    }
    if (head.kind == Region::Kind::Block && !any_region(head.body, leaves_it))
      return append(out, std::move(head.body));
    write_out(written, head.body);
    state_.known.forget(written);
    out.push_back(std::move(head));
  }

  void add(const Regions& regions, Regions& out) {
    for (const Region& region : regions) {
      if (!out.empty() && out.back().kind == Region::Kind::Leave) return;
      Region head = folded(region);
      switch (region.kind) {
        case Region::Kind::If: add_branches(region, std::move(head), out); break;
        case Region::Kind::For:
        case Region::Kind::Repeat:
        case Region::Kind::Block: add_labelled(region, std::move(head), out); break;
        case Region::Kind::Leave:
          write_out(targets_.at(*region.label).written, out);
          head.label = targets_.at(*region.label).label;
          out.push_back(std::move(head));
          break;
        case Region::Kind::Warn: break;
        default: add_assignment(std::move(head), out);
      }
    }
  }

  struct Target {
    size_t label;
    MemorySet written;
  };

  Draft& draft_;
  const Regions body_;
  const std::set<const Region*> first_calls_;
  State state_;
  // By old label. The new code gets new labels, since unrolling duplicates them.
  std::map<size_t, Target> targets_;
  size_t labels_ = 0;
  std::map<std::pair<std::shared_ptr<std::vector<uint64_t>>, Kind>, size_t> tables_;
};

}  // namespace

void specialise(Draft& draft) { Specialiser(draft).run(); }

}  // namespace kpnc::machine_plan
