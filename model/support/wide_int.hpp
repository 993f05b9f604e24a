// Integer arithmetic that C++ lacks.
#pragma once

namespace kpnc {

// Wide enough for the product of any two signed 64-bit values.
__extension__ using WideInt = __int128;

// Rounds towards minus infinity.
template <typename Integer>
constexpr Integer floor_quotient(Integer number, Integer positive) {
  return number / positive - (number % positive < 0 ? 1 : 0);
}

}  // namespace kpnc
