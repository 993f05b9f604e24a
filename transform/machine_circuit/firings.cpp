#include "transform/machine_circuit/firings.hpp"

#include <algorithm>
#include <utility>

namespace kpnc {
namespace {

// The predicate `whole` of a path. The two branches of a test share a parent, so that the multiplexers at
// their join need only the test, and not the whole predicate.
struct Condition {
  std::shared_ptr<const Condition> parent;
  ExprPtr test;
  bool holds = true;
  ExprPtr whole;
};
using ConditionPtr = std::shared_ptr<const Condition>;

ExprPtr negated(const ExprPtr& test) {
  return test->op == Op::Not ? test->operands[0] : make_op(Op::Not, {test});
}

ConditionPtr under(const ConditionPtr& parent, const ExprPtr& test, bool holds) {
  return std::make_shared<Condition>(
      Condition{parent, test, holds, make_op(Op::And, {parent->whole, holds ? test : negated(test)})});
}

struct Written {
  ExprPtr when;
  ExprPtr value;  // Unspecified unless `when` holds.
  Location location;
};

struct Path {
  ConditionPtr condition;
  std::map<size_t, Written> scalars;
};

ExprPtr choice(const ExprPtr& test, const ExprPtr& if_true, const ExprPtr& if_false) {
  const bool are_same = if_true->op == Op::Constant && if_false->op == Op::Constant &&
                        if_true->value.bits == if_false->value.bits;
  return are_same ? if_true : make_op(Op::Select, {test, if_true, if_false});
}

void merge(std::optional<Path>& path, Path other) {
  if (!path) return void(path = std::move(other));
  const Condition &mine = *path->condition, &theirs = *other.condition;
  const bool are_twins = mine.parent && mine.parent == theirs.parent && mine.test == theirs.test;
  const ExprPtr is_other = !are_twins ? theirs.whole : theirs.holds ? theirs.test : negated(theirs.test);
  for (auto& [scalar, written] : path->scalars) {
    if (!other.scalars.contains(scalar)) written.when = choice(is_other, make_bool(false), written.when);
  }
  for (const auto& [scalar, written] : other.scalars) {
    Written& both =
        path->scalars.try_emplace(scalar, Written{make_bool(false), written.value, written.location})
            .first->second;
    both.when = choice(is_other, written.when, both.when);
    both.value = choice(is_other, written.value, both.value);
  }
  path->condition =
      are_twins
          ? ConditionPtr(mine.parent)
          : std::make_shared<Condition>(Condition{.whole = make_op(Op::Or, {mine.whole, theirs.whole})});
}

class FiringFinder {
 public:
  FiringFinder(const Machine& machine, const InstructionList& list, size_t place, size_t begin, size_t end)
      : machine_(machine), list_(list), place_(place), begin_(begin), end_(end) {}

  Firing find() && {
    firing_.first_place = number_of(begin_);
    firing_.last_place = number_of(end_) - 1;
    ConditionPtr rest = std::make_shared<Condition>(Condition{.whole = make_bool(true)});
    for (auto entry = std::prev(list_.places.lower_bound(end_)); entry->first > begin_; --entry) {
      const ExprPtr is_here = make_op(Op::Eq, {read_scalar(machine_.tree, place_),
                                               make_int64(static_cast<int64_t>(number_of(entry->first)))});
      arriving_[entry->first].push_back({under(rest, is_here, true)});
      rest = under(rest, is_here, false);
    }
    path_ = {rest};
    for (size_t at = begin_; at < end_; ++at) {
      for (std::vector<Path>& others = arriving_[at]; !others.empty(); others.pop_back())
        merge(path_, std::move(others.back()));
      const Instruction& instruction = list_.instructions[at];
      if (path_) instruction.region ? run(*instruction.region) : jump(instruction, at);
    }
    if (path_) stop(*std::move(path_), end_);
    std::optional<Path> all;
    for (; !stopped_.empty(); stopped_.pop_back()) merge(all, std::move(stopped_.back()));
    firing_.leaves = all->scalars.extract(kLeaves).mapped().value;
    for (const auto& [scalar, written] : all->scalars)
      firing_.scalars.push_back({scalar, written.when, {written.value}, {written.location}});
    return std::move(firing_);
  }

 private:
  static constexpr size_t kLeaves = SIZE_MAX;

  size_t number_of(size_t position) const {
    return static_cast<size_t>(std::distance(list_.places.begin(), list_.places.lower_bound(position)));
  }

  void stop(Path path, size_t position) {
    const std::set<size_t>& live = list_.places.at(position);
    std::erase_if(path.scalars, [&](const auto& written) { return !live.contains(written.first); });
    path.scalars[place_] = {make_bool(true), make_int64(static_cast<int64_t>(number_of(position)))};
    path.scalars[kLeaves] = {make_bool(true), make_bool(position < begin_ || position >= end_)};
    stopped_.push_back(std::move(path));
  }

