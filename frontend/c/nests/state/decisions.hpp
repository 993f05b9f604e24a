// Some choices turn out wrong only later in the walk: a loop must be unrolled, or a flat array has rows of
// another length. The walk then records the better choice and starts again.
#pragma once

#include <map>
#include <set>

#include "frontend/c/syntax/syntax.hpp"

namespace kpnc::c_source {

// A refusal that might go away if a loop around its place were unrolled.
class NotStatic : public UserError {
 public:
  using UserError::UserError;
};

// Unrolling has failed too. The user is told of the refusal that led to the unrolling instead.
class CannotUnroll : public NotStatic {
 public:
  using NotStatic::NotStatic;
};

// What earlier attempts have learnt.
struct Decisions {
  // For each flat array, the extents after the first: {m} for a[i * m + j].
  std::map<const Declaration*, std::vector<isl::pw_aff>> rows;
  std::set<std::pair<const Declaration*, std::string>> tried_rows;  // As text, so that none is tried twice.
  std::set<const Node*> unrolled;                                   // Loops.
  std::optional<UserError> refusal;  // The latest NotStatic that led to unrolling.
};

// Ends an attempt after a change to the Decisions. `refusal` is what to say if no attempt succeeds.
class Retry : public UserError {
 public:
  explicit Retry(const UserError& refusal) : UserError(refusal) {}
};

}  // namespace kpnc::c_source
