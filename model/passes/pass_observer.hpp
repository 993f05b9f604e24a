// Every pass runs through run_pass, which times it, and prints and verifies the form that it leaves.
//
// A form is any type with `std::string to_text(const Form&)` and `void verify(const Form&, after_pass)`.
#pragma once

#include <chrono>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/passes/pass_names.hpp"

namespace kpnc {

constexpr std::string_view kAllPasses = "all";

// Whether the environment has KPNC_VERIFY, as it does in the tests.
bool is_verifying_passes();

struct PassOptions {
  std::set<std::string, std::less<>> dumped;  // Names of passes, or kAllPasses.
  bool reports_times = false;
  bool verifies = is_verifying_passes();
};

// While a PassObserver lives, it sees every pass of its thread. Without one, passes are neither timed nor
// printed, but still verified under KPNC_VERIFY.
class PassObserver {
 public:
  PassObserver(PassOptions options, std::ostream& log);
  // Prints the times, also after an error.
  ~PassObserver();
  PassObserver(const PassObserver&) = delete;
  PassObserver& operator=(const PassObserver&) = delete;

  static PassObserver& current();

  // The time of a pass that runs inside another counts for the inner pass alone.
  void time(PassName pass, const std::function<void()>& work);

  bool dumps(PassName pass) const;

  // Verifies and dumps the form, as the options ask. With `before`, a dump can say that nothing changed.
  template <typename Form>
  void inspect(PassName pass, const Form& form, const std::optional<Form>& before = {}) {
    if (!options_.verifies && !dumps(pass)) return;
    const auto after = std::make_shared<const Form>(form);
    Inspection inspection{pass, [after] { return to_text(*after); },
                          [after, pass] { verify(*after, pass.text); }};
    if (before) inspection.print_before = [before] { return to_text(*before); };
    add(std::move(inspection));
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Inspection {
    PassName pass;
    std::function<std::string()> print;
    std::function<void()> verify;
    std::function<std::string()> print_before;
  };

  struct Account {
    std::string_view name;
    int runs = 0;
    Clock::duration time{};
  };

  void add(Inspection inspection);
  void inspect_pending();
  void dump(const Inspection& inspection);
  void charge(std::string_view name, const std::function<void()>& work);
  size_t switch_to(size_t account);
  void report_times();

  PassOptions options_;
  std::ostream& log_;
  PassObserver* outer_;
  std::vector<Inspection> pending_;
  std::string last_dump_;
  std::vector<Account> accounts_;  // accounts_[0] gets the time outside all passes.
  size_t running_ = 0;
  Clock::time_point running_since_ = Clock::now();
};

// A pass that changes a form.
template <typename Form, typename Work>
void run_pass(PassName pass, Form& form, Work work) {
  PassObserver& observer = PassObserver::current();
  const std::optional<Form> before = observer.dumps(pass) ? std::optional(form) : std::nullopt;
  observer.time(pass, [&] { work(form); });
  observer.inspect(pass, form, before);
}

// A pass that makes a new form.
template <typename Work>
auto run_pass(PassName pass, Work work) {
  PassObserver& observer = PassObserver::current();
  std::optional<decltype(work())> form;
  observer.time(pass, [&] { form.emplace(work()); });
  observer.inspect(pass, *form);
  return *std::move(form);
}

}  // namespace kpnc
