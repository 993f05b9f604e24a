// Numeric values as the C++ types that hold them, for code that runs once for each element.
#pragma once

#include <cstring>

#include "model/scalar/value.hpp"
#include "model/support/diagnostic.hpp"

namespace kpnc {

// Calls `work` with a zero of the C++ type of that kind.
template <typename Work>
[[gnu::always_inline]] inline auto with_number_type(Kind kind, const Work& work) {
  switch (kind) {
    case Kind::Bool: return work(false);
    case Kind::I8: return work(int8_t{});
    case Kind::U8: return work(uint8_t{});
    case Kind::I16: return work(int16_t{});
    case Kind::U16: return work(uint16_t{});
    case Kind::I32: return work(int32_t{});
    case Kind::U32: return work(uint32_t{});
    case Kind::I64: return work(int64_t{});
    case Kind::U64: return work(uint64_t{});
    case Kind::F32: return work(0.0F);
    case Kind::F64: return work(0.0);
    default: throw InternalError("only numbers have arithmetic");
  }
}

// A truth value is stored as a byte.
inline Kind stored_kind(Kind kind) { return kind == Kind::Bool ? Kind::U8 : kind; }

// load_number and store_number return and take Value::bits.
inline uint64_t load_number(Kind kind, const std::byte* from) {
  return with_number_type(stored_kind(kind), [from]<typename T>(T number) {
    std::memcpy(&number, from, sizeof number);
    if constexpr (std::is_floating_point_v<T>)
      return std::bit_cast<uint64_t>(double{number});
    else
      return static_cast<uint64_t>(int64_t{0} + number);
  });
}

inline void store_number(Kind kind, uint64_t bits, std::byte* to) {
  with_number_type(stored_kind(kind), [bits, to]<typename T>(T number) {
    number = std::is_floating_point_v<T> ? static_cast<T>(std::bit_cast<double>(bits)) : static_cast<T>(bits);
    std::memcpy(to, &number, sizeof number);
  });
}

// Like load_value, but quicker: it overwrites a Value of the same type in place.
inline void reload(Value& value, const Type& type, const std::byte* from, size_t bytes) {
  if (type.kind == Kind::Opaque) {
    value = load_value(type, from, bytes);
  } else {
    value.bits = load_number(type.kind, from);
  }
}

}  // namespace kpnc
