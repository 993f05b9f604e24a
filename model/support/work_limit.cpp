// IslBudget is defined here too, since budgets and limits share isl's one counter of operations.
#include "model/support/work_limit.hpp"

#include <fmt/core.h>
#include <sys/time.h>

#include <algorithm>
#include <atomic>
#include <csignal>

#include "model/polyhedra/isl.hpp"
#include "model/polyhedra/isl_operations.hpp"
#include "model/support/limits.hpp"

namespace kpnc {
namespace {

// Open IslBudgets, not counting the one inside a Limit.
thread_local int running_budgets = 0;

thread_local Location last_step;
thread_local size_t steps = 0;

// Not a UserError: a front end would catch that and try another way to lower the kernel.
struct TooManySteps {};

// The value of isl's counter of operations. isl only tells whether the counter has reached the maximum, so
// this bisects on the maximum, and leaves it changed.
unsigned long operations_done(unsigned long at_most) {
  isl_ctx* const context = isl_context().get();
  unsigned long at_least = 0;
  while (at_least < at_most) {
    const unsigned long middle = at_most - (at_most - at_least) / 2;
    isl_ctx_set_max_operations(context, middle);
    if (IslBudget::is_spent()) {
      at_least = middle;
    } else {
      // is_spent() itself used one operation.
      ++at_least;
      at_most = middle;
    }
  }
  isl_ctx_reset_error(context);
  return at_least;
}

// A budget of isl operations and processor time, past which the kernel is refused. A timer may decide a
// refusal but never an optimisation, since generated code must be the same in every run.
class Limit {
 public:
  explicit Limit(const limits::Work& most) : budget_(most.operations) {
    --running_budgets;
    timed_ = isl_context().get();
    std::signal(SIGVTALRM, [](int) { isl_ctx_abort(timed_); });
    set_timer(most.processor_seconds);
  }
  ~Limit() {
    set_timer(0);
    isl_ctx_resume(timed_);
    ++running_budgets;
  }
  Limit(const Limit&) = delete;
  Limit& operator=(const Limit&) = delete;

 private:
  static void set_timer(int seconds) {
    const itimerval timer{.it_value = {.tv_sec = seconds}};
    setitimer(ITIMER_VIRTUAL, &timer, nullptr);
  }

  static inline std::atomic<isl_ctx*> timed_;
  IslBudget budget_;
};

std::string text_of(const limits::Work& most) {
  return fmt::format("{} isl operations or {} s", most.operations, most.processor_seconds);
}

bool is_done_within(const limits::Work& most, const std::function<void()>& work) {
  // Inside another budget or limit, leave it to that one to handle work that takes too long.
  if (isl_ctx_get_max_operations(isl_context().get()) != 0) return work(), true;
  const Limit limit(most);
  try {
    work();
  } catch (const std::exception&) {
    // Out of operations, isl may give wrong answers before it fails, so any error may be due to that.
    if (!IslBudget::is_spent()) throw;
  }
  return !IslBudget::is_spent();
}

}  // namespace

// Nested budgets share one running counter, so an inner budget can only lower the maximum.
IslBudget::IslBudget(unsigned long operations) : outer_(isl_ctx_get_max_operations(isl_context().get())) {
  if (outer_ == 0) isl_ctx_reset_operations(isl_context().get());
  const unsigned long most =
      outer_ == 0 ? operations : std::min(outer_, operations_done(outer_) + operations);
  isl_ctx_set_max_operations(isl_context().get(), most);
  ++running_budgets;
}

IslBudget::~IslBudget() {
  --running_budgets;
  isl_ctx_reset_error(isl_context().get());
  isl_ctx_set_max_operations(isl_context().get(), outer_);
}

bool IslBudget::is_running() { return running_budgets > 0; }

bool IslBudget::is_spent() { return !count_isl_operation(isl_context().get()); }

void limit_analysis(const Location& location, const std::function<void()>& work) {
  if (is_done_within(limits::kAnalysisWork, work)) return;
  throw UserError("too-intricate", location,
                  "this is too intricate to analyse within the limit of " + text_of(limits::kAnalysisWork),
                  "Fix the sizes with --param, or use fewer divisions and remainders in bounds, tests and "
                  "subscripts.");
}

void limit_lowering(const Location& location, const std::function<void()>& work) {
  last_step = location;
  steps = 0;
  std::string limit = text_of(limits::kLoweringWork);
  try {
    if (is_done_within(limits::kLoweringWork, work)) return;
  } catch (const TooManySteps&) {
    limit = fmt::format("{} steps", limits::kLoweringSteps);
  }
  throw UserError("too-long", last_step,
                  fmt::format("unrolling and inlining this kernel pass the limit of {} here", limit),
                  "Split the kernel, simplify its subscripts, or move what is not affine into a function on "
                  "scalars.");
}

void count_lowering_step(const Location& statement) {
  if (statement.file) last_step = statement;
  if (++steps > limits::kLoweringSteps) throw TooManySteps{};
  if (isl_ctx_aborted(isl_context().get()) != 0) throw std::runtime_error("the time is up");
}

}  // namespace kpnc
