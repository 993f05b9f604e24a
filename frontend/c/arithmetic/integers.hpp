// C's integer arithmetic on counters and sizes.
//
// An unsigned value of 32 or 64 bits is held as the signed number with the same bits, so that n - 1 at
// n = 0 is -1 and no huge constant reaches isl. A result is left undefined wherever it would not be exact.
// Wrapping is followed where a turn is short: in 8 and 16 bits, and in 32 bits by steps such as 2^30.
#pragma once

#include "frontend/c/arithmetic/polynomial.hpp"
#include "model/scalar/op.hpp"
#include "model/scalar/type.hpp"

namespace kpnc::c_source {

// No parameter may reach 2 to this power, unless arithmetic that might wrap makes the limit lower.
constexpr int kWidestSizeBits = 62;

// The iterations in which a comparison is known to hold, and to fail.
struct Outcomes {
  isl::set holds;
  isl::set fails;
};

// The part of the set where every parameter is well above the constants that kernels hold, if there is one.
isl::set at_large_sizes(const isl::set& set);
// The part, which may be empty, where every parameter is positive and far from making 32 bits wrap.
isl::set at_small_sizes(const isl::set& set);

// Whether Integers::wrapped follows every turn of an integer of this type that runs by this step.
bool wraps_exactly(const Type& type, int64_t step);

// What a guess makes of a result that its type does not hold.
enum class Guess : uint8_t { NothingWraps, ShortTurnsWrap };

class Integers {
 public:
  // `reach` holds the iterations that evaluate the expression. `size_bits` is lowered as far as results
  // need in order not to wrap. If it is null the results are guesses.
  Integers(isl::set reach, int* size_bits, Guess guess = Guess::NothingWraps)
      : reach_(std::move(reach)),
        size_bits_(size_bits),
        wraps_(size_bits != nullptr || guess == Guess::ShortTurnsWrap) {}

  bool is_total(const Polynomial& value) const;
  bool is_zero(const Polynomial& value) const;

  // The iterations in which the value needs no wrapping to be held by the type.
  isl::set fitting(const Type& type, const isl::pw_aff& value) const;
  // What a variable of the type holds of a value that was worked out without wrapping.
  std::optional<Polynomial> wrapped(const Type& type, const Polynomial& value) const;
  std::optional<Polynomial> convert(const Type& to, const Type& from, const Polynomial& value) const;
  std::optional<Polynomial> apply(Op op, const Type& type, const Polynomial& a) const;
  std::optional<Polynomial> apply(Op op, const Type& type, const Polynomial& a, const Polynomial& b) const;
  std::optional<Outcomes> compare(Op op, const Type& type, const Polynomial& a, const Polynomial& b) const;

  // Rounding down, by a size. It is defined where the remainder needs a carry of a few sizes at most.
  std::optional<Division> divide(const Polynomial& value, const isl::pw_aff& size) const;
  // Likewise with one carry for all iterations, if that holds at some large sizes.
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
