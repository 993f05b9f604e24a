// Value ranges hold every value, and narrowed graphs keep every bit, on all 8-bit inputs.
#include <cmath>
#include <random>

#include "model/run/evaluator.hpp"
#include "tests/support/catch.hpp"
#include "transform/narrow/narrow_arithmetic.hpp"

namespace kpnc {
namespace {

ExprPtr operand(const Type& type, size_t slot) { return make_leaf(Op::Operand, type, slot); }

ExprPtr as(const Type& type, const ExprPtr& value) {
  return make_conversion(type.is_integer() ? Op::Saturate : Op::Convert, type, value);
}

ExprPtr scaled(Op op, const ExprPtr& integer, double constant) {
  return as(integer->type, make_op(op, {as(Kind::F64, integer), make_number(Kind::F64, constant)}));
}

bool is_all_in(int bits, const ExprPtr& root) {
  GraphRanges ranges;
  return std::ranges::all_of(in_evaluation_order(narrowed({&root, 1}, ranges, 8)), [&](const ExprPtr& node) {
    return !node->type.is_float() && node->type.bits() <= bits;
  });
}

// Operations on the operands and on each other, in all types.
std::vector<ExprPtr> random_graph(std::vector<ExprPtr> nodes, unsigned seed) {
  std::mt19937 random(seed);
  const auto pick = [&](const auto& items) { return items[random() % std::size(items)]; };
  constexpr Kind kKinds[] = {Kind::U8,  Kind::I8,  Kind::U16, Kind::I16, Kind::I32, Kind::U32,
                             Kind::I64, Kind::F32, Kind::F64, Kind::F64, Kind::F64};
  constexpr double kNumbers[] = {0,  -0.0, 1,    2,    3,      4,   9,     16,     255, -1,
                                 -7, 0.5,  0.75, 1.25, -0.375, 0.3, 0.587, 1e-200, 7e4, INFINITY};
  constexpr Op kOnIntegers[] = {Op::Add,    Op::Sub,    Op::Mul,    Op::Div,    Op::Rem, Op::Min, Op::Max,
                                Op::AddSat, Op::SubSat, Op::MulSat, Op::DivSat, Op::And, Op::Or,  Op::Xor,
                                Op::Shl,    Op::Shr,    Op::Lt,     Op::Eq,     Op::Ge};
  constexpr Op kOnFloats[] = {Op::Add, Op::Sub, Op::Mul,      Op::Mul, Op::Div, Op::Div,
                              Op::Min, Op::Max, Op::Copysign, Op::Le,  Op::Ne,  Op::Gt};
  constexpr Op kOnOneFloat[] = {Op::Neg, Op::Abs, Op::Floor, Op::Ceil, Op::Round, Op::Trunc, Op::Sqrt};
  while (nodes.size() < 60) {
    const Type type = pick(kKinds);
    const Op conversion = type.is_integer() && random() % 3 > 0 ? Op::Saturate : Op::Convert;
    const ExprPtr a = make_conversion(conversion, type, pick(nodes));
    const ExprPtr b = random() % 2 == 0 ? as(type, pick(nodes)) : make_number(type, pick(kNumbers));
    if (random() % 4 == 0) {
      nodes.push_back(make_op(type.is_float() ? pick(kOnOneFloat) : kOnOneFloat[random() % 2], {a}));
      continue;
    }
    const ExprPtr made = make_op(type.is_float() ? pick(kOnFloats) : pick(kOnIntegers), {a, b});
    nodes.push_back(made->type == Kind::Bool && random() % 2 == 0 ? make_op(Op::Select, {made, a, b}) : made);
  }
  return nodes;
}

bool holds(const ValueRange& range, const Type& type, const Value& value) {
  const ValueRange one = ValueRange::of(type, value);
  if (one.may_be_nan) return range.may_be_nan;
  return hull(range, one) == range;
}

// The first node that goes wrong for an unsigned operand 0 and a signed operand 1, or nothing.
std::string first_fault(const std::vector<ExprPtr>& nodes, int step) {
  GraphRanges ranges, unused;
  const Kernel kernel;
  const LinkedCode linked;
  Evaluator evaluator(kernel, linked);
  Tape plain(nodes), narrow(narrowed(nodes, unused, 8));
  std::vector<ValueRange> known;
  for (const ExprPtr& node : nodes) known.push_back(ranges.of(node));
  for (int a = 0; a < 256; ++a) {
    for (int b = -128; b < 128; b += step) {
      const Leaves leaves{{Value::of_int(a), Value::of_int(b == -43 ? 0 : b)}};
      const std::vector<Value> want = evaluator.evaluate(plain, leaves),
                               got = evaluator.evaluate(narrow, leaves);
      for (size_t at = 0; at < nodes.size(); ++at) {
        const bool are_nan =
            nodes[at]->type.is_float() && std::isnan(want[at].as_float()) && std::isnan(got[at].as_float());
        const char* fault = !holds(known[at], nodes[at]->type, want[at]) ? "leaves its range"
                            : want[at].bits != got[at].bits && !are_nan  ? "changes"
                                                                         : nullptr;
        if (fault) return fmt::format("{} {} at {}, {}", to_string(nodes[at]), fault, a, b);
      }
    }
  }
  return "";
}

TEST_CASE("the whole root of every small whole number is right in single precision") {
  const ExprPtr square =
      make_op(Op::Add, {make_op(Op::Mul, {as(Kind::F64, operand(Kind::U16, 0)), make_number(Kind::F64, 61)}),
                        make_op(Op::Min, {as(Kind::F64, operand(Kind::U8, 1)), make_number(Kind::F64, 60)})});
  const ExprPtr root = as(Kind::I32, make_op(Op::Sqrt, {square}));
  GraphRanges ranges;
  CHECK(std::ranges::none_of(in_evaluation_order(narrowed({&root, 1}, ranges, 8)),
                             [](const ExprPtr& node) { return node->type == Kind::F64; }));
  int misses = 0;
  for (int whole = 0; whole <= 4'000'000; ++whole) {
    const double exact = std::sqrt(whole), single = std::sqrt(static_cast<float>(whole));
    if (std::round(exact) != std::round(single) || std::floor(exact) != std::floor(single) ||
        std::ceil(exact) != std::ceil(single))
      ++misses;
  }
  CHECK(misses == 0);
}

TEST_CASE("arithmetic on pixels is done in 16 bits, with the same result for every input") {
  const ExprPtr a = operand(Kind::U8, 0), b = operand(Kind::I8, 1);
  const ExprPtr sum = make_op(Op::Add, {as(Kind::F64, a), make_op(Op::Abs, {as(Kind::F64, b)})});
  const std::vector<ExprPtr> short_ones = {scaled(Op::Mul, a, 0.75),
                                           scaled(Op::Mul, a, 1.25),
                                           scaled(Op::Mul, b, -0.375),
                                           scaled(Op::Div, b, 9),
                                           as(Kind::U8, make_op(Op::Div, {sum, make_number(Kind::F64, 16)})),
                                           make_op(Op::DivSat, {a, make_number(Kind::U8, 4)})};
  for (const ExprPtr& root : short_ones) CHECK(is_all_in(16, root));
  CHECK(is_all_in(32, scaled(Op::Mul, a, 0.587)));
  CHECK(first_fault(short_ones, 1).empty());

  std::vector<ExprPtr> products;
  for (int thousandths = -1500; thousandths < 3000; thousandths += 7) {
    for (const Op op : {Op::Mul, Op::Div}) products.push_back(scaled(op, a, thousandths / 1000.0));
  }
  CHECK(first_fault(products, 256) == "");
}

TEST_CASE("random graphs keep their bits when they are narrowed") {
  for (unsigned seed = 0; seed < 400; ++seed) {
    INFO(seed);
    CHECK(first_fault(random_graph({operand(Kind::U8, 0), operand(Kind::I8, 1)}, seed), 85) == "");
  }
}

}  // namespace
}  // namespace kpnc
