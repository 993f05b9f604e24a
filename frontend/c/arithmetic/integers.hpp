// C's integer arithmetic on counters and sizes.
// An unsigned value of 32 or 64 bits is held as the signed number with the same bits, so that n - 1 at
// n = 0 is -1 and no huge constant reaches isl. A result is left undefined wherever it would not be exact.
// Wrapping is modelled only where it is frequent: in 8 and 16 bits, and in 32 bits by steps such as 2^30.
// Otherwise the sizes are limited so that nothing wraps.
#pragma once

#include "frontend/c/arithmetic/polynomial.hpp"
#include "model/scalar/op.hpp"
#include "model/scalar/type.hpp"

namespace kpnc::c_source {

// Every size is below 2 to this power. Arithmetic that might wrap lowers the limit for its kernel.
constexpr int kWidestSizeBits = 62;

// The iterations in which a comparison is known to hold, and to fail.
struct Outcomes {
  isl::set holds;
  isl::set fails;
};

// The part of the set where every parameter is at least 16, past the special cases of tiny sizes. If that is
// empty, the part where they are positive, or else the whole set.
isl::set at_large_sizes(const isl::set& set);
// The part, which may be empty, where every parameter is positive and far from making 32 bits wrap.
isl::set at_small_sizes(const isl::set& set);

// Whether Integers::wrapped is exact for a counter of this type and step, however often that wraps round.
bool wraps_exactly(const Type& type, int64_t step);

// What a dry run of the lowering assumes of a result that does not fit its type.
enum class Guess : uint8_t { NothingWraps, FrequentWraps };

class Integers {
 public:
  // `reach` holds the iterations that evaluate the expression. `*size_bits` is lowered until no result wraps.
  // A dry run passes null, and gets unchecked results that follow `guess`.
  Integers(isl::set reach, int* size_bits, Guess guess = Guess::NothingWraps)
      : reach_(std::move(reach)),
        size_bits_(size_bits),
        wraps_(size_bits != nullptr || guess == Guess::FrequentWraps) {}

  // Whether the value is defined in all those iterations.
  bool is_total(const Polynomial& value) const;
  bool is_zero(const Polynomial& value) const;

  // The iterations in which the value needs no wrapping to be held by the type.
  isl::set fitting(const Type& type, const isl::pw_aff& value) const;
  // The value, once it is stored in a variable of the type.
  std::optional<Polynomial> wrapped(const Type& type, const Polynomial& value) const;
  std::optional<Polynomial> convert(const Type& to, const Type& from, const Polynomial& value) const;
  std::optional<Polynomial> apply(Op op, const Type& type, const Polynomial& a) const;
  std::optional<Polynomial> apply(Op op, const Type& type, const Polynomial& a, const Polynomial& b) const;
  std::optional<Outcomes> compare(Op op, const Type& type, const Polynomial& a, const Polynomial& b) const;

  // Floor division by a symbolic size: i * m + j by m gives i and j. Where j is outside 0 to m - 1, a "carry"
  // moves whole multiples of m into the quotient. The result is undefined where that takes more than a few.
  std::optional<Division> divide(const Polynomial& value, const isl::pw_aff& size) const;
  // Likewise with the same carry in all iterations. Nothing unless that is right at some large sizes.
  std::optional<Division> divide_evenly(const Polynomial& value, const isl::pw_aff& size) const;

 private:
  size_t rank() const { return rank_of(reach_); }
  std::optional<Polynomial> without_wrapping(const Polynomial& value, const Type& type) const;
  void keep_factors_small(const Polynomial& value) const;
  Polynomial modulo(const Type& type, const Polynomial& value) const;
  Polynomial as_unsigned(const Type& type, const Polynomial& value) const;
  std::optional<Polynomial> truncating(Op op, const Type& type, const Polynomial& a,
                                       const Polynomial& b) const;
  std::optional<Polynomial> masked(const isl::pw_aff& value, int64_t mask) const;
  std::optional<isl::pw_aff> with_sign_of(const Polynomial& value) const;
  std::optional<int64_t> usual_carry(const isl::pw_aff& rest, const isl::pw_aff& size) const;
  Division carried(const Division& rough, const isl::pw_aff& size, int64_t carry) const;

  isl::set reach_;
  int* size_bits_;
  bool wraps_;
};

}  // namespace kpnc::c_source
