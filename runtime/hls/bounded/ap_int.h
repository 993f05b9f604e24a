// A stand-in for as much of AMD's ap_int and ap_uint as generated code uses. They wrap as AMD's do.
#ifndef KPNC_AP_INT_H
#define KPNC_AP_INT_H

#include <stdint.h>

// NOLINTBEGIN(readability-identifier-naming): the names are AMD's.
template <int Bits>
class ap_int {
 public:
  ap_int() = default;
  ap_int(int64_t value)
      : value_(static_cast<int64_t>(static_cast<uint64_t>(value) << (64 - Bits)) >> (64 - Bits)) {}

  operator int64_t() const { return value_; }
  int64_t to_int64() const { return value_; }
  ap_int& operator+=(int64_t step) { return *this = value_ + step; }
  ap_int& operator-=(int64_t step) { return *this = value_ - step; }
  ap_int& operator++() { return *this += 1; }

 private:
  int64_t value_;
};

template <int Bits>
class ap_uint {
 public:
  // Bits that lie in one word.
  struct Field {
    uint64_t& word;
    int low;
    uint64_t mask;

    void operator=(uint64_t value) const { word = (word & ~(mask << low)) | (value & mask) << low; }
    uint64_t to_uint64() const { return word >> low & mask; }
  };

  ap_uint() = default;
  ap_uint(int64_t value) : words_{} {
    for (int low = 0; low < Bits; low += 64)
      range(Bits - low > 64 ? low + 63 : Bits - 1, low) =
          static_cast<uint64_t>(low == 0 ? value : value >> 63);
  }

  int64_t to_int64() const { return static_cast<int64_t>(words_[0]); }
  Field range(int high, int low) { return {words_[low / 64], low % 64, UINT64_MAX >> (63 - (high - low))}; }
  void set(int bit) { range(bit, bit) = 1; }
  bool test(int bit) const { return (words_[bit / 64] >> bit % 64 & 1) != 0; }
  ap_uint& operator|=(const ap_uint& other) {
    for (int at = 0; at * 64 < Bits; ++at) words_[at] |= other.words_[at];
    return *this;
  }

 private:
  uint64_t words_[(Bits + 63) / 64];
};
// NOLINTEND(readability-identifier-naming)

#endif
