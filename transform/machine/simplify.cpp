#include "transform/machine/simplify.hpp"

#include "analysis/regions/flow_ranges.hpp"
#include "transform/machine/partial_run.hpp"
#include "transform/region/simplify/simplify.hpp"

namespace kpnc::machine_plan {
namespace {

using Outcomes = std::map<const Region*, FlowRanges::Outcomes>;

struct TestWatcher : TraceObserver {
  void test(const Region& branch, std::optional<bool> holds) override {
    FlowRanges::Outcomes& seen = outcomes[&branch];
    seen.may_hold |= holds.value_or(true);
    seen.may_fail |= !holds.value_or(false);
  }

  Outcomes outcomes;
};

// Makes each test with only one outcome a constant. One that is never reached becomes false.
void decide(Regions& regions, Outcomes outcomes) {
  edit_each(regions, [&](Region& region) {
    const FlowRanges::Outcomes seen = outcomes[&region];
    if (region.kind == Region::Kind::If && !(seen.may_hold && seen.may_fail))
      region.values = {make_bool(seen.may_hold)};
  });
}

}  // namespace

void drop_decided_branches(Draft& draft) {
  Regions& body = draft.tree.body;
  TestWatcher watcher;
  if (holds_kind(body, Region::Kind::If) && trace(draft.tree, body, watcher)) decide(body, watcher.outcomes);
  FlowRanges found = flow_ranges(draft.tree);
  decide(body, found.outcomes);
  draft.ranges = std::move(found.memories);
  specialise(draft);
}

void simplify(Draft& draft) {
  region_plan::straighten_jumps(draft.tree);
  specialise(draft);
  // The first run has turned initialisation into initial values, which the second can propagate.
  specialise(draft);
  region_plan::drop_dead_assignments(draft.tree);
  drop_decided_branches(draft);
  region_plan::straighten_jumps(draft.tree);
  region_plan::drop_dead_assignments(draft.tree);
}

}  // namespace kpnc::machine_plan
