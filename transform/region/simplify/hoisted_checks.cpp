// hoist_checks of simplify.hpp. Checks inside a loop would keep the C compiler from vectorising it.
#include <algorithm>

#include "transform/region/affine_reader.hpp"
#include "transform/region/expressions.hpp"
#include "transform/region/labels.hpp"
#include "transform/region/simplify/simplify.hpp"
#include "transform/region/work.hpp"

namespace kpnc::region_plan {
namespace {

constexpr unsigned long kBudgetPerLoop = 200'000;
constexpr int kMostLoops = 100;

class CheckHoister {
 public:
  CheckHoister(const RegionTree& tree, const Region& loop)
      : loop_(loop),
        reader_(tree, Changes(tree, {&loop, 1}), Wrapping::Guarded),
        iterations_(reader_.open_loop(loop, tuple_space(0).universe_set())) {}

  // Returns a guard, and the loop without the checks that the guard rules out.
  std::pair<ExprPtr, Region> run() && {
    // Only checks at the top of the body. One under a test might fail in just those iterations that the test
    // skips, and the guard would then be false for no reason.
    for (Region& region : loop_.body) {
      if (is_check(region)) region.values[0] = without_ruled_out(region.values[0]);
    }
    std::erase_if(loop_.body,
                  [](const Region& region) { return is_check(region) && is_zero(region.values[0]); });
    if (has_ruled_out_) simplify_accesses(loop_.body);
    return {has_ruled_out_ ? reader_.guard() : make_bool(false), std::move(loop_)};
  }

 private:
  ExprPtr without_ruled_out(const ExprPtr& condition) {
    ExprPtr rest = make_bool(false);
    for (const ExprPtr& failure : alternatives_of(condition)) {
      const Truth holds =
          reader_.changes().form_of(failure).is_affine ? reader_.truth(failure, iterations_) : Truth();
      if (holds.is_exact) {
        reader_.rule_out(iterations_.intersect(holds.surely), iterations_);
        has_ruled_out_ = true;
      } else {
        rest = make_op(Op::Or, {failure, rest});
      }
    }
    return rest;
  }

  bool always_holds(const ExprPtr& condition) const {
    if (!reader_.changes().form_of(condition).is_affine) return false;
    AffineReader trial = reader_;
    const Truth holds = trial.truth(condition, iterations_);
    return iterations_.intersect_params(reader_.known()).is_subset(holds.surely) &&
           reader_.known().is_subset(trial.known());
  }

  // Recomputes an affine value in I64 throughout. The guard ensures that no part of the original wraps.
  ExprPtr in_64_bits(const ExprPtr& node) const {
    if (node->op == Op::Convert && node->operands[0]->type.is_integer() &&
        reader_.changes().form_of(node).varies)
      return in_64_bits(node->operands[0]);
    if ((node->op != Op::Add && node->op != Op::Sub && node->op != Op::Mul) ||
        !reader_.changes().form_of(node).varies)
      return as_int64(node);
    return make_op(node->op, {in_64_bits(node->operands[0]), in_64_bits(node->operands[1])});
  }

  void widen(std::span<ExprPtr> subscripts) {
    for (ExprPtr& subscript : subscripts) {
      const ExprPtr wide = in_64_bits(subscript);
      if (!is_same_graph(wide, subscript) && reader_.value(subscript, iterations_)) subscript = wide;
    }
  }

  void simplify_accesses(Regions& regions) {
    for (Region& region : regions) {
      rewrite_roots(region, [&](const ExprPtr& node) {
        if (node->op != Op::Load) return node;
        std::vector<ExprPtr> subscripts(node->operands.begin() + 1, node->operands.end());
        widen(subscripts);
        const ExprPtr& guard = node->operands[0];
        return make_load(node->slot, node->type,
                         guard->op != Op::Constant && always_holds(guard) ? make_bool(true) : guard,
                         subscripts, node->location);
      });
      for (Store& store : region.stores) widen(store.subscripts);
    }
  }

  Region loop_;
  AffineReader reader_;
  const isl::set iterations_;
  bool has_ruled_out_ = false;
};

void hoist_in(const RegionTree& tree, Regions& regions, Labels& labels, int& loops_left) {
  for (Region& region : regions) {
    // The body of a Nest is only the fallback for its tiles, and is not worth it.
    if (region.kind == Region::Kind::Nest) continue;
    if (region.kind != Region::Kind::For || any_region(region.body, is_loop)) {
      hoist_in(tree, region.body, labels, loops_left);
      hoist_in(tree, region.otherwise, labels, loops_left);
      continue;
    }
    if (is_short(region) || holds_call(region.values) || std::ranges::none_of(region.body, is_check) ||
        --loops_left < 0)
      continue;
    const auto twin = within_budget(kBudgetPerLoop, [&] { return CheckHoister(tree, region).run(); });
    if (twin) region = labels.choice(twin->first, twin->second, region);
  }
}

}  // namespace

void hoist_checks(RegionTree& tree) {
  Labels labels(tree);
  int loops_left = kMostLoops;
  hoist_in(tree, tree.body, labels, loops_left);
}

}  // namespace kpnc::region_plan
