#include "frontend/c/nests/state/pending_statement.hpp"

#include <utility>

namespace kpnc::c_source {

void PendingStatement::flush() {
  const std::vector<Assignment> assignments = std::exchange(assignments_, {});
  if (iterations_.is_dry_run() || assignments.empty()) return;
  builder_.emit(assignments, {}, location_);
}

void PendingStatement::in_sequence(const Action& action) {
  std::vector<Assignment> outer = std::exchange(assignments_, {});
  const Location location = location_;
  action();
  flush();
  assignments_ = std::move(outer);
  location_ = location;
}

}  // namespace kpnc::c_source
