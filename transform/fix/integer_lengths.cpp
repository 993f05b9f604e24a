#include "transform/fix/integer_lengths.hpp"

#include <algorithm>
#include <cmath>

#include "transform/fix/constants.hpp"
#include "transform/fix/overflows.hpp"
#include "transform/fix/stored_numbers.hpp"

namespace kpnc::fix {
namespace {

constexpr double kMargin = 2;
// A proved range is taken if it is at most 4 times the measured one. A whole number is often a count, which
// must not saturate, so its proved range may go up to 2^32.
constexpr double kWorthOfProof = 4;
constexpr double kLargestProvedCount = 0x1p32;
constexpr int64_t kSamplesOfRange = 64;
constexpr int64_t kSamplesOfSign = 16;
constexpr int64_t kSamplesOfFullScale = 6;

// Whether many samples lie just below `end`, a power of two, as those of an ADC do. That is then taken as
// full scale, and needs no margin.
bool is_full_scale(const std::vector<double>& numbers, double end) {
  const auto count_from = [&](double size) {
    return std::ranges::count_if(numbers, [&](double number) { return std::abs(number) >= size; });
  };
  const int64_t crowd = count_from(end * 7 / 8);
  return crowd >= kSamplesOfFullScale && 8 * crowd >= count_from(end / 2);
}

Reach reach_of_argument(const Survey& survey, const Examples& examples, size_t row) {
  const Kernel& kernel = kernel_in(survey.original);
  std::vector<double> numbers;
  bool is_written = false;
  for (const RunData& call : examples.given.calls) {
    for (const auto& [array, elements] : call.arrays) {
      if (survey.row_of_array(array) != row) continue;
      const std::vector<double> more = numbers_in(kernel.arrays[array].type, elements);
      numbers.insert(numbers.end(), more.begin(), more.end());
      is_written = is_written || kernel.arrays[array].is_output;
    }
  }
  const Observations& seen = examples.seen[row];
  const double power = std::ldexp(2, std::ilogb(std::max(seen.most, std::nextafter(-seen.least, 0))));
  const double end = !is_written && is_full_scale(numbers, power) ? power : kMargin * seen.magnitude();
  return {seen.least < 0 || is_written || std::ssize(numbers) < kSamplesOfSign ? -end : 0, end};
}

Reach reach_of(const ValueRange& bound, int fraction_length) {
  return {std::ldexp(static_cast<double>(bound.low), -fraction_length),
          std::ldexp(static_cast<double>(bound.high + 1), -fraction_length)};
}

}  // namespace

IntegerLengths::IntegerLengths(const Survey& survey, const Examples& examples) : survey_(survey) {
  // A row that only held zeros gets the largest range of any row.
  double largest = 0;
  for (const Observations& seen : examples.seen) largest = std::max(largest, seen.magnitude());
  for (size_t row = 0; row < survey.rows.size(); ++row) {
    const double size = examples.seen[row].magnitude();
    const double margin = examples.seen[row].count < kSamplesOfRange ? 2 * kMargin : kMargin;
    const double end = margin * (size > 0 ? size : largest > 0 ? largest : 1);
    measured_.push_back(survey.rows[row].is_constant               ? Reach()
                        : survey.rows[row].is_argument && size > 0 ? reach_of_argument(survey, examples, row)
                                                                   : Reach{-end, end});
  }
  // A copy must hold every value of its original.
  for (size_t row = 0; row < survey.rows.size(); ++row) {
    const double end = std::max(measured_[row].end, measured_[survey.rows[row].original].end);
    if (survey.rows[row].original != row) measured_[row] = {-end, end};
  }
}

fixed::FixedType IntegerLengths::type_for(size_t row, const Reach& reach, int fraction_length) const {
  const auto scaled = [&](double number) {
    return std::ldexp(static_cast<long double>(number), fraction_length);
  };
  long double least = std::floor(scaled(reach.least)), most = std::ceil(scaled(reach.end)) - 1;
  for (const double constant : survey_.rows[row].constants) {
    if (is_beyond_numbers(constant)) continue;
    least = std::min(least, std::floor(scaled(constant) + 0.5L));
    most = std::max(most, std::floor(scaled(constant) + 0.5L));
  }
  const int bits = std::ilogb(std::max({most, -least - 1, 1.0L})) + 1;
  return {least < 0, bits + (least < 0 ? 1 : 0), fraction_length};
}

int IntegerLengths::of_row(size_t row) const {
  double size = measured_[row].end;
  for (const double constant : survey_.rows[row].constants)
    size = std::max(size, is_beyond_numbers(constant) ? 0 : std::abs(constant));
  constexpr int kFineBits = 40;
  return size == 0 ? 1 : type_for(row, measured_[row], kFineBits - std::ilogb(size)).integer_length();
}

Types IntegerLengths::types_for(const std::vector<Reach>& reaches, const Fractions& fractions) const {
  Types types;
  for (size_t row = 0; row < reaches.size(); ++row) {
    // If the word would be too long, give up fraction bits, not integer bits.
    int fraction_length = fractions[row];
    while (type_for(row, reaches[row], fraction_length).word_length > kLongestStoredWord) --fraction_length;
    types.push_back({type_for(row, reaches[row], fraction_length)});
  }
  return types;
}

Types IntegerLengths::measured_types(const Fractions& fractions) const {
  return types_for(measured_, fractions);
}

Types IntegerLengths::proved_types(const Fractions& fractions) const {
  std::vector<size_t> open;
  std::vector<Reach> reaches = measured_;
  for (size_t row = 0; row < reaches.size(); ++row) {
    if (survey_.rows[row].is_constant || survey_.rows[row].is_argument) continue;
    open.push_back(row);
    const double end =
        std::max(kWorthOfProof * measured_[row].end, survey_.rows[row].is_whole ? kLargestProvedCount : 0);
    if (type_for(row, {-end, end}, fractions[row]).word_length <= kLongestStoredWord)
      reaches[row] = {-end, end};
  }
  // Rows whose proof fails in the first round go back to their measured range, and saturate. That may bound
  // the rows computed from them in the second.
  for (int round = 0; round < 2; ++round) {
    const Types types = types_for(reaches, fractions);
    const std::vector<ValueRange> bounds = proved_bounds(survey_, types);
    const std::vector<bool> fits = cannot_overflow(bounds, types);
    for (const size_t row : open) {
      reaches[row] = fits[row] ? reach_of(bounds[row], types[row].type.fraction_length)
                               : Reach{bounds[row].low < 0 ? measured_[row].least : 0, measured_[row].end};
    }
    if (std::ranges::all_of(open, [&](size_t row) { return fits[row]; })) break;
  }
  return types_for(reaches, fractions);
}

}  // namespace kpnc::fix
