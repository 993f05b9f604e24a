// How the kernel's values are encoded on wires.
//
// An integer takes only the bits that its range needs. So does a `single` or `double` that is provably an
// integer over a power of two, and is never rounded: such an "exact" number is built in fixed point. Any
// other float is in IEEE 754 format.
#pragma once

#include <optional>
#include <unordered_map>

#include "model/ranges/value_range.hpp"
#include "model/scalar/op.hpp"
#include "model/scalar/value.hpp"
#include "transform/circuit/netlist/module_builder.hpp"
#include "transform/circuit/options.hpp"

namespace kpnc {

// The operands of a division of exact numbers, and the sign of the quotient.
struct Ratio {
  Net dividend, divisor;
  Net sign;
};

struct Number {
  Net net;
  bool is_ieee = false;
  int scale = 0;                     // If not IEEE, the value is net / 2^scale.
  std::optional<Net> negative_zero;  // A flag beside an exact number that can be -0.
  // Set for a float quotient, if floor(a / b) and the like can use an integer divider and give the same
  // result.
  std::optional<Ratio> ratio;
};

// The numbers that have been built for each node of a graph. Only a call has more than one.
using NodeValues = std::unordered_map<const Expr*, std::vector<Number>>;

// An encoding that holds all values of a channel, a register or a memory.
struct Format {
  Range range;
  bool is_ieee = false;
  int scale = 0;
  bool has_negative_zero = false;

  // For all values of the type, in its usual bits.
  static Format of(const Type& type);
  static Format of(const Type& type, const ValueRange& values);
  int bits() const { return range.bits() + (has_negative_zero ? 1 : 0); }
  bool operator==(const Format&) const = default;
};

// The bits of a float's significand, the leading one included.
int precision_of(const Type& type);
// Whether the type holds every value of the format without rounding.
bool is_exact_in(const Format& format, const Type& type);
// The narrowest format that holds the values of both.
Format join(const Format& a, const Format& b, const Type& type);

// The bits of a value that fits the format, as Numbers::pack lays them out.
WideInt packed(const Value& value, const Format& format, const Type& type);

// A module kpnc_float_NAME of hw/.
struct FloatOperator {
  Op op;  // Picks the entry of CircuitOptions::latencies.
  std::string name;
  int steps;                          // As the module's first line counts them.
  std::vector<Parameter> parameters;  // Besides EXPONENT, FRACTION and LATENCY.
  std::optional<int> operand_bits;    // These two are set if they differ from the width of the float type.
  std::optional<int> result_bits;
};

// Converts numbers between formats, and instantiates the floating-point operators of hw/.
class Numbers {
 public:
  Numbers(ModuleBuilder& builder, const CircuitOptions& options) : builder(builder), options(options) {}

  Number constant(const Type& type, const Value& value);
  Format format_of(const Number& number) const;
  // Between a number and its bits in a format. The number must be known to fit. A flag for -0 is the top bit.
  Net pack(const Number& number, const Format& format, const Type& type);
  Number unpack(Net bits, const Format& format);
  Number select(Net condition, const Number& if_true, const Number& if_false, const Type& type);

  // These three are only for exact numbers.
  Net sign_of(const Number& number);
  Net at_scale(const Number& number, int scale);
  Number with_negative_zero(Number number, Net condition) const;

  // The IEEE 754 bits, rounded to the nearest if the type is too short.
  Net ieee(const Number& number, const Type& type);
  Net call(const FloatOperator& unit, const Type& type, std::vector<Net> operands);

  ModuleBuilder& builder;
  const CircuitOptions& options;
  std::set<Op> called;  // FloatOperator::op of each call since this was last cleared.
};

}  // namespace kpnc
