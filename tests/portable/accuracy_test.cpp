// Each portable function against MPFR. KPNC_MATH_SAMPLES sets the number of arguments of each random kind,
// and prints the figures of docs/math.md.
#include <fmt/core.h>
#include <mpfr.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <limits>
#include <numbers>
#include <random>
#include <string>
#include <type_traits>
#include <vector>

#include "model/run/evaluator.hpp"
#include "tests/support/catch.hpp"
#include "transform/portable/math_function.hpp"

namespace kpnc {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Subject {
  Op op;
  int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
  int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
};

// One function in one precision, and the largest error that it has shown.
template <typename T>
class Gauge {
 public:
  using Limits = std::numeric_limits<T>;

  explicit Gauge(const Subject& subject)
      : subject_(subject),
        function_(portable::math_function(subject.op, sizeof(T) == 4 ? Kind::F32 : Kind::F64)) {
    mpfr_inits2(Limits::digits + 40, a_, b_, exact_, error_, nullptr);
  }
  ~Gauge() { mpfr_clears(a_, b_, exact_, error_, nullptr); }

  void measure(double first, double second = 0) {
    const auto a = static_cast<T>(first), b = static_cast<T>(second);
    const Value arguments[] = {Value::of_float(a), Value::of_float(b)};
    const double got = evaluator_.call(function_, {arguments, function_.arguments.size()})[0].as_float();
    mpfr_set_d(a_, a, MPFR_RNDN);
    mpfr_set_d(b_, b, MPFR_RNDN);
    if (subject_.unary) subject_.unary(exact_, a_, MPFR_RNDN);
    if (subject_.binary) subject_.binary(exact_, a_, b_, MPFR_RNDN);
    const double error = error_of(got);
    if (error <= worst) return;
    worst = error;
    worst_case = fmt::format("{}({:a}, {:a}) = {:a}", function_.name, a, b, got);
  }

  const Function& function() const { return function_; }

  double worst = 0;
  std::string worst_case;

 private:
  // In units in the last place of the exact value. NaN, the sign and exact results must be just right.
  double error_of(double got) {
    if (mpfr_nan_p(exact_) || std::isnan(got)) return mpfr_nan_p(exact_) && std::isnan(got) ? 0 : kInfinity;
    if (std::signbit(got) != (mpfr_signbit(exact_) != 0)) return kInfinity;
    const auto nearest = static_cast<T>(mpfr_get_d(exact_, MPFR_RNDN));
    if (mpfr_cmp_d(exact_, nearest) == 0) return got == nearest ? 0 : kInfinity;
    if (mpfr_get_exp(exact_) > Limits::max_exponent) return std::isinf(got) ? 0 : kInfinity;
    mpfr_set_d(error_, got, MPFR_RNDN);
    if (std::isinf(got)) mpfr_set_si_2exp(error_, got < 0 ? -1 : 1, Limits::max_exponent, MPFR_RNDN);
    mpfr_sub(error_, error_, exact_, MPFR_RNDN);
    const mpfr_exp_t exponent = std::max<mpfr_exp_t>(mpfr_get_exp(exact_), Limits::min_exponent);
    mpfr_mul_2si(error_, error_, Limits::digits - exponent, MPFR_RNDN);
    return std::abs(mpfr_get_d(error_, MPFR_RNDN));
  }

