#include "model/passes/pass_observer.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <iostream>
#include <utility>

#include "model/polyhedra/isl.hpp"
#include "model/support/activity.hpp"
#include "model/support/diagnostic.hpp"
#include "model/support/table.hpp"

namespace kpnc {
namespace {

constexpr unsigned long kVerifierBudget = 20'000'000;

thread_local PassObserver* innermost = nullptr;

bool is_isl_counted() { return isl_ctx_get_max_operations(isl_context().get()) != 0; }

// Returns false if the budget ran out first.
bool verify_within_budget(const std::function<void()>& verify) {
  const auto run = [&] {
    try {
      verify();
    } catch (const InternalError&) {
      // Out of operations, isl may give wrong answers before it fails.
      if (!IslBudget::is_spent()) throw;
    }
    return true;
  };
  return within_budget(kVerifierBudget, run).has_value();
}

}  // namespace

bool is_verifying_passes() { return std::getenv("KPNC_VERIFY") != nullptr; }

PassObserver::PassObserver(PassOptions options, std::ostream& log)
    : options_(std::move(options)), log_(log), outer_(std::exchange(innermost, this)), accounts_(1) {}

PassObserver::~PassObserver() {
  innermost = outer_;
  for (const std::string& name : options_.dumped) {
    if (name != kAllPasses && std::ranges::count(accounts_, name, &Account::name) == 0)
      log_ << "=== " << name << " did not run\n";
  }
  if (options_.reports_times) report_times();
}

PassObserver& PassObserver::current() {
  if (innermost != nullptr) return *innermost;
  thread_local PassObserver quiet({}, std::cerr);
  return quiet;
}

bool PassObserver::dumps(PassName pass) const {
  return options_.dumped.contains(pass.text) || options_.dumped.contains(kAllPasses);
}

void PassObserver::time(PassName pass, const std::function<void()>& work) {
  const Activity activity(fmt::format("compiling, in the pass {}", pass.text));
  try {
    charge(pass.text, work);
  } catch (...) {
    inspect_pending();  // An earlier pass may be the cause.
    throw;
  }
  inspect_pending();
}

void PassObserver::add(Inspection inspection) {
  // Once the isl budget is spent, the pass's result may be wrong, and its caller discards it.
  if (is_isl_counted() && IslBudget::is_spent()) return;
  pending_.push_back(std::move(inspection));
  inspect_pending();
}

// Inspections wait until no isl budget is open. Otherwise they would use up operations meant for the passes.
void PassObserver::inspect_pending() {
  if (pending_.empty() || is_isl_counted()) return;
  for (const Inspection& inspection : std::exchange(pending_, {})) {
    // Dump first, so that a form that fails its verifier can be seen.
    if (dumps(inspection.pass)) charge("(printing)", [&] { dump(inspection); });
    if (!options_.verifies) continue;
    charge("(verifying)", [&] {
      if (!verify_within_budget(inspection.verify)) charge("(verifier gave up)", [] {});
    });
  }
}

void PassObserver::dump(const Inspection& inspection) {
  std::string text = inspection.print();
  const bool is_unchanged = inspection.print_before && inspection.print_before() == text;
  log_ << "=== after " << inspection.pass.text << (is_unchanged ? ": nothing changed\n" : "\n");
  if (!is_unchanged || text != last_dump_) log_ << text;
  last_dump_ = std::move(text);
}

void PassObserver::charge(std::string_view name, const std::function<void()>& work) {
  const auto account =
      static_cast<size_t>(std::ranges::find(accounts_, name, &Account::name) - accounts_.begin());
  if (account == accounts_.size()) accounts_.push_back({name});
  ++accounts_[account].runs;
  const size_t interrupted = switch_to(account);
  try {
    work();
  } catch (...) {
    switch_to(interrupted);
    throw;
  }
  switch_to(interrupted);
}

// Returns the account that ran until now.
size_t PassObserver::switch_to(size_t account) {
  const Clock::time_point now = Clock::now();
  accounts_[running_].time += now - std::exchange(running_since_, now);
  return std::exchange(running_, account);
}

void PassObserver::report_times() {
  using Seconds = std::chrono::duration<double>;
  switch_to(0);
  Seconds total{};
  for (const Account& account : accounts_) total += account.time;
  std::vector<TableRow> table = {{"pass", "runs", "seconds", "share"}};
  const auto add_row = [&](std::string_view name, const std::string& runs, Seconds time) {
    table.push_back({std::string(name), runs, fmt::format("{:7.4f}", time.count()),
                     fmt::format("{:4.0f}%", 100 * (time / total))});
  };
  for (size_t at = 1; at < accounts_.size(); ++at)
    add_row(accounts_[at].name, fmt::format("{:4}", accounts_[at].runs), accounts_[at].time);
  add_row("(the rest)", "", accounts_[0].time);
  add_row("total", "", total);
  for (const std::string& line : aligned(table)) log_ << line << '\n';
}

}  // namespace kpnc
