// An array as data files hold it.
#pragma once

#include <bit>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frontend/options.hpp"
#include "model/scalar/value.hpp"

namespace kpnc {

using Bytes = std::vector<std::byte>;
using Shape = std::vector<int64_t>;

// As in MATLAB, it has at least two dimensions and is column-major.
struct DataArray {
  std::string name;
  Type type;
  bool is_text = false;  // MATLAB's char, whose elements are U16.
  Shape shape;
  Bytes elements;
  std::optional<Bytes> imaginary;
  std::optional<int> sample_rate;  // Of sound.
  // A struct or a cell array has members instead of elements. A struct's members are named after its fields,
  // and the members of an array of structs are the single structs.
  ArgumentSpec::Holds holds = ArgumentSpec::Holds::Elements;
  std::vector<DataArray> members;
};

size_t count_of(const Shape& shape);
// A double, so that no shape can overflow it. An opaque element counts as one byte.
double bytes_of(const Type& type, const Shape& shape);
// With ones added or dropped at the end, so that it is the shape that MATLAB would report.
Shape matlab_shape(Shape shape);
std::string shape_text(const Shape& shape);  // "48x64"
// "uint8", "char", "complex double"
std::string class_text(const Type& type, bool is_text, bool is_complex);
std::string class_text(const DataArray& array);

Value element_at(const Type& type, const Bytes& elements, size_t at);
void append_element(const Type& type, Bytes& elements, const Value& value);
double as_double(const Type& type, const Value& value);
// The same number in another type, if that holds it exactly.
std::optional<Value> exactly_as(const Type& to, const Type& from, const Value& value);

Bytes to_row_major(const Bytes& column_major, const Shape& shape);
Bytes to_column_major(const Bytes& row_major, const Shape& shape);

Bytes as_bytes(std::string_view text);
Bytes as_bytes(const void* data, size_t count);
std::string_view as_text(const Bytes& bytes);
// The unsigned number in up to eight bytes.
uint64_t number_in(std::string_view bytes, std::endian order);

// The first of the items that has this name, or null.
template <typename Items>
auto find_named(Items& items, std::string_view name) -> decltype(items.data()) {
  for (auto& item : items) {
    if (item.name == name) return &item;
  }
  return nullptr;
}

// "a, b, c"
template <typename Items>
std::string names_of(const Items& items) {
  std::string names;
  for (const auto& item : items) names += (names.empty() ? "" : ", ") + item.name;
  return names;
}

}  // namespace kpnc
