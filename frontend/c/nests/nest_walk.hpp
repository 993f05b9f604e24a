// The state of one attempt to lower a kernel to a Program. The functions of this folder take it along as they
// walk the C in the order of execution.
//
// Every variable lives in an array of the Program, and every assignment is stored there. Beside that, the
// tracker follows the values of the integers and pointers that control loops and subscripts.
#pragma once

#include "frontend/c/boundary.hpp"
#include "frontend/c/nests/state/pending_statement.hpp"
#include "frontend/c/nests/state/storages.hpp"
#include "frontend/c/nests/state/tracker.hpp"

namespace kpnc::c_source {

// A loop whose body is being lowered.
struct EnclosingLoop {
  isl::set broken;    // The iterations that reach a break.
  size_t data_tests;  // NestWalk::data_tests at the loop. A break under any more is decided by the data.
};

struct NestWalk {
  const Unit& unit;
  const Usage& usage;
  const FrontendOptions& options;
  const Boundary& boundary;
  Decisions& decisions;

  ProgramBuilder builder{boundary.empty_kernel()};
  ActiveIterations iterations{builder};
  PendingStatement statement{builder, iterations};
  ValueTracker tracker{usage, iterations};
  Storages storages{builder, iterations, decisions};

  // The declared extents after the first, of each array and pointer: {m} for double (*p)[m].
  std::map<const Declaration*, std::vector<Polynomial>> row_extents;
  // The variables of the formula that is being called, which need no storage. See Routine::is_formula.
  std::map<const Declaration*, Number> formula_values;
  // While a loop's step is lowered: its counter, if nothing will read that from memory.
  Variables unstored_counters;

  std::vector<EnclosingLoop> loops;     // Those of the function being lowered, and not of its callers.
  const Declaration* result = nullptr;  // The variable for what that function returns.
  size_t data_tests = 0;                // How many tests on data enclose the code being lowered.
  size_t unrolled_iterations = 0;

  // The sizes at which arguments of type int fit their type. The kernel's context leaves that unsaid.
  isl::set sizes_that_fit_int = all_parameters();
  std::set<std::string> not_null;  // For COrigin::not_null.
};

// Its caller pops NestWalk::loops after the body.
inline void open_loop_body(NestWalk& walk) {
  walk.loops.push_back({walk.iterations.none(), walk.data_tests});
}

// Lets the action look ahead: it adds no statements, and leaves the tracked values as they were.
inline void dry_run(NestWalk& walk, Guess guess, const Action& action) {
  const Tracking before = walk.tracker.all();
  walk.iterations.as_dry_run(guess, [&] { walk.statement.in_sequence(action); });
  walk.tracker.restore(before);
}

}  // namespace kpnc::c_source
