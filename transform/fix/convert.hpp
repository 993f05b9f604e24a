// Rewrites a kernel in floating point as one on stored integers.
#pragma once

#include "model/fixed/fixed_type.hpp"
#include "transform/fix/survey.hpp"

namespace kpnc::fix {

// So that one I64 holds a word, with a bit to spare.
constexpr int kLongestStoredWord = 62;
constexpr int kLongestStoredFraction = 256;  // The limit on |fraction_length|.

using Types = std::vector<fixed::Quantiser>;  // One for each Row of the survey.

struct Conversion {
  Types types;
  std::vector<bool> cannot_overflow;  // By row, or empty. A row that cannot overflow gets no saturation.
  // Arguments and results stay floats, and are converted inside the kernel.
  bool keeps_float_interface = false;
  // Each overflow calls the watcher of watching.hpp, with the integer that did not fit.
  bool reports_overflows = false;
};

// Thrown if a type asks for more bits than a division or a function can be computed with.
class WordTooLong : public UserError {
 public:
  using UserError::UserError;
};

// Throws UserError for an operation that has no fixed-point form, and for a constant that does not fit its
// type. Reads that have become unused stay in their statements.
LoweredKernel converted(const Survey& survey, const Conversion& conversion);

}  // namespace kpnc::fix
