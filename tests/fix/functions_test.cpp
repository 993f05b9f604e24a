// The fixed-point forms of the elementary functions, and the rounding of data.
#include "transform/fix/functions.hpp"

#include <algorithm>
#include <cmath>

#include "model/fixed/float_conversion.hpp"
#include "model/run/evaluator.hpp"
#include "tests/fix/kernels.hpp"

namespace kpnc::fix {
namespace {

struct Domain {
  Op op;
  double least, most;
  double least_second = 0, most_second = 0;  // Equal if it has one operand.
};

const Domain kDomains[] = {
    {Op::Sqrt, 0, 15},      {Op::Cbrt, -15, 15},      {Op::Exp, -15, 3},         {Op::Exp2, -15, 4},
    {Op::Expm1, -4, 2},     {Op::Log, 0.01, 15},      {Op::Log2, 0.01, 15},      {Op::Log10, 0.01, 15},
    {Op::Log1p, -0.9, 9},   {Op::Sin, -15, 15},       {Op::Cos, -15, 15},        {Op::Tan, -1.5, 1.5},
    {Op::Asin, -1, 1},      {Op::Acos, -1, 1},        {Op::Atan, -15, 15},       {Op::Sinh, -4, 4},
    {Op::Cosh, -4, 4},      {Op::Tanh, -15, 15},      {Op::Asinh, -15, 15},      {Op::Acosh, 1, 15},
    {Op::Atanh, -0.9, 0.9}, {Op::Pow, 0.2, 3, -2, 3}, {Op::Atan2, -9, 9, -9, 9}, {Op::Hypot, -9, 9, -9, 9}};

// In units of the last place.
double largest_error(const Domain& domain, int places) {
  const fixed::FixedType operand{true, 5 + places, places}, result{true, 6 + places, places};
  const bool has_two = domain.least_second < domain.most_second;
  const auto leaf = [&](size_t slot) {
    const ExprPtr integer = make_leaf(Op::Operand, operand.part_types()[0], slot);
    return FixedNumber::stored(operand, {&integer, 1});
  };
  const FixedNumber value = function_value(domain.op, leaf(0), leaf(has_two ? 1 : 0), result).value();
  Tape tape(quantise(value, {result}).number.parts(result));
  const Kernel kernel;
  const LinkedCode linked;
  Evaluator evaluator(kernel, linked);
  std::vector<double> firsts = noise(300, domain.least, domain.most);
  firsts.insert(firsts.end(), {domain.least, domain.most, std::clamp(0.0, domain.least, domain.most),
                               std::clamp(1.0, domain.least, domain.most)});
  const std::vector<double> seconds = noise(firsts.size(), domain.least_second, domain.most_second, 2);
  double largest = 0;
  for (size_t at = 0; at < firsts.size(); ++at) {
    const Leaves leaves{
        {stored_number(firsts[at], {operand}).integer, stored_number(seconds[at], {operand}).integer}};
    std::vector<ExprPtr> reals;
    for (size_t side = 0; side < (has_two ? 2 : 1); ++side)
      reals.push_back(
          make_number(Kind::F64, std::ldexp(static_cast<double>(leaves.operands[side].as_int()), -places)));
    const ExprPtr exact = make_op(domain.op, reals);
    Tape of_library({&exact, 1});
    const double wanted = std::ldexp(evaluator.evaluate(of_library, {})[0].as_float(), places);
    largest = std::max(largest,
                       std::abs(static_cast<double>(evaluator.evaluate(tape, leaves)[0].as_int()) - wanted));
  }
  return largest;
}

TEST_CASE("a function in fixed point is within one unit of its last place") {
  for (const Domain& domain : kDomains) {
    for (const int places : {7, 14, 25, 34}) {
      CAPTURE(name_of(domain.op), places);
      CHECK(largest_error(domain, places) <= 1);
    }
  }
}

TEST_CASE("data are rounded as the generated code rounds them") {
  std::vector<double> numbers = noise(20, -40, 40);
  numbers.insert(numbers.end(), {0.125, -0.125, 0.375, -0.375, 7.9, 8, -8, -8.1, 15.9, 0x1p61, 0x1.8p61,
                                 0x1p62, -0x1p61, 1e30, -1e-30, NAN, INFINITY, -INFINITY});
  for (int mode = 0; mode < 48; ++mode) {
    const fixed::Quantiser quantiser{{mode % 2 == 0, mode < 24 ? 6 : 64, 2},
                                     static_cast<fixed::Rounding>(mode % 24 / 4),
                                     static_cast<fixed::Overflow>(mode / 2 % 2)};
    for (const double number : numbers) {
      CAPTURE(mode, number);
      const ExprPtr wanted =
          fixed::from_float(make_number(Kind::F64, number), quantiser).number.parts(quantiser.type)[0];
      REQUIRE(wanted->op == Op::Constant);
      CHECK(stored_number(number, quantiser).integer.bits == wanted->value.bits);
    }
  }
  const fixed::Quantiser audio{{true, 8, 7}};
  CHECK_FALSE(stored_number(0.9999, audio).has_overflowed);
  CHECK(stored_number(1, audio).has_overflowed);
  CHECK(stored_number(-1.01, audio).has_overflowed);
}

}  // namespace
}  // namespace kpnc::fix
