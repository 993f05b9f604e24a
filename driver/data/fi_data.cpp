#include "driver/data/fi_data.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "model/fixed/float_conversion.hpp"

namespace kpnc {
namespace {

DataArray mapped(DataArray array, const Type& to, const std::function<Value(const Value&)>& convert) {
  for (Bytes* part : {&array.elements, array.imaginary ? &*array.imaginary : nullptr}) {
    if (part == nullptr) continue;
    Bytes elements;
    for (size_t at = 0; at < count_of(array.shape); ++at)
      append_element(to, elements, convert(element_at(array.type, *part, at)));
    *part = std::move(elements);
  }
  array.type = to;
  array.is_text = false;
  return array;
}

}  // namespace

bool fits_double(const fixed::FixedType& type) {
  return type.word_length <= std::numeric_limits<double>::digits;
}

DataArray to_stored_integers(DataArray array, const fixed::FixedType& type, const Location& location) {
  const Type from = array.type;
  const std::string name = array.name;
  return mapped(std::move(array), type.part_types()[0], [&](const Value& value) {
    const ExprPtr number = make_constant(from, value);
    const fixed::Quantised stored =
        from.is_float() ? fixed::from_float(number, {type})
                        : quantise(fixed::FixedNumber::whole(number).scaled(-type.fraction_length), {type});
    if (!from.is_float() && !is_zero(stored.overflowed)) {
      throw UserError(
          "data-mismatch", location,
          fmt::format("{} holds {}, which is no stored integer of {} bits{}", name, to_string(from, value),
                      type.word_length, type.is_signed ? "" : " without a sign"),
          "Save real values as double, or give its --arg a longer word.");
    }
    return stored.number.parts(type)[0]->value;
  });
}

DataArray to_real_values(DataArray stored, const fixed::FixedType& type) {
  if (!fits_double(type)) return stored;
  const Type from = stored.type;
  return mapped(std::move(stored), Kind::F64, [&](const Value& value) {
    return Value::of_float(std::ldexp(as_double(from, value), -type.fraction_length));
  });
}

Value made_up_fi(const fixed::FixedType& type, uint64_t bits, uint64_t roll) {
  const int spare = 64 - type.word_length;
  const uint64_t highest = type.is_signed ? INT64_MAX : UINT64_MAX;
  if (roll % 32 == 0) bits = bits % 2 == 0 ? highest : ~highest;
  const int shift = spare + (roll % 2 == 0 ? 0 : type.word_length / 4);
  return type.is_signed ? Value::of_int(static_cast<int64_t>(bits) >> shift) : Value{bits >> shift};
}

}  // namespace kpnc
