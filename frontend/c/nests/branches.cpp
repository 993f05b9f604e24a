#include "frontend/c/nests/branches.hpp"

#include "frontend/c/nests/expressions.hpp"
#include "frontend/c/nests/variables.hpp"

namespace kpnc::c_source {
namespace {

void branch_on_data(NestWalk& walk, const Condition& test, const Location& location, const Action& then,
                    const Action& otherwise) {
  const bool emits = !walk.iterations.is_dry_run();
  const Tracking before = walk.tracker.all();
  ++walk.data_tests;
  if (emits) walk.builder.open_if(test.truth, location);
  // In `i > 0 && a[i - 1] > 0`, the part on counters must still keep the branch's accesses in their arrays.
  branch(walk, test.may_hold, then, [] {});
  const Tracking after_then = walk.tracker.restore(before);
  if (emits) walk.builder.open_else();
  branch(walk, test.may_fail, otherwise, [] {});
  if (emits) walk.builder.close_if();
  --walk.data_tests;
  walk.tracker.keep_agreed(after_then);
}

}  // namespace

void branch(NestWalk& walk, const isl::set& holds, const Action& then, const Action& otherwise) {
  ActiveIterations& iterations = walk.iterations;
  const isl::set all = iterations.reach();
  if (all.is_subset(holds)) return then();
  if (all.is_disjoint(holds)) return otherwise();
  const bool emits = !iterations.is_dry_run();
  const isl::set fails = iterations.where().subtract(holds).coalesce();
  const Tracking before = walk.tracker.all();
  if (emits) walk.builder.open_if(holds);
  iterations.within(holds, then);
  const Tracking after_then = walk.tracker.restore(before);
  if (emits) walk.builder.open_else();
  iterations.within(fails, otherwise);
  if (emits) walk.builder.close_if();
  walk.tracker.merge_branches(after_then, holds, fails);
}

void branch(NestWalk& walk, const Node& test, const Action& then, const Action& otherwise) {
  walk.statement.in_sequence([&] {
    Condition decided = lower_condition(walk, test);
    const bool is_static = walk.iterations.reach().intersect(decided.may_hold).is_disjoint(decided.may_fail);
    // The side effects of `if (x++ > 0)` may change what the test reads, so its outcome is stored with them.
    if (!is_static && !walk.statement.is_empty()) {
      const Declaration& outcome = walk.storages.add_temporary("test", Kind::Bool, test.location);
      store(walk, walk.storages.place_of(outcome, test.location), {decided.truth}, test.location);
      decided.truth = load(walk, outcome, test.location).expr;
    }
    walk.statement.flush();
    if (is_static) return branch(walk, decided.may_hold, then, otherwise);
    branch_on_data(walk, decided, test.location, then, otherwise);
  });
}

}  // namespace kpnc::c_source