  void jump(const Instruction& instruction, size_t at) {
    const ExprPtr test = now({instruction.condition})[0];
    if (is_zero(test)) return;
    Path taken = *path_;
    if (test->op == Op::Constant) {
      path_.reset();
    } else {
      taken.condition = under(path_->condition, test, true);
      path_->condition = under(path_->condition, test, false);
    }
    if (instruction.target <= at || instruction.target >= end_)
      return stop(std::move(taken), instruction.target);
    arriving_[instruction.target].push_back(std::move(taken));
  }

  // Store-to-load forwarding: an element that this firing has written is not in the RAM yet.
  ExprPtr element_now(const ExprPtr& load) const {
    ExprPtr value = load;
    for (const Effect& store : firing_.stores) {
      if (store.target != load->slot) continue;
      const ExprPtr is_same =
          make_op(Op::And, {store.when, make_op(Op::Eq, {store.values[0], load->operands[1]})});
      value = make_op(Op::Select, {make_op(Op::And, {is_same, load->operands[0]}), store.values[1], value});
    }
    return value;
  }

  // Rewrites the expressions in terms of the values at the start of the firing.
  std::vector<ExprPtr> now(const std::vector<ExprPtr>& roots, size_t lanes_before = 0) {
    return rewrite(roots, [&](const ExprPtr& node) {
      if (node->op == Op::Operand) return make_leaf(Op::Operand, node->type, lanes_before + node->slot);
      if (node->op == Op::Load) return element_now(node);
      if (node->op == Op::Call && !machine_.tree.kernel.functions[node->slot].is_math) {
        const std::vector<ExprPtr> arguments(node->operands.begin() + 1, node->operands.end());
        return make_call(node->slot, make_op(Op::And, {path_->condition->whole, node->operands[0]}),
                         arguments, node->location);
      }
      if (node->op != Op::Variable) return node;
      // All reads of a scalar share one node, so that functions of it can share a ROM.
      const ExprPtr& before = leaves_.try_emplace(node->slot, node).first->second;
      const auto written = path_->scalars.find(node->slot);
      if (written == path_->scalars.end()) return before;
      const auto [found, is_new] =
          merged_.try_emplace({node->slot, written->second.when, written->second.value});
      if (is_new) found->second = make_op(Op::Select, {written->second.when, written->second.value, before});
      return found->second;
    });
  }

  void run(const Region& region) {
    const ExprPtr when = path_->condition->whole;
    if (region.kind == Region::Kind::Fail)
      return firing_.checks.push_back({0, when, {}, {region.location, region.message}});
    const bool takes = region.kind == Region::Kind::Take;
    const std::vector<ExprPtr> roots = now(roots_of(region), takes ? first_lane(machine_, region.memory) : 0);
    if (takes) firing_.takes.push_back({region.memory, when});
    if (region.kind == Region::Kind::Give) firing_.gives.push_back({region.memory, when, roots});
    // Calls without a used result become checks that never fail. That gets them built, with the checks inside
    // them.
    if (region.kind == Region::Kind::Assign && !region.values.empty())
      firing_.checks.push_back(
          {0, make_bool(false), {roots.begin(), roots.begin() + std::ssize(region.values)}});
    auto next = roots.begin() + std::ssize(region.values);
    for (const Store& store : region.stores) {
      if (store.subscripts.empty()) path_->scalars[store.memory] = {make_bool(true), *next, region.location};
      if (!store.subscripts.empty())
        firing_.stores.push_back({store.memory, when, {next[0], next[1]}, {region.location}});
      next += std::ssize(store.subscripts) + 1;
    }
  }

  const Machine& machine_;
  const InstructionList& list_;
  const size_t place_, begin_, end_;
  Firing firing_;
  std::optional<Path> path_;
  std::map<size_t, std::vector<Path>> arriving_;  // By position.
  std::vector<Path> stopped_;
  std::map<size_t, ExprPtr> leaves_;
  std::map<std::tuple<size_t, ExprPtr, ExprPtr>, ExprPtr> merged_;
};

}  // namespace

size_t first_lane(const Machine& machine, size_t link) {
  size_t lanes = 0;
  for (size_t at = 0; at < link; ++at) lanes += machine.links[at].lanes;
  return lanes;
}

std::vector<Firing> firings_of(const Machine& machine, const InstructionList& list, size_t place) {
  std::vector<Firing> firings;
  for (size_t at = 0; at < list.cuts.size(); ++at) {
    const size_t end = at + 1 < list.cuts.size() ? list.cuts[at + 1] : list.instructions.size();
    firings.push_back(FiringFinder(machine, list, place, list.cuts[at], end).find());
  }
  return firings;
}

}  // namespace kpnc
