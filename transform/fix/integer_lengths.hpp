// Chooses the integer length of each Row, the bits above its binary point: from measured ranges with a
// margin, or from proved ones.
#pragma once

#include "transform/fix/examples.hpp"

namespace kpnc::fix {

using Fractions = std::vector<int>;  // A fraction length for each row.

// What a type must hold: from `least` to just below `end`.
struct Reach {
  double least = 0;
  double end = 0;
};

class IntegerLengths {
 public:
  IntegerLengths(const Survey& survey, const Examples& examples);

  // The integer length for the measured range, sign included.
  int of_row(size_t row) const;
  // Types with these fraction lengths that hold the measured ranges.
  Types measured_types(const Fractions& fractions) const;
  // A proved range takes the place of a measured one, unless that would make the word much longer.
  Types proved_types(const Fractions& fractions) const;

 private:
  fixed::FixedType type_for(size_t row, const Reach& reach, int fraction_length) const;
  Types types_for(const std::vector<Reach>& reaches, const Fractions& fractions) const;

  const Survey& survey_;
  std::vector<Reach> measured_;
};

}  // namespace kpnc::fix
