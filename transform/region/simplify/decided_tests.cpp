// drop_decided_tests of simplify.hpp: carries affine facts about the integers through the tree.
#include <algorithm>

#include "transform/region/affine_reader.hpp"
#include "transform/region/simplify/simplify.hpp"

namespace kpnc::region_plan {
namespace {

constexpr unsigned long kBudget = 2'000'000;
constexpr int kMostTests = 600;

class TestDecider {
 public:
  explicit TestDecider(const RegionTree& tree) : tree_(tree) {
    for_each_region(tree.body, [&](const Region& region) {
      if (is_check(region)) checked_.merge(memories_read(region.values));
    });
  }

  // In `facts` every scalar is a parameter. What is known of one is forgotten when it is written.
  Regions decide(Regions regions, AffineReader& facts) {
    Regions done;
    for (Region& region : regions) {
      if (tests_left_ <= 0) {
        done.push_back(std::move(region));
      } else if (region.kind == Region::Kind::If) {
        std::ranges::move(decide_if(std::move(region), facts), std::back_inserter(done));
      } else {
        pass(region, facts);
        done.push_back(std::move(region));
      }
      if (!done.empty() && !falls_through({&done.back(), 1})) break;
    }
    return done;
  }

 private:
  void pass(Region& region, AffineReader& facts) {
    MemorySet written = memories_written(tree_, {&region, 1});
    if (region.stores.size() == 1 && region.stores[0].subscripts.empty() &&
        region.stores[0].value->type.is_integer() && checked_.contains(region.stores[0].memory)) {
      facts.learn_assignment(region.stores[0].memory, region.stores[0].value);
      written.clear();
    }
    if (holds_kind(region.body, Region::Kind::If)) {
      AffineReader inside = facts;
      if (region.kind == Region::Kind::For) learn_bounds(region, inside);
      if (is_loop(region)) inside.forget(memories_written(tree_, region.body));
      region.body = decide(std::move(region.body), inside);
    }
    facts.forget(written);
  }

  void learn_bounds(const Region& loop, AffineReader& facts) const {
    facts.forget({loop.memory});
    const ExprPtr counter = read_scalar(tree_, loop.memory);
    for (size_t end = 0; end < 2; ++end) {
      const Op order = (end == 0) == (loop.step > 0) ? Op::Ge : Op::Le;
      facts.learn(facts.truth(make_op(order, {counter, loop.values[end]}), here_).possibly.params());
    }
  }

  // The condition without the alternatives that cannot hold. Adds to `otherwise` the fact that the condition
  // is false.
  ExprPtr narrowed(const ExprPtr& condition, AffineReader& otherwise) {
    if (holds_call({&condition, 1})) return condition;
    const std::vector<ExprPtr> alternatives = alternatives_of(condition);
    ExprPtr rest = make_bool(false);
    size_t kept = 0;
    for (const ExprPtr& alternative : alternatives) {
      --tests_left_;
      const Truth holds = otherwise.truth(alternative, here_);
      if (holds.possibly.intersect_params(otherwise.known()).is_empty()) continue;
      const isl::set fails = holds.surely.complement().params();
      if (fails.is_disjoint(otherwise.known())) return make_bool(true);
      otherwise.learn(fails);
      rest = make_op(Op::Or, {alternative, rest});
      ++kept;
    }
    return kept == alternatives.size() ? condition : rest;
  }

  Regions decide_if(Region region, AffineReader& facts) {
    AffineReader otherwise = facts;
    const ExprPtr condition = region.values[0] = narrowed(region.values[0], otherwise);
    if (condition->op == Op::Constant)
      return decide(std::move(is_zero(condition) ? region.otherwise : region.body), facts);
    AffineReader then = facts;
    if (!is_check(region)) {
      then.learn(then.truth(condition, here_).possibly.params());
      region.body = decide(std::move(region.body), then);
    }
    region.otherwise = decide(std::move(region.otherwise), otherwise);
    if (!falls_through(region.body)) {
      facts = otherwise;
    } else if (!falls_through(region.otherwise)) {
      facts = then;
    } else {
      facts.forget(memories_written(tree_, {&region, 1}));
    }
    Regions kept;
    kept.push_back(std::move(region));
    return kept;
  }

  const RegionTree& tree_;
  const isl::set here_ = tuple_space(0).universe_set();
  MemorySet checked_;
  int tests_left_ = kMostTests;
};

}  // namespace

void drop_decided_tests(RegionTree& tree) {
  std::optional<Regions> body = within_budget(kBudget, [&] {
    AffineReader facts(tree, Changes(), Wrapping::Disproved);
    return TestDecider(tree).decide(tree.body, facts);
  });
  if (body) tree.body = *std::move(body);
}

}  // namespace kpnc::region_plan
