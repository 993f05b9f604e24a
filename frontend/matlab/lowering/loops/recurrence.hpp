// Guesses formulas in a loop's counter for whole numbers that change from one iteration to the next:
// induction variables, the extents of growing arrays, and the flags of break and return.
#pragma once

#include "frontend/matlab/values/index.hpp"

namespace kpnc::matlab {

// The value at the start of an iteration is guessed to be:
enum class Guess : uint8_t {
  Sum,      // the first value plus the changes so far, as for p = p + 2;
  Largest,  // the largest value so far, as for the length of y after y(k) = v;
  Latest,   // the value after the last change, as for "if k > 3, p = k; end".
};

// The iterations of the innermost open loop.
class Iterations {
 public:
  Iterations(Space& space, int64_t step);

  // Whether the value at the end of each iteration is `at_start` of the next: the step of an induction.
  bool carries_over(const Index& at_start, const Index& at_end) const;
  // A new guess for the start of each iteration, given that the body turned `at_start` into `at_end`.
  std::optional<Index> guess(Guess how, const Index& before, const Index& at_start,
                             const Index& at_end) const;
  // Once the loop is closed: the value at the end of the last iteration, or `before` if there was none.
  Index after(const Index& before, const Index& at_end) const;

 private:
  // Each iteration -> the earlier ones of the same run of the loop.
  isl::map earlier() const;
  isl::multi_aff shift(int64_t by) const;
  std::optional<isl::pw_aff> count_earlier(const isl::set& some) const;
  std::optional<isl::pw_aff> sum_of(const isl::pw_aff& change) const;

  Space* space_;
  isl::set all_;
  size_t rank_;
  int64_t step_;
};

}  // namespace kpnc::matlab
