#include "driver/data/compare.hpp"

#include <fmt/core.h>

#include <cfloat>
#include <cmath>

namespace kpnc {
namespace {

bool is_same(const Type& type, const Value& want, const Value& got, std::optional<double> slack = {}) {
  if (type.kind == Kind::Opaque) return *want.opaque == *got.opaque;
  if (want.bits == got.bits) return true;
  if (!type.is_float()) return false;
  return (std::isnan(want.as_float()) && std::isnan(got.as_float())) ||
         (slack && std::abs(want.as_float() - got.as_float()) <= *slack);
}

double largest_magnitude(const DataArray& array) {
  double largest = 0;
  for (const Bytes& part : {array.elements, array.imaginary.value_or(Bytes())}) {
    for (size_t at = 0; at < part.size() / static_cast<size_t>(array.type.bytes()); ++at) {
      const double number = element_at(array.type, part, at).as_float();
      if (std::isfinite(number)) largest = std::max(largest, std::abs(number));
    }
  }
  return largest;
}

std::string element_name(const DataArray& array, size_t offset, Notation notation) {
  std::string text;
  for (const int64_t extent : array.shape) {
    const size_t subscript = offset % static_cast<size_t>(extent);
    offset /= static_cast<size_t>(extent);
    text += notation == Notation::C ? fmt::format("[{}]", subscript)
                                    : fmt::format("{}{}", text.empty() ? "(" : ",", subscript + 1);
  }
  return array.name + text + (notation == Notation::C ? "" : ")");
}

Value imaginary_at(const DataArray& array, size_t at) {
  return array.imaginary ? element_at(array.type, *array.imaginary, at) : Value();
}

std::string number_text(const DataArray& array, size_t at) {
  const std::string real = to_string(array.type, element_at(array.type, array.elements, at));
  if (!array.imaginary) return real;
  return fmt::format("complex({}, {})", real, to_string(array.type, imaginary_at(array, at)));
}

}  // namespace

size_t Trace::calls() const {
  size_t each = 0;
  for (const Argument& argument : arguments) each += argument.bytes;
  return each == 0 ? 0 : bytes.size() / each;
}

std::optional<std::string> difference(const DataArray& want, const DataArray& got, Notation notation,
                                      int tolerance) {
  const Type& type = want.type;
  if (got.type != type || got.is_text != want.is_text) {
    return fmt::format("{} is {}, not {}", want.name, class_text(got), class_text(want));
  }
  if (got.shape != want.shape) {
    return fmt::format("{} is {}, not {}", want.name, shape_text(got.shape), shape_text(want.shape));
  }
  std::optional<double> slack;
  if (tolerance > 0 && type.is_float()) {
    slack = tolerance * (type == Kind::F32 ? FLT_EPSILON : DBL_EPSILON) * largest_magnitude(want);
  }
  const size_t count = count_of(want.shape);
  size_t wrong = 0;
  size_t first = 0;
  for (size_t at = 0; at < count; ++at) {
    if (is_same(type, element_at(type, want.elements, at), element_at(type, got.elements, at), slack) &&
        is_same(type, imaginary_at(want, at), imaginary_at(got, at), slack)) {
      continue;
    }
    if (wrong++ == 0) first = at;
  }
  if (wrong == 0) return std::nullopt;
  return fmt::format("{} is {}, not {} ({} of {} elements differ)", element_name(want, first, notation),
                     number_text(got, first), number_text(want, first), wrong, count);
}

std::optional<std::string> difference(const Trace& want, const Trace& got) {
  size_t offset = 0;
  for (size_t call = 0; call < std::min(want.calls(), got.calls()); ++call) {
    for (size_t at = 0; at < want.arguments.size(); ++at) {
      const auto& [type, bytes] = want.arguments[at];
      const Value wanted = load_value(type, want.bytes.data() + offset, bytes);
      const Value received = load_value(type, got.bytes.data() + offset, bytes);
      offset += bytes;
      if (is_same(type, wanted, received)) continue;
      return fmt::format("argument {} of call {} of {} {}", at + 1, call + 1, want.function,
                         type.kind == Kind::Opaque ? "has other bytes"
                                                   : fmt::format("is {}, not {}", to_string(type, received),
                                                                 to_string(type, wanted)));
    }
  }
  if (got.calls() == want.calls()) return std::nullopt;
  return fmt::format("{} is called {} times, not {}", want.function, got.calls(), want.calls());
}

}  // namespace kpnc
