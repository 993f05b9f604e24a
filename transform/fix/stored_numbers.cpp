#include "transform/fix/stored_numbers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/support/wide_int.hpp"

namespace kpnc::fix {
namespace {

// Its 64-bit significand holds every stored integer, and any double times a power of two.
using Exact = long double;

Value as_value(Exact whole) { return {static_cast<uint64_t>(static_cast<WideInt>(whole))}; }

Exact whole_number(Exact number, fixed::Rounding rounding) {
  using fixed::Rounding;
  switch (rounding) {
    case Rounding::Floor: return std::floor(number);
    case Rounding::Ceiling: return std::ceil(number);
    case Rounding::Zero: return std::trunc(number);
    case Rounding::Nearest:
      return number - std::trunc(number) == -0.5L ? std::trunc(number) : std::round(number);
    case Rounding::Round: return std::round(number);
    default: return std::rint(number);
  }
}

}  // namespace

StoredNumber stored_number(double number, const fixed::Quantiser& quantiser) {
  const fixed::FixedType& type = quantiser.type;
  const bool wraps = quantiser.overflow == fixed::Overflow::Wrap;
  if (std::isnan(number) || (wraps && std::isinf(number))) return {{}, true};
  const Exact scaled = std::ldexp(Exact{number}, type.fraction_length);
  const Exact count = std::ldexp(1.0L, type.word_length);
  const Exact least = type.is_signed ? -count / 2 : 0, end = least + count;
  const Exact whole = whole_number(scaled, quantiser.rounding);
  Exact kept = std::clamp(whole, least, end - 1);
  if (kept == whole) return {as_value(kept), false};
  if (wraps) {
    kept = std::fmod(whole, count);
    kept += kept < least ? count : kept >= end ? -count : 0;
  }
  return {as_value(kept), wraps || whole < least || scaled >= end};
}

bool float_holds(const Type& float_type, const fixed::FixedType& type) {
  const int bits = type.word_length - (type.is_signed ? 1 : 0);
  if (float_type != Kind::F32) return bits <= std::numeric_limits<double>::digits;
  constexpr int kLongestSingleFraction = 99;  // Keeps every number within the exponents of a single.
  return bits <= std::numeric_limits<float>::digits &&
         std::abs(type.fraction_length) <= kLongestSingleFraction;
}

std::vector<double> numbers_in(const Type& type, std::span<const std::byte> elements, int fraction_length) {
  const auto bytes = static_cast<size_t>(type.bytes());
  std::vector<double> numbers;
  numbers.reserve(elements.size() / bytes);
  for (size_t at = 0; at < elements.size(); at += bytes) {
    const Value value = load_value(type, &elements[at], bytes);
    const double number = type.is_float()    ? value.as_float()
                          : type.is_signed() ? static_cast<double>(value.as_int())
                                             : static_cast<double>(value.bits);
    numbers.push_back(std::ldexp(number, -fraction_length));
  }
  return numbers;
}

std::vector<std::byte> float_elements(const Type& float_type, std::span<const double> numbers) {
  const auto bytes = static_cast<size_t>(float_type.bytes());
  std::vector<std::byte> elements(numbers.size() * bytes);
  for (size_t at = 0; at < numbers.size(); ++at)
    store_value(float_type, Value::of_float(numbers[at]), &elements[at * bytes], bytes);
  return elements;
}

std::vector<std::byte> stored_elements(std::span<const double> numbers, const fixed::Quantiser& quantiser,
                                       int64_t& overflows) {
  const Type holder = quantiser.type.part_types()[0];
  const auto bytes = static_cast<size_t>(holder.bytes());
  std::vector<std::byte> elements(numbers.size() * bytes);
  for (size_t at = 0; at < numbers.size(); ++at) {
    const StoredNumber stored = stored_number(numbers[at], quantiser);
    store_value(holder, stored.integer, &elements[at * bytes], bytes);
    overflows += stored.has_overflowed ? 1 : 0;
  }
  return elements;
}

RunData stored_inputs(const Survey& survey, const Types& types, RunData inputs) {
  int64_t overflows = 0;
  for (auto& [array, elements] : inputs.arrays) {
    if (const std::optional<size_t> row = survey.row_of_array(array))
      elements = stored_elements(numbers_in(kernel_in(survey.original).arrays[array].type, elements),
                                 types[*row], overflows);
  }
  return inputs;
}

}  // namespace kpnc::fix
