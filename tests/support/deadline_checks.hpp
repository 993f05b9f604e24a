// What tests check of a network that was retimed and striped to a deadline.
#pragma once

#include <algorithm>

#include "model/network/deadline_plan.hpp"
#include "model/polyhedra/loop_nest.hpp"
#include "tests/support/test_network.hpp"

namespace kpnc::test {

using Delays = std::map<std::string, int64_t>;

inline const DeadlinePlan& plan_of(const TestNetwork& kernel) { return *kernel.network.deadline_plan; }

inline const Alternative& by(Technique technique, const TestNetwork& kernel) {
  return plan_of(kernel).alternatives.at(static_cast<size_t>(technique));
}

// Counts the firings one by one, as a target steps through them.
inline int64_t firings_of_nests(const TestNetwork& kernel) {
  int64_t firings = 0;
  for (const NestPlan& nest : plan_of(kernel).nests) {
    const Process& process = *std::ranges::find(kernel.network.processes, nest.process, &Process::name);
    for (NestWalker walker(loop_nest(process.domain, all_parameters())); !walker.is_done(); walker.advance())
      ++firings;
  }
  return firings;
}

// The design is right, costs what the search foresaw, and is no larger than the greedy one.
inline void check_design(const TestNetwork& kernel) {
  const DeadlinePlan& plan = plan_of(kernel);
  const Cost& foreseen = by(Technique::Both, kernel).best;
  CAPTURE(*plan.deadline);
  CHECK(kernel.runs_exactly());
  CHECK(plan.emitted.time() <= *plan.deadline);
  CHECK(plan.emitted.cycles == firings_of_nests(kernel));
  CHECK(plan.emitted.cycles == foreseen.cycles);
  CHECK(plan.emitted.code_size == foreseen.code_size);
  CHECK(plan.emitted.period <= foreseen.period);
  for (const Cost& other :
       {plan.greedy, by(Technique::Retiming, kernel).best, by(Technique::Striping, kernel).best})
    CHECK((other.time() > *plan.deadline || other.code_size >= foreseen.code_size));
}

}  // namespace kpnc::test
