// What `kpnc fix` has found: a type for each value of a kernel, and the evidence for it.
#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/fixed/fixed_type.hpp"
#include "model/support/diagnostic.hpp"

namespace kpnc::fix {

// The accuracy that every result must have. A limit that is not set does not apply.
struct Goal {
  std::optional<double> snr;  // In dB.
  std::optional<double> max_error;
};

// The error against the floating-point kernel. The defaults stand for a run that failed.
struct Accuracy {
  double snr = -HUGE_VAL;
  double max_error = HUGE_VAL;
};

// Statistics of the values that one variable took in floating point. The range always includes zero, as every
// type does.
struct Observations {
  double magnitude() const { return most > -least ? most : -least; }

  int64_t count = 0;
  int places = 0;  // Every value is a multiple of 2^-places.
  double least = 0;
  double most = 0;
  // A histogram: the number of values with 2^key <= |value| < 2^(key + 1).
  std::map<int, int64_t> leading_bits;
};

struct ChosenType {
  std::string name;
  Location location;
  fixed::Quantiser quantiser;
  Observations seen;
  // Whether no input can make it overflow. If so, `least` and `most` are proved bounds, and otherwise
  // measured ones.
  bool is_proved = false;
  double least = 0;
  double most = 0;
};

// One result in floating point (`wanted`) and in fixed point (`got`). The elements are in memory order, call
// after call, followed by any imaginary parts.
struct ComparedResult {
  std::string name;
  std::vector<double> wanted;
  std::vector<double> got;
  Accuracy accuracy;
};

struct TypeChoice {
  Goal goal;
  std::vector<ChosenType> variables;
  std::vector<ComparedResult> results;
  Accuracy accuracy;                       // The worst of the results'.
  std::map<int, Accuracy> by_word_length;  // The accuracy if all values had the same word length.
  std::vector<Note> notes;
};

}  // namespace kpnc::fix
