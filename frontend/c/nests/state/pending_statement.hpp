// Collects the assignments of a C expression into one statement of the Program.
//
// That statement does all its reads before its writes. C allows this for side effects with no sequence point
// between them, as in `a[k++] = b = x`. Each sequence point goes through in_sequence.
#pragma once

#include "frontend/c/nests/state/iterations.hpp"

namespace kpnc::c_source {

class PendingStatement {
 public:
  PendingStatement(ProgramBuilder& builder, const ActiveIterations& iterations)
      : builder_(builder), iterations_(iterations), location_(builder.kernel().location) {}

  const Location& location() const { return location_; }
  void set_location(const Location& location) { location_ = location; }
  bool is_empty() const { return assignments_.empty(); }
  void add(Assignment assignment) { assignments_.push_back(std::move(assignment)); }
  // Adds the statement to the Program, and starts an empty one.
  void flush();
  // The action's assignments get statements of their own, ahead of those that are pending.
  void in_sequence(const Action& action);

 private:
  ProgramBuilder& builder_;
  const ActiveIterations& iterations_;
  std::vector<Assignment> assignments_;
  Location location_;
};

}  // namespace kpnc::c_source
