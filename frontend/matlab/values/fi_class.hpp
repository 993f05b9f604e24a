// What the compiler knows of a fi object, and MATLAB's rules for the types of sums and products.
#pragma once

#include <optional>

#include "model/fixed/fixed_type.hpp"

namespace kpnc::matlab {

struct Fimath {
  enum class Mode : uint8_t { FullPrecision, KeepLsb, KeepMsb, SpecifyPrecision };

  // How the type of a sum, or of a product, is chosen.
  struct Precision {
    bool operator==(const Precision&) const = default;
    // The type of a result whose full-precision type is `full`.
    fixed::FixedType applied_to(const fixed::FixedType& full) const;

    Mode mode = Mode::FullPrecision;
    int word_length = 32;
    int fraction_length = 30;
  };

  bool operator==(const Fimath&) const = default;

  fixed::Rounding rounding = fixed::Rounding::Nearest;
  fixed::Overflow overflow = fixed::Overflow::Saturate;
  Precision sum;
  Precision product;
  bool casts_before_sum = true;
};

struct FiClass {
  // A numerictype or a fimath is a scalar whose class says all about it.
  enum class Role : uint8_t { Number, Numerictype, Fimath };

  bool operator==(const FiClass&) const = default;

  // Its local fimath, or the default.
  Fimath rules() const;
  fixed::Quantiser quantiser() const { return {type, rules().rounding, rules().overflow}; }
  // The class with another type and the same fimath. Refuses a type that is past the limits.
  FiClass with(const fixed::FixedType& other) const;
  // For messages: "fi(1,16,13)", and its fimath.
  std::string description() const;

  fixed::FixedType type;
  std::optional<Fimath> fimath;  // Its local fimath, if it has one.
  bool may_lack_fimath = false;  // It has `fimath` on some paths, and none on others.
  Role role = Role::Number;
  bool has_scaling = true;  // False in numerictype(1, 16), which leaves the fraction to the value.
};

// The type of `a`, with the fimath that MATLAB uses for an operation on a and b.
FiClass with_joint_fimath(const FiClass& a, const FiClass& b);
// The class of a variable that is `a` on one path and `b` on another. Nothing if they cannot share storage.
std::optional<FiClass> common_class(const FiClass& a, const FiClass& b);

// In full precision. `terms` counts the numbers that are added.
fixed::FixedType sum_type(const fixed::FixedType& a, const fixed::FixedType& b, int64_t terms = 2);
fixed::FixedType product_type(const fixed::FixedType& a, const fixed::FixedType& b);
// The fixed-point type that holds a built-in integer or a logical.
fixed::FixedType as_fixed_type(const Type& type);

}  // namespace kpnc::matlab
