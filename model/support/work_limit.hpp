// Limits on work that cannot be left out. Past one, the kernel is refused with a UserError.
// Work that can be left out has a budget instead: see within_budget, whose operations count here too.
#pragma once

#include <functional>
#include <optional>

#include "model/support/diagnostic.hpp"

namespace kpnc {

// Runs the analysis of one access, channel or loop nest, which stands at `location`.
void limit_analysis(const Location& location, const std::function<void()>& work);

template <typename Compute>
auto limited(const Location& location, Compute compute) {
  std::optional<decltype(compute())> result;
  limit_analysis(location, [&] { result.emplace(compute()); });
  return *std::move(result);
}

// Runs a front end under the limits on time and steps. The front end calls count_lowering_step each time that
// it lowers a statement, so an unrolled loop counts once for every copy.
void limit_lowering(const Location& location, const std::function<void()>& work);
void count_lowering_step(const Location& statement);

}  // namespace kpnc
