// How a verifier states what must hold, and says where it does not.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "model/support/diagnostic.hpp"

namespace kpnc {

class Invariants {
 public:
  explicit Invariants(std::string_view after_pass) : place_(fmt::format("after {}", after_pass)) {}

  // The same checks, with `part` added to the place that a failure names.
  Invariants at(std::string_view part) const {
    Invariants inner = *this;
    inner.place_ += fmt::format(", at {}", part);
    return inner;
  }

  // Throws InternalError: "after reuse, at S1: an operand has its type".
  void require(bool holds, std::string_view invariant) const {
    if (!holds) throw InternalError(fmt::format("{}: {}", place_, invariant));
  }

 private:
  std::string place_;
};

}  // namespace kpnc
