// A stable radix sort, a byte of the key at a time. NaN is the largest value, and -0 equals 0.
#ifndef KPNC_SORT_H
#define KPNC_SORT_H

#include "kpnc_math.h"

enum { KPNC_LONGEST_INSERTION = 48 };

// Keys are unsigned, and have the order of the values.
#define KPNC_FLOAT_KEY(S, T, U)                             \
  KPNC_FUNCTION U kpnc_key_##S(T value) {                   \
    const U sign = (U)1 << (8 * sizeof(U) - 1);             \
    U bits;                                                 \
    memcpy(&bits, &value, sizeof bits);                     \
    const U ordered = bits > sign ? (U)~bits : bits | sign; \
    return value != value ? (U) ~(U)0 : ordered;            \
  }

#define KPNC_INTEGER_KEY(S, T, U, LOWEST) \
  KPNC_FUNCTION U kpnc_key_##S(T value) { return (U)((U)value - (U)(LOWEST)); }

// Both arrays have room for twice `count`. `tags` move with the values, and may be null.
#define KPNC_SORT(S, T, U)                                                                            \
  KPNC_UNUSED static void kpnc_sort_##S(T* values, double* tags, int64_t count, bool descends) {      \
    const U flip = descends ? (U) ~(U)0 : 0;                                                          \
    for (int64_t next = 1; count <= KPNC_LONGEST_INSERTION && next < count; ++next) {                 \
      const T value = values[next];                                                                   \
      const double tag = tags ? tags[next] : 0;                                                       \
      int64_t at = next;                                                                              \
      for (; at > 0 && (kpnc_key_##S(values[at - 1]) ^ flip) > (kpnc_key_##S(value) ^ flip); --at) {  \
        values[at] = values[at - 1];                                                                  \
        if (tags) tags[at] = tags[at - 1];                                                            \
      }                                                                                               \
      values[at] = value;                                                                             \
      if (tags) tags[at] = tag;                                                                       \
    }                                                                                                 \
    if (count <= KPNC_LONGEST_INSERTION) return;                                                      \
    int64_t places[sizeof(U)][256] = {{0}}, from = 0, to = count;                                     \
    for (int64_t at = 0; at < count; ++at) {                                                          \
      const uint64_t key = kpnc_key_##S(values[at]) ^ flip;                                           \
      for (size_t byte = 0; byte < sizeof(U); ++byte) ++places[byte][key >> 8 * byte & 255];          \
    }                                                                                                 \
    for (size_t byte = 0; byte < sizeof(U); ++byte) {                                                 \
      int64_t* const place = places[byte];                                                            \
      if (!kpnc_count_to_places(place, count, to)) continue;                                          \
      for (int64_t at = from; at < from + count; ++at) {                                              \
        const int64_t there = place[(uint64_t)(kpnc_key_##S(values[at]) ^ flip) >> 8 * byte & 255]++; \
        values[there] = values[at];                                                                   \
        if (tags) tags[there] = tags[at];                                                             \
      }                                                                                               \
      to = from;                                                                                      \
      from = count - from;                                                                            \
    }                                                                                                 \
    if (from != 0) memcpy(values, values + count, (size_t)count * sizeof(T));                         \
    if (from != 0 && tags) memcpy(tags, tags + count, (size_t)count * sizeof *tags);                  \
  }

// Turns the counts of a byte's 256 values into the index at which each value's run starts. Returns false if
// all keys have the same byte, so that the pass can be skipped.
KPNC_FUNCTION bool kpnc_count_to_places(int64_t* counts, int64_t total, int64_t first) {
  for (int value = 0; value < 256; ++value) {
    const int64_t count = counts[value];
    if (count == total) return false;
    counts[value] = first;
    first += count;
  }
  return true;
}

#define KPNC_SORT_FLOATS(S, T, U) \
  KPNC_FLOAT_KEY(S, T, U)         \
  KPNC_SORT(S, T, U)

#define KPNC_SORT_INTEGERS(S, T, U, LOWEST) \
  KPNC_INTEGER_KEY(S, T, U, LOWEST)         \
  KPNC_SORT(S, T, U)

KPNC_SORT_FLOATS(single, float, uint32_t)
KPNC_SORT_FLOATS(double, double, uint64_t)
KPNC_SORT_INTEGERS(logical, bool, uint8_t, 0)
KPNC_SORT_INTEGERS(int8, int8_t, uint8_t, INT8_MIN)
KPNC_SORT_INTEGERS(uint8, uint8_t, uint8_t, 0)
KPNC_SORT_INTEGERS(int16, int16_t, uint16_t, INT16_MIN)
KPNC_SORT_INTEGERS(uint16, uint16_t, uint16_t, 0)
KPNC_SORT_INTEGERS(int32, int32_t, uint32_t, INT32_MIN)
KPNC_SORT_INTEGERS(uint32, uint32_t, uint32_t, 0)
KPNC_SORT_INTEGERS(int64, int64_t, uint64_t, INT64_MIN)
KPNC_SORT_INTEGERS(uint64, uint64_t, uint64_t, 0)

#endif
