// Compares both_precisions with the host's arithmetic: on all pairs of corner cases, then on a million random
// pairs of operands.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdio>
#include <limits>
#include <random>
#include <vector>

#include "Vfloats.h"

namespace {

constexpr long kRandomPairs = 1'000'000;
constexpr std::array kNames = {"add",     "multiply",   "divide",       "sqrt",  "compare",
                               "convert", "to_integer", "from_integer", "floor", "ceil",
                               "round",   "trunc",      "rint"};

template <typename Float>
using BitsOf = std::conditional_t<sizeof(Float) == 4, uint32_t, uint64_t>;

template <typename Float>
uint64_t bits(Float number) {
  return std::bit_cast<BitsOf<Float>>(std::isnan(number) ? std::numeric_limits<Float>::quiet_NaN() : number);
}

template <typename Float>
std::array<uint64_t, kNames.size()> on_host(uint64_t a, uint64_t b) {
  using Other = std::conditional_t<sizeof(Float) == 4, double, float>;
  const auto x = std::bit_cast<Float>(static_cast<BitsOf<Float>>(a));
  const auto y = std::bit_cast<Float>(static_cast<BitsOf<Float>>(b));
  const double whole = std::isnan(x) ? 0 : std::clamp<double>(std::trunc(x), 1 - 0x1p40, 0x1p40 - 1);
  const Float eighths = static_cast<Float>(a >> (b & 63)) / 8;
  return {bits(x + y),
          bits(x * y),
          bits(x / y),
          bits(std::sqrt(x)),
          (x < y ? 2U : 0U) + (x == y ? 1U : 0U),
          bits(static_cast<Other>(x)),
          static_cast<uint64_t>(static_cast<int64_t>(whole)),
          bits((b & 64) != 0 ? -eighths : eighths),
          bits(std::floor(x)),
          bits(std::ceil(x)),
          bits(std::round(x)),
          bits(std::trunc(x)),
          bits(std::rint(x))};
}

template <typename Float>
class Operands {
 public:
  Operands() {
    using Limits = std::numeric_limits<Float>;
    for (const double number : {0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 0x1p23, 0x1p24, 0x1p40, 0x1p52, 0x1p53,
                                0x1p-126, 0x1p-149, 0x1p-150})
      add_around(static_cast<Float>(number));
    for (const Float number :
         {Limits::min(), Limits::min() / 2, Limits::max(), Limits::max() / 2, Limits::epsilon(),
          Limits::epsilon() / 2, Limits::infinity(), static_cast<Float>(std::numeric_limits<float>::max())})
      add_around(number);
    corners_.push_back(bits(Limits::quiet_NaN()));
  }

  long corner_pairs() const { return static_cast<long>(corners_.size() * corners_.size()); }

  std::pair<uint64_t, uint64_t> pair(long number) {
    const auto at = static_cast<size_t>(number);
    if (number < corner_pairs()) return {corners_[at / corners_.size()], corners_[at % corners_.size()]};
    const uint64_t a = random_operand();
    // Uniform bits would seldom cancel, or meet in one sum.
    const uint64_t near =
        (a ^ (random_() % 2 * kSign)) + (random_() >> (63 - kFraction - 5) >> random_() % kFraction);
    return {a, random_() % 3 == 0 ? near : random_operand()};
  }

 private:
  static constexpr int kFraction = std::numeric_limits<Float>::digits - 1;
  static constexpr uint64_t kSign = uint64_t{1} << (8 * sizeof(Float) - 1);
  static constexpr uint64_t kBias = std::numeric_limits<Float>::max_exponent - 1;

  void add_around(Float number) {
    for (const uint64_t word : {bits(number) - 1, bits(number), bits(number) + 1})
      corners_.insert(corners_.end(), {word, word ^ kSign});
  }

  // Often with few bits set or few clear, which makes ties, and often subnormal or near 1.
  uint64_t random_operand() {
    const uint64_t word = random_();
    if (random_() % 4 == 0) return word;
    const uint64_t tail = (uint64_t{1} << random_() % (kFraction + 1)) - 1;
    const std::array fractions = {word, word & ~tail, word | tail, word & tail};
    const std::array<uint64_t, 4> exponents = {random_() % 3, kBias - 3 + random_() % 60,
                                               kBias - random_() % 160, random_() % (2 * kBias + 2)};
    return (word & kSign) | (exponents[random_() % 4] & (2 * kBias + 1)) << kFraction |
           (fractions[random_() % 4] & ((uint64_t{1} << kFraction) - 1));
  }

  std::vector<uint64_t> corners_;
  std::mt19937_64 random_;
};

template <typename Float, typename Results>
bool agrees(uint64_t a, uint64_t b, const Results& results) {
  constexpr size_t kFirstRounding = 8;
  const auto wanted = on_host<Float>(a, b);
  const bool is_nan = std::isnan(std::bit_cast<Float>(static_cast<BitsOf<Float>>(a)));
  for (size_t at = 0; at < wanted.size(); ++at) {
    // Rounding leaves a NaN as it is.
    if (results[at] == (at >= kFirstRounding && is_nan ? static_cast<BitsOf<Float>>(a) : wanted[at]))
      continue;
    std::printf("%s of %lx and %lx in %zu bytes is %lx, not %lx\n", kNames[at], a, b, sizeof(Float),
                results[at], wanted[at]);
    return false;
  }
  return true;
}

}  // namespace

int main() {
  Vfloats model;
  Operands<float> singles;
  Operands<double> doubles;
  const long pairs = doubles.corner_pairs() + kRandomPairs;
  for (long number = 0; number < pairs; ++number) {
    std::tie(model.single_a, model.single_b) = singles.pair(number);
    std::tie(model.double_a, model.double_b) = doubles.pair(number);
    model.eval();
    if (!agrees<float>(model.single_a, model.single_b, model.single_results) ||
        !agrees<double>(model.double_a, model.double_b, model.double_results)) {
      return 1;
    }
  }
  std::printf("%ld pairs agree\n", pairs);
}
