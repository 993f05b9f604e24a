// How a value of the program lies on wires.
//
// An integer takes the bits that its range needs. So does a `single` or `double` that provably holds a whole
// number, or one over a power of two, and is never rounded. Any other is in IEEE 754's format.
#pragma once

#include <optional>
#include <unordered_map>

#include "model/ranges/value_range.hpp"
#include "model/scalar/op.hpp"
#include "model/scalar/value.hpp"
#include "transform/circuit/netlist/module_builder.hpp"
#include "transform/circuit/options.hpp"

namespace kpnc {

struct Ratio {
  Net dividend, divisor;
  Net sign;
};

struct Number {
  Net net;
  bool is_ieee = false;
  int scale = 0;                     // If not IEEE, the value is net / 2^scale.
  std::optional<Net> negative_zero;  // Whether such a value is -0, if it can be.
  // Set if it is a rounded quotient that rounds to the same whole number as the exact one does.
  std::optional<Ratio> ratio;
};

// What has been built for the nodes of a graph. A call has several numbers.
using NodeValues = std::unordered_map<const Expr*, std::vector<Number>>;

// What all the tokens of a channel fit in.
struct Format {
  Range range;
  bool is_ieee = false;
  int scale = 0;
  bool has_negative_zero = false;

  // For any value of the type, as it is stored.
  static Format of(const Type& type);
  static Format of(const Type& type, const ValueRange& values);
  int bits() const { return range.bits() + (has_negative_zero ? 1 : 0); }
  bool operator==(const Format&) const = default;
};

// The bits of a float's significand, the leading one included.
int precision_of(const Type& type);
// Whether the type holds every value of the format without rounding.
bool is_exact_in(const Format& format, const Type& type);
// The least format that holds both.
Format join(const Format& a, const Format& b, const Type& type);

// The bits of a value that fits the format, as Numbers::pack lays them out.
WideInt packed(const Value& value, const Format& format, const Type& type);

// A module kpnc_float_NAME of hw/.
struct FloatOperator {
  Op op;  // Picks the entry of CircuitOptions::latencies.
  std::string name;
  int steps;                          // As the module's first line counts them.
  std::vector<Parameter> parameters;  // Besides EXPONENT, FRACTION and LATENCY.
  std::optional<int> operand_bits;    // These two, where they are not the type's.
  std::optional<int> result_bits;
};

// Moves numbers between formats, and calls on the floating-point operators of hw/.
class Numbers {
 public:
  Numbers(ModuleBuilder& builder, const CircuitOptions& options) : builder(builder), options(options) {}

  Number constant(const Type& type, const Value& value);
  Format format_of(const Number& number) const;
  // The bits of a number that is known to fit the format, and back.
  Net pack(const Number& number, const Format& format, const Type& type);
  Number unpack(Net bits, const Format& format);
  Number select(Net condition, const Number& if_true, const Number& if_false, const Type& type);

  // Of a number that is not IEEE.
  Net sign_of(const Number& number);
  Net at_scale(const Number& number, int scale);
  Number with_negative_zero(Number number, Net condition) const;

  // Rounds if it must.
  Net ieee(const Number& number, const Type& type);
  Net call(const FloatOperator& unit, const Type& type, std::vector<Net> operands);

  ModuleBuilder& builder;
  const CircuitOptions& options;
  std::set<Op> called;  // FloatOperator::op of each call since this was last cleared.
};

}  // namespace kpnc