  Subject subject_;
  Function function_;
  Kernel kernel_;
  LinkedCode linked_;
  Evaluator evaluator_{kernel_, linked_};
  mpfr_t a_, b_, exact_, error_;
};

template <typename T>
std::vector<double> special_values() {
  using Limits = std::numeric_limits<T>;
  const double top = Limits::max_exponent, bottom = Limits::min_exponent - Limits::digits;
  const double odd_end = std::ldexp(1, Limits::digits), ln2 = std::numbers::ln2;
  std::vector<double> values;
  for (const double size : std::vector<double>{0,
                                               Limits::min(),
                                               Limits::max(),
                                               Limits::quiet_NaN(),
                                               0.5,
                                               0.75,
                                               1,
                                               1.5,
                                               2,
                                               3,
                                               4,
                                               10,
                                               1000,
                                               odd_end / 4,
                                               odd_end / 2,
                                               odd_end,
                                               top,
                                               top * ln2,
                                               bottom,
                                               bottom * ln2,
                                               bottom - 1,
                                               (bottom - 1) * ln2}) {
    const auto middle = static_cast<T>(size);
    for (const T near : {std::nextafter(middle, T{0}), middle, std::nextafter(middle, Limits::infinity())})
      values.insert(values.end(), {near, -near});
  }
  return values;
}

template <typename T>
void measure_hard_cases(Gauge<T>& gauge, const Subject& subject) {
  using Limits = std::numeric_limits<T>;
  const std::vector<double> specials = special_values<T>();
  for (const double a : specials) {
    for (const double b : subject.binary ? specials : std::vector<double>{0}) gauge.measure(a, b);
  }
  // The closest to a multiple of pi / 2 in each precision, and their doubles, at which the sine is small.
  for (const double angle : {std::ldexp(16367173, 72), std::ldexp(6381956970095103, 797)}) {
    for (const int factor : {1, 2, 4}) gauge.measure(angle * factor);
  }
  for (int exponent = Limits::min_exponent - Limits::digits; exponent < Limits::max_exponent; ++exponent) {
    const T power = std::ldexp(T{1}, exponent);
    gauge.measure(power, 1);
    gauge.measure(std::nextafter(power, T{0}), power);
  }
  for (int count = 1; count <= 1024; ++count) {
    gauge.measure(count * std::numbers::pi / 4, 1);
    gauge.measure(count / 64.0, count % 8);
    gauge.measure(std::nextafter(static_cast<T>(count) / 64, T{0}), 1);
    gauge.measure(3 * count, 4 * count);
    gauge.measure(std::pow(10, count % 23), 0.5);
  }
}

template <typename T>
void measure_random_cases(Gauge<T>& gauge, Op op, int64_t samples) {
  using Limits = std::numeric_limits<T>;
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  std::mt19937_64 random(1);
  const auto pattern = [&] { return std::bit_cast<T>(static_cast<Bits>(random())); };
  const auto within = [&](double size) { return size * std::ldexp(static_cast<int64_t>(random()), -63); };
  const auto below_one = [&] {
    const double size = std::exp2(-std::abs(within(Limits::digits)));
    return within(size);
  };
  const auto measure = [&](double a, double b) {
    gauge.measure(a, b);
    if (op != Op::Pow) return;
    // Results all over the range, at whose ends the logarithm's error counts most.
    const double size = std::abs(static_cast<T>(a));
    const double power = within(Limits::max_exponent + Limits::digits) / std::log2(size);
    gauge.measure(size, power);
    gauge.measure(-size, std::round(power));
  };
  const std::vector<std::function<double()>> kinds = {
      pattern,
      below_one,
      [&] { return within(2); },
      [&] { return within(20); },
      [&] { return within(Limits::max_exponent + Limits::digits); },
      [&] { return 1 + below_one(); },
      [&] { return below_one() * 4 * Limits::min(); }};
  for (const auto& draw : kinds) {
    for (int64_t count = 0; count < samples; ++count) {
      const double first = draw();
      measure(first, draw());
    }
  }
}

template <typename T>
void check_accuracy(const Subject& subject) {
  const char* const samples = std::getenv("KPNC_MATH_SAMPLES");
  Gauge<T> gauge(subject);
  measure_hard_cases(gauge, subject);
  measure_random_cases(gauge, subject.op, samples ? std::atoll(samples) : 3000);
  INFO(gauge.worst_case);
  CHECK(gauge.worst < 1);
  const std::vector<ExprPtr> nodes = in_evaluation_order(gauge.function().body.at(0).values);
  CHECK(std::ranges::all_of(nodes, [](const ExprPtr& node) {
    return !node->type.is_float() || node->op == Op::Variable || node->op == Op::Reinterpret;
  }));
  if (!samples) return;
  const auto count = [&](Op op) { return std::ranges::count(nodes, op, &Expr::op); };
  fmt::print("{:.3f} ulp, {} products, {} divisions: {}\n", gauge.worst, count(Op::Mul), count(Op::Div),
             gauge.worst_case);
}

void check_both_precisions(const std::vector<Subject>& subjects) {
  for (const Subject& subject : subjects) {
    check_accuracy<float>(subject);
    check_accuracy<double>(subject);
  }
}

TEST_CASE("sin, cos and tan are within one unit in the last place") {
  check_both_precisions({{Op::Sin, mpfr_sin}, {Op::Cos, mpfr_cos}, {Op::Tan, mpfr_tan}});
}

TEST_CASE("exp, exp2 and tanh are within one unit in the last place") {
  check_both_precisions({{Op::Exp, mpfr_exp}, {Op::Exp2, mpfr_exp2}, {Op::Tanh, mpfr_tanh}});
}

TEST_CASE("logarithms are within one unit in the last place") {
  check_both_precisions({{Op::Log, mpfr_log}, {Op::Log2, mpfr_log2}, {Op::Log10, mpfr_log10}});
}

TEST_CASE("pow is within one unit in the last place") {
  check_both_precisions({{Op::Pow, nullptr, mpfr_pow}});
}

TEST_CASE("atan, atan2 and hypot are within one unit in the last place") {
  check_both_precisions(
      {{Op::Atan, mpfr_atan}, {Op::Atan2, nullptr, mpfr_atan2}, {Op::Hypot, nullptr, mpfr_hypot}});
}

}  // namespace
}  // namespace kpnc
