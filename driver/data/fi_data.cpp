#include "driver/data/fi_data.hpp"

#include <fmt/core.h>

#include <limits>
#include <utility>

#include "model/support/wide_int.hpp"
#include "transform/fix/stored_numbers.hpp"

namespace kpnc {
namespace {

// Applies `convert` to the real parts and to any imaginary parts.
DataArray converted(DataArray array, const Type& to,
                    const std::function<Bytes(const Type&, const Bytes&)>& convert) {
  array.elements = convert(array.type, array.elements);
  if (array.imaginary) array.imaginary = convert(array.type, *array.imaginary);
  array.type = to;
  array.is_text = false;
  return array;
}

}  // namespace

bool fits_double(const fixed::FixedType& type) {
  return type.word_length <= std::numeric_limits<double>::digits;
}

DataArray quantised(DataArray array, const fixed::Quantiser& quantiser, int64_t& overflows) {
  return converted(std::move(array), quantiser.type.part_types()[0],
                   [&](const Type& from, const Bytes& elements) {
                     return fix::stored_elements(fix::numbers_in(from, elements), quantiser, overflows);
                   });
}

DataArray dequantised(DataArray stored, int fraction_length, const Type& float_type) {
  return converted(std::move(stored), float_type, [&](const Type& from, const Bytes& elements) {
    return fix::float_elements(float_type, fix::numbers_in(from, elements, fraction_length));
  });
}

DataArray to_stored_integers(DataArray array, const fixed::FixedType& type, const Location& location) {
  if (int64_t overflows = 0; array.type.is_float()) return quantised(std::move(array), {type}, overflows);
  const std::string name = array.name;
  const Type holder = type.part_types()[0];
  const WideInt end = WideInt{1} << (type.word_length - (type.is_signed ? 1 : 0));
  return converted(std::move(array), holder, [&](const Type& from, const Bytes& elements) {
    Bytes stored;
    for (size_t at = 0; at < elements.size() / static_cast<size_t>(from.bytes()); ++at) {
      const Value value = element_at(from, elements, at);
      const WideInt number = from.is_signed() ? WideInt{value.as_int()} : WideInt{value.bits};
      if (number < (type.is_signed ? -end : 0) || number >= end) {
        throw UserError(
            "data-mismatch", location,
            fmt::format("{} holds {}, which is no stored integer of {} bits{}", name, to_string(from, value),
                        type.word_length, type.is_signed ? "" : " without a sign"),
            "Save real values as double, or give its --arg a longer word.");
      }
      append_element(holder, stored, value);
    }
    return stored;
  });
}

DataArray to_real_values(DataArray stored, const fixed::FixedType& type) {
  if (!fits_double(type)) return stored;
  return dequantised(std::move(stored), type.fraction_length, Kind::F64);
}

Value made_up_fi(const fixed::FixedType& type, uint64_t bits, uint64_t roll) {
  const int spare = 64 - type.word_length;
  const uint64_t highest = type.is_signed ? INT64_MAX : UINT64_MAX;
  if (roll % 32 == 0) bits = bits % 2 == 0 ? highest : ~highest;
  const int shift = spare + (roll % 2 == 0 ? 0 : type.word_length / 4);
  return type.is_signed ? Value::of_int(static_cast<int64_t>(bits) >> shift) : Value{bits >> shift};
}

}  // namespace kpnc
