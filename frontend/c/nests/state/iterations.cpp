#include "frontend/c/nests/state/iterations.hpp"

#include <fmt/core.h>

#include <utility>

#include "model/program/context.hpp"
#include "model/support/limits.hpp"

namespace kpnc::c_source {

void ActiveIterations::within(const isl::set& iterations, const Action& action) {
  const isl::set outer = std::exchange(where_, where_.intersect(iterations).coalesce());
  action();
  where_ = outer;
}

void ActiveIterations::in_loop(const std::string& counter, const isl::pw_aff& first, const isl::pw_aff& last,
                               int64_t step, const Location& location,
                               const std::function<void(const isl::pw_aff&)>& body, LoopOrigin origin) {
  limits::check_loop_depth(rank(), location);
  const isl::set outer = where_;
  const isl::pw_aff forwards = coordinate(rank() + 1, rank());
  if (is_dry_run_) {
    where_ = onwards(first, step)
                 .intersect(forwards.le_set(extend(step < 0 ? last.neg() : last, rank() + 1)))
                 .coalesce();
  } else {
    builder_.open_loop(counter, first, last, step, origin);
    where_ = builder_.domain();
  }
  if (!reach().is_empty()) body(step < 0 ? forwards.neg() : forwards);
  if (!is_dry_run_) builder_.close_loop();
  where_ = outer;
}

isl::set ActiveIterations::onwards(const isl::pw_aff& first, int64_t step) const {
  const size_t inner = rank() + 1;
  const isl::pw_aff distance =
      isl::pw_aff(coordinate(inner, rank())).sub(extend(step < 0 ? first.neg() : first, inner));
  const isl::set ray = extend(reach(), inner).intersect(distance.ge_set(constant_on(inner, 0)));
  return std::abs(step) == 1 ? ray
                             : ray.intersect(distance.mod(std::abs(step)).eq_set(constant_on(inner, 0)));
}

void ActiveIterations::as_dry_run(Guess guess, const Action& action) {
  const isl::set where = where_;
  const bool was_dry_run = std::exchange(is_dry_run_, true);
  with_guess(guess, action);
  is_dry_run_ = was_dry_run;
  where_ = where;
}

void ActiveIterations::with_guess(Guess guess, const Action& action) {
  const Guess outer = std::exchange(guess_, guess);
  action();
  guess_ = outer;
}

void ActiveIterations::assume_no_fault(const isl::set& faulty, const Location& location,
                                       const std::string& cause, const std::string& way_out) {
  if (is_dry_run_) return;
  exclude_fault(builder_.kernel(), faulty, location, [&](const Sample&) { return Fault{cause, way_out}; });
}

void ActiveIterations::assume_none(const isl::set& wrong, const Location& location, const std::string& cause,
                                   const std::string& way_out) {
  try {
    assume_no_fault(wrong, location, cause, way_out);
  } catch (const ProvenFault& refusal) {
    throw UserError(refusal);
  }
}

bool ActiveIterations::is_defined_at_large_sizes(const isl::set& defined, const Location& location,
                                                 const std::string& what) {
  const isl::set undefined = reach().subtract(defined);
  if (undefined.is_empty() || is_dry_run_) return true;
  if (at_large_sizes(reach()).params().is_subset(undefined.params())) return false;
  assume_none(undefined, location, fmt::format("{} is not affine", what), "Fix the sizes with --param.");
  return true;
}

}  // namespace kpnc::c_source
