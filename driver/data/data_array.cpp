#include "driver/data/data_array.hpp"

#include <cmath>
#include <cstring>

#include "model/scalar/arithmetic.hpp"
#include "model/support/diagnostic.hpp"

namespace kpnc {
namespace {

Value convert(const Type& to, const Type& from, const Value& value) {
  return apply(Op::Convert, to, from, std::span(&value, 1));
}

}  // namespace

size_t count_of(const Shape& shape) {
  // Low enough that the size in bytes cannot overflow either.
  constexpr size_t kMostElements = size_t{1} << 48;
  size_t count = 1;
  for (const int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(count, extent, &count) || count > kMostElements) {
      throw UserError("too-large", {}, "an array of " + shape_text(shape) + " elements is too large");
    }
  }
  return count;
}

double bytes_of(const Type& type, const Shape& shape) {
  double bytes = type.kind == Kind::Opaque ? 1 : type.bytes();
  for (const int64_t extent : shape) bytes *= static_cast<double>(extent);
  return bytes;
}

Shape matlab_shape(Shape shape) {
  while (shape.size() > 2 && shape.back() == 1) shape.pop_back();
  if (shape.size() < 2) shape.resize(2, 1);
  return shape;
}

std::string shape_text(const Shape& shape) {
  std::string text;
  for (const int64_t extent : shape) text += (text.empty() ? "" : "x") + std::to_string(extent);
  return text;
}

std::string class_text(const Type& type, bool is_text, bool is_complex) {
  return is_text ? "char" : (is_complex ? "complex " : "") + type.name();
}

std::string class_text(const DataArray& array) {
  return class_text(array.type, array.is_text, array.imaginary.has_value());
}

Value element_at(const Type& type, const Bytes& elements, size_t at) {
  const auto width = static_cast<size_t>(type.bytes());
  return load_value(type, &elements.at(at * width), width);
}

void append_element(const Type& type, Bytes& elements, const Value& value) {
  const auto width = static_cast<size_t>(type.bytes());
  elements.resize(elements.size() + width);
  store_value(type, value, &elements[elements.size() - width], width);
}

double as_double(const Type& type, const Value& value) { return convert(Kind::F64, type, value).as_float(); }

std::optional<Value> exactly_as(const Type& to, const Type& from, const Value& value) {
  const Value converted = convert(to, from, value);
  const double before = as_double(from, value);
  const double after = as_double(to, converted);
  if (std::isnan(before) && std::isnan(after)) return converted;
  const bool is_same =
      before == after && (from.is_float() || convert(from, to, converted).bits == value.bits);
  return is_same ? std::optional(converted) : std::nullopt;
}

Bytes to_row_major(const Bytes& column_major, const Shape& shape) {
  if (column_major.empty()) return {};
  const size_t width = column_major.size() / count_of(shape);
  std::vector<size_t> strides = {width};
  for (const int64_t extent : shape) strides.push_back(strides.back() * static_cast<size_t>(extent));
  Bytes row_major(column_major.size());
  Shape subscripts(shape.size());
  size_t from = 0;
  for (size_t to = 0; to < row_major.size(); to += width) {
    std::memcpy(&row_major[to], &column_major[from], width);
    for (size_t at = shape.size(); at-- > 0;) {
      from += strides[at];
      if (++subscripts[at] < shape[at]) break;
      from -= strides[at + 1];
      subscripts[at] = 0;
    }
  }
  return row_major;
}

Bytes to_column_major(const Bytes& row_major, const Shape& shape) {
  return to_row_major(row_major, {shape.rbegin(), shape.rend()});
}

Bytes as_bytes(const void* data, size_t count) {
  const auto* first = static_cast<const std::byte*>(data);
  return {first, first + count};
}

Bytes as_bytes(std::string_view text) { return as_bytes(text.data(), text.size()); }

std::string_view as_text(const Bytes& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

uint64_t number_in(std::string_view bytes, std::endian order) {
  uint64_t number = 0;
  for (size_t at = 0; at < bytes.size(); ++at)
    number =
        number << 8 | static_cast<uint8_t>(bytes[order == std::endian::big ? at : bytes.size() - 1 - at]);
  return number;
}

}  // namespace kpnc
