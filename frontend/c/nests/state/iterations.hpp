// The iterations that run the code being lowered, and the assumptions about sizes that they lead to.
#pragma once

#include "frontend/c/arithmetic/integers.hpp"
#include "model/program/program_builder.hpp"

namespace kpnc::c_source {

using Action = std::function<void()>;

class ActiveIterations {
 public:
  explicit ActiveIterations(ProgramBuilder& builder) : builder_(builder) {}

  // A point has a coordinate for each enclosing loop. That of a loop that counts down is its counter negated.
  const isl::set& where() const { return where_; }
  // The same iterations, at only the sizes for which the kernel is valid so far.
  isl::set reach() const { return where_.intersect_params(builder_.kernel().context); }
  isl::set none() const { return isl::set::empty(where_.space()); }
  size_t rank() const { return rank_of(where_); }

  // Runs the action for those of the active iterations that are in the set.
  void within(const isl::set& iterations, const Action& action);
  // Adds a loop to the Program. `body` gets the counter, and is skipped if no iteration runs.
  void in_loop(const std::string& counter, const isl::pw_aff& first, const isl::pw_aff& last, int64_t step,
               const Location& location, const std::function<void(const isl::pw_aff&)>& body,
               LoopOrigin origin = LoopOrigin::User);
  // The iterations of one more inner loop, if that never stopped.
  isl::set onwards(const isl::pw_aff& first, int64_t step) const;

  // A dry run only finds out what tracked variables do. It adds no statements and assumes nothing of sizes.
  bool is_dry_run() const { return is_dry_run_; }
  // For dry_run in nest_walk.hpp. The action may call move_to, and the old iterations return after it.
  void as_dry_run(Guess guess, const Action& action);
  void move_to(const isl::set& iterations) { where_ = iterations; }
  Guess guess() const { return guess_; }
  void with_guess(Guess guess, const Action& action);

  // C's integer arithmetic in the active iterations.
  Integers integers() { return {reach(), is_dry_run_ ? nullptr : &size_bits_, guess_}; }
  // That arithmetic is exact while every size is below 2 to this power.
  int size_bits() const { return size_bits_; }
  void limit_size_bits(int bits) { size_bits_ = std::min(size_bits_, bits); }

  // Rules out the sizes at which some iteration is `faulty`. Throws ProvenFault if that leaves no sizes.
  void assume_no_fault(const isl::set& faulty, const Location& location, const std::string& cause,
                       const std::string& way_out);
  // Likewise where the C is right and only the Program would be wrong. It throws a plain UserError, so that
  // the kernel becomes a tree of regions.
  void assume_none(const isl::set& wrong, const Location& location, const std::string& cause,
                   const std::string& way_out);
  // Whether, at some large sizes, every active iteration is in `defined`. If so, rules out the other sizes.
  bool is_defined_at_large_sizes(const isl::set& defined, const Location& location, const std::string& what);

 private:
  ProgramBuilder& builder_;
  isl::set where_ = tuple_space(0).universe_set();
  bool is_dry_run_ = false;
  Guess guess_ = Guess::NothingWraps;
  int size_bits_ = kWidestSizeBits;
};

}  // namespace kpnc::c_source
