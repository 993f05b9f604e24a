// The operations of generated code, in C11 and C++17. Each gives the bits of kpnc's reference interpreter,
// and is defined for all operands. Include this file first: it sets how the rest of the file is compiled.
#ifndef KPNC_MATH_H
#define KPNC_MATH_H

#ifdef __FAST_MATH__
#error "-ffast-math changes results: build generated code without it"
#endif
#if defined(__FLT_EVAL_METHOD__) && __FLT_EVAL_METHOD__ == 2
#error "the x87 rounds twice, which changes results: build generated code with -msse2 -mfpmath=sse"
#endif

// No fused multiply-add: every operation rounds by itself. Nothing reads the exception flags, and keeping
// them would hinder vectorisation. The cost model is set because at -O2 GCC would vectorise only loops of a
// known length.
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off", "no-trapping-math", "tree-vectorize", "vect-cost-model=dynamic")
#pragma GCC optimize("no-math-errno")
#pragma GCC optimize("align-loops=64")  // A short loop across two cache lines can take a quarter longer.
// A copying loop runs one strip at a time, and at that length a call of memcpy is slower than the loop.
#pragma GCC optimize("no-tree-loop-distribute-patterns")
#if __GNUC__ >= 13
#pragma GCC optimize("no-ipa-modref")  // With it, GCC 14.2 can drop the stores to an array that a call reads.
#endif
#endif

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "kpnc_system.h"

// Nothing reads errno either, and a sqrt that may set it is not vectorised.
#ifndef __cplusplus
__attribute__((const)) double sqrt(double);
__attribute__((const)) float sqrtf(float);
#endif

#define KPNC_UNUSED __attribute__((unused))
#define KPNC_FUNCTION KPNC_UNUSED static inline

// Declarations.
// NOLINTBEGIN(bugprone-macro-parentheses): a symbol or a type name takes none.

#define KPNC_QUOTE(text) #text
#define KPNC_QUOTE_VALUE(macro) KPNC_QUOTE(macro)
// Binds a prototype to a C function of another name, which then cannot clash with any header.
#define KPNC_SYMBOL(name) __asm__(KPNC_QUOTE_VALUE(__USER_LABEL_PREFIX__) name)

#define KPNC_OPAQUE_TYPE(name, size, alignment)                                         \
  typedef struct {                                                                      \
    unsigned char bytes[size] __attribute__((aligned(KPNC_HEAP_ALIGNMENT(alignment)))); \
  } name;                                                                               \
  KPNC_UNUSED static const name name##_zero = {{0}}
// NOLINTEND(bugprone-macro-parentheses)

// Declares `name` as a pointer to an array of zeros, which is null if memory is short.
#define KPNC_HEAP_ARRAY(type, name, length) \
  type(*const name)[length] = (type(*)[length])kpnc_zeros(sizeof(type) * (length))

KPNC_FUNCTION void* kpnc_zeros(size_t bytes) {
  void* memory = KPNC_ALIGNED_MEMORY(64, (bytes + 63) / 64 * 64);
  return memory ? memset(memory, 0, bytes) : NULL;
}

#define KPNC_HOLDS(array, offset) ((uint64_t)(offset) < sizeof(array) / sizeof((array)[0]))

// Bounds and subscripts.

KPNC_FUNCTION int64_t kpnc_min(int64_t a, int64_t b) { return a < b ? a : b; }
KPNC_FUNCTION int64_t kpnc_max(int64_t a, int64_t b) { return a > b ? a : b; }
// The divisor is positive.
KPNC_FUNCTION int64_t kpnc_floor_div(int64_t a, int64_t b) { return a / b - (a % b < 0); }
// a * b for the size of an allocation. It saturates above the size of any memory, so that it cannot wrap
// round to a small number.
KPNC_FUNCTION int64_t kpnc_times(int64_t a, int64_t b) {
  const double most = 72057594037927936.0, product = (double)a * (double)b;  // 2^56
  return product > most ? (int64_t)most : product < -most ? (int64_t)-most : a * b;
}

// Floating point. S is the suffix of the names, T the type, and F the suffix of the C library's names.

// Compilers fold and rewrite library calls, as pow(x, 2) into x * x, with other results than the library's.
// KPNC_HIDE hides an operand from them, at no cost.
#ifdef __SYNTHESIS__
#define KPNC_HIDE(operand) (void)0
#else
#define KPNC_HIDE(operand) __asm__("" : "+r"(operand))
#endif

#define KPNC_LIBRARY_1(name, S, T, F)      \
  KPNC_FUNCTION T kpnc_##name##_##S(T a) { \
    KPNC_HIDE(a);                          \
    return name##F(a);                     \
  }

#define KPNC_LIBRARY_2(name, S, T, F)           \
  KPNC_FUNCTION T kpnc_##name##_##S(T a, T b) { \
    KPNC_HIDE(a);                               \
    KPNC_HIDE(b);                               \
    return name##F(a, b);                       \
  }

// GCC 12.1 and 12.2 fuse products into alternating sums and differences, whatever they are told (bug 107647).
#if !defined(__clang__) && __GNUC__ == 12 && __GNUC_MINOR__ < 3
#define KPNC_ROUNDED(product) __builtin_assoc_barrier(product)
#else
#define KPNC_ROUNDED(product) (product)
#endif

// On vectors, GCC 12 takes (double)(float)a for a. Adding a zero of the same sign changes no value, and keeps
// the two conversions apart.
KPNC_FUNCTION float kpnc_single(double a) {
#if defined(__clang__) || defined(__SYNTHESIS__)
  return (float)a;
#else
  return (float)a + copysignf(0, (float)a);
#endif
}

// Adding the number just below one half and truncating rounds half away from zero.
#define KPNC_BELOW_HALF_float 0x1.fffffep-2f
#define KPNC_BELOW_HALF_double 0x1.fffffffffffffp-2

// kpnc_clamp prepares a conversion to an integer. It turns NaN into 0, and negative fractions too: without
// trapping math, GCC takes (double)(int)a for trunc(a), which would make them -0.
#define KPNC_FLOAT(S, T, F)                                                                  \
  KPNC_FUNCTION T kpnc_add_##S(T a, T b) { return a + b; }                                   \
  KPNC_FUNCTION T kpnc_sub_##S(T a, T b) { return a - b; }                                   \
  KPNC_FUNCTION T kpnc_mul_##S(T a, T b) { return KPNC_ROUNDED(a * b); }                     \
  KPNC_FUNCTION T kpnc_min_##S(T a, T b) { return ((a <= b) | (b != b)) ? a : b; }           \
  KPNC_FUNCTION T kpnc_max_##S(T a, T b) { return ((a >= b) | (b != b)) ? a : b; }           \
  KPNC_FUNCTION T kpnc_fmin_##S(T a, T b) { return ((a < b) | (b != b)) ? a : b; }           \
  KPNC_FUNCTION T kpnc_fmax_##S(T a, T b) { return ((a > b) | (b != b)) ? a : b; }           \
  KPNC_FUNCTION T kpnc_add_half_##S(T a) { return a + copysign##F(KPNC_BELOW_HALF_##T, a); } \
  KPNC_FUNCTION T kpnc_round_##S(T a) { return trunc##F(kpnc_add_half_##S(a)); }             \
  KPNC_FUNCTION T kpnc_clamp_##S(T a, T lowest, T highest) {                                 \
    a = lowest == 0 || fabs##F(a) >= 1 ? a : 0;                                              \
    a = a > lowest ? a : lowest;                                                             \
    return a < highest ? a : highest;                                                        \
  }                                                                                          \
  KPNC_LIBRARY_1(cbrt, S, T, F)                                                              \
  KPNC_LIBRARY_1(exp, S, T, F)                                                               \
  KPNC_LIBRARY_1(exp2, S, T, F)                                                              \
  KPNC_LIBRARY_1(expm1, S, T, F)                                                             \
  KPNC_LIBRARY_1(log, S, T, F)                                                               \
  KPNC_LIBRARY_1(log2, S, T, F)                                                              \
  KPNC_LIBRARY_1(log10, S, T, F)                                                             \
  KPNC_LIBRARY_1(log1p, S, T, F)                                                             \
  KPNC_LIBRARY_1(sin, S, T, F)                                                               \
  KPNC_LIBRARY_1(cos, S, T, F)                                                               \
  KPNC_LIBRARY_1(tan, S, T, F)                                                               \
  KPNC_LIBRARY_1(asin, S, T, F)                                                              \
  KPNC_LIBRARY_1(acos, S, T, F)                                                              \
  KPNC_LIBRARY_1(atan, S, T, F)                                                              \
  KPNC_LIBRARY_1(sinh, S, T, F)                                                              \
  KPNC_LIBRARY_1(cosh, S, T, F)                                                              \
  KPNC_LIBRARY_1(tanh, S, T, F)                                                              \
  KPNC_LIBRARY_1(asinh, S, T, F)                                                             \
  KPNC_LIBRARY_1(acosh, S, T, F)                                                             \
  KPNC_LIBRARY_1(atanh, S, T, F)                                                             \
  KPNC_LIBRARY_1(erf, S, T, F)                                                               \
  KPNC_LIBRARY_1(erfc, S, T, F)                                                              \
  KPNC_LIBRARY_1(tgamma, S, T, F)                                                            \
  KPNC_LIBRARY_1(lgamma, S, T, F)                                                            \
  KPNC_LIBRARY_2(pow, S, T, F)                                                               \
  KPNC_LIBRARY_2(atan2, S, T, F)                                                             \
  KPNC_LIBRARY_2(hypot, S, T, F)

KPNC_FLOAT(f32, float, f)
KPNC_FLOAT(f64, double, )

// The same bits as another type. Each function is named after its result's type.
#define KPNC_REINTERPRET(S, T, FROM)             \
  KPNC_FUNCTION T kpnc_reinterpret_##S(FROM a) { \
    T same;                                      \
    memcpy(&same, &a, sizeof same);              \
    return same;                                 \
  }

KPNC_REINTERPRET(u32, uint32_t, float)
KPNC_REINTERPRET(u64, uint64_t, double)
KPNC_REINTERPRET(f32, float, uint32_t)
KPNC_REINTERPRET(f64, double, uint64_t)

// MATLAB's hypot, and so the magnitude of a complex number. It has no branch, so that it vectorises. The root
// gets one correction step, by Borges's method without fused operations (arXiv:1904.09481).
KPNC_FUNCTION double kpnc_own_hypot_f64(double a, double b) {
  const double larger = fabs(a) < fabs(b) ? fabs(b) : fabs(a),
               smaller = fabs(a) < fabs(b) ? fabs(a) : fabs(b);
  const double scale = larger > 0x1p511 ? 0x1p-600 : smaller < 0x1p-459 ? 0x1p600 : 1;
  const double unscale = larger > 0x1p511 ? 0x1p600 : smaller < 0x1p-459 ? 0x1p-600 : 1;
  const double x = larger * scale, y = smaller * scale;
  const double root = sqrt(kpnc_mul_f64(x, x) + kpnc_mul_f64(y, y));
  // The residual root^2 - x^2 - y^2, expanded around whichever of root - x and root - y is exact.
  const double over_x = root - x, over_y = root - y;
  const double by_x =
      kpnc_mul_f64(2 * over_x, x - 2 * y) + (kpnc_mul_f64(4 * over_x - y, y) + kpnc_mul_f64(over_x, over_x));
  const double by_y = kpnc_mul_f64(x, 2 * over_y - x) + kpnc_mul_f64(over_y - 2 * (x - y), over_y);
  const double corrected = (root - (root <= 2 * y ? by_y : by_x) / (2 * root)) * unscale;
  const double unless_infinite = smaller * 0x1p54 > larger ? corrected : larger + smaller;
  return ((larger == INFINITY) | (smaller == INFINITY)) ? INFINITY : unless_infinite;
}

KPNC_FUNCTION float kpnc_own_hypot_f32(float a, float b) {
  const float root = kpnc_single(sqrt((double)a * a + (double)b * b));  // The squares are exact.
  return ((fabsf(a) == INFINITY) | (fabsf(b) == INFINITY)) ? INFINITY : root;
}

// Integers. U is an unsigned type that holds T and is not promoted to int. A conversion is named
// kpnc_VERB_TO_FROM.

#define KPNC_INTEGER(S, T, U, LOWEST, HIGHEST)                                                               \
  KPNC_FUNCTION T kpnc_add_##S(T a, T b) { return (T)((U)a + (U)b); }                                        \
  KPNC_FUNCTION T kpnc_sub_##S(T a, T b) { return (T)((U)a - (U)b); }                                        \
  KPNC_FUNCTION T kpnc_mul_##S(T a, T b) { return (T)((U)a * (U)b); }                                        \
  KPNC_FUNCTION T kpnc_neg_##S(T a) { return (T)(0 - (U)a); }                                                \
  KPNC_FUNCTION T kpnc_min_##S(T a, T b) { return a < b ? a : b; }                                           \
  KPNC_FUNCTION T kpnc_max_##S(T a, T b) { return a > b ? a : b; }                                           \
  KPNC_FUNCTION T kpnc_and_##S(T a, T b) { return (T)(a & b); }                                              \
  KPNC_FUNCTION T kpnc_or_##S(T a, T b) { return (T)(a | b); }                                               \
  KPNC_FUNCTION T kpnc_xor_##S(T a, T b) { return (T)(a ^ b); }                                              \
  KPNC_FUNCTION T kpnc_not_##S(T a) { return (T) ~(U)a; }                                                    \
  KPNC_FUNCTION T kpnc_shl_##S(T a, uint64_t count) {                                                        \
    return (T)((U)a << (unsigned)(count % (8 * sizeof a)));                                                  \
  }                                                                                                          \
  KPNC_FUNCTION T kpnc_shr_##S(T a, uint64_t count) { return (T)(a >> (unsigned)(count % (8 * sizeof a))); } \
  KPNC_FUNCTION T kpnc_saturate_##S##_u64(uint64_t a) { return (T)(a < (HIGHEST) ? a : (HIGHEST)); }         \
  KPNC_FUNCTION T kpnc_saturate_##S##_i64(int64_t a) {                                                       \
    return (T)kpnc_min(kpnc_max(a, LOWEST), (int64_t)((uint64_t)(HIGHEST)&INT64_MAX));                       \
  }                                                                                                          \
  KPNC_FUNCTION T kpnc_saturate_##S##_i32(int32_t a) {                                                       \
    const int32_t lowest = (int32_t)kpnc_max(LOWEST, INT32_MIN);                                             \
    const int32_t highest = (int32_t)((uint64_t)(HIGHEST)&INT32_MAX);                                        \
    a = a > lowest ? a : lowest;                                                                             \
    return (T)(a < highest ? a : highest);                                                                   \
  }

#define KPNC_SIGNED(S, T, U, LOWEST, HIGHEST)                                                             \
  KPNC_INTEGER(S, T, U, LOWEST, HIGHEST)                                                                  \
  KPNC_FUNCTION T kpnc_abs_##S(T a) { return (T)(sizeof a < 8 ? (U)llabs(a) : a < 0 ? 0 - (U)a : (U)a); } \
  KPNC_FUNCTION T kpnc_div_##S(T a, T b) { return (T)(b == 0 ? 0 : b == -1 ? kpnc_neg_##S(a) : a / b); }  \
  KPNC_FUNCTION T kpnc_rem_##S(T a, T b) { return (T)(b == 0 || b == -1 ? 0 : a % b); }                   \
  KPNC_FUNCTION T kpnc_div_sat_##S(T a, T b) {                                                            \
    if (b == 0) return a > 0 ? (HIGHEST) : a < 0 ? (LOWEST) : 0;                                          \
    const U dividend = a < 0 ? 0 - (U)a : (U)a;                                                           \
    const U divisor = b < 0 ? 0 - (U)b : (U)b;                                                            \
    const U quotient = (dividend + divisor / 2) / divisor;                                                \
    return (T)((a < 0) != (b < 0) ? 0 - quotient : quotient < (U)(HIGHEST) ? quotient : (U)(HIGHEST));    \
  }

#define KPNC_UNSIGNED(S, T, U, HIGHEST)                                                             \
  KPNC_INTEGER(S, T, U, 0, HIGHEST)                                                                 \
  KPNC_FUNCTION T kpnc_abs_##S(T a) { return a; }                                                   \
  KPNC_FUNCTION T kpnc_div_##S(T a, T b) { return (T)(b == 0 ? 0 : a / b); }                        \
  KPNC_FUNCTION T kpnc_rem_##S(T a, T b) { return (T)(b == 0 ? 0 : a % b); }                        \
  KPNC_FUNCTION T kpnc_add_sat_##S(T a, T b) { return (T)(a + kpnc_min_##S(b, (T)((HIGHEST)-a))); } \
  KPNC_FUNCTION T kpnc_sub_sat_##S(T a, T b) { return (T)(kpnc_max_##S(a, b) - b); }                \
  KPNC_FUNCTION T kpnc_div_sat_##S(T a, T b) {                                                      \
    if (b == 0) return a == 0 ? 0 : (HIGHEST);                                                      \
    return (T)(a / b + (a % b >= b - a % b));                                                       \
  }

KPNC_SIGNED(i8, int8_t, uint32_t, INT8_MIN, INT8_MAX)
KPNC_SIGNED(i16, int16_t, uint32_t, INT16_MIN, INT16_MAX)
KPNC_SIGNED(i32, int32_t, uint32_t, INT32_MIN, INT32_MAX)
KPNC_SIGNED(i64, int64_t, uint64_t, INT64_MIN, INT64_MAX)
KPNC_UNSIGNED(u8, uint8_t, uint32_t, UINT8_MAX)
KPNC_UNSIGNED(u16, uint16_t, uint32_t, UINT16_MAX)
KPNC_UNSIGNED(u32, uint32_t, uint32_t, UINT32_MAX)
KPNC_UNSIGNED(u64, uint64_t, uint64_t, UINT64_MAX)

// Saturating arithmetic below 64 bits is exact in a wider type W.

#define KPNC_SIGNED_IN_WIDER(S, T, WS, W)                                                   \
  KPNC_FUNCTION T kpnc_add_sat_##S(T a, T b) { return kpnc_saturate_##S##_##WS((W)a + b); } \
  KPNC_FUNCTION T kpnc_sub_sat_##S(T a, T b) { return kpnc_saturate_##S##_##WS((W)a - b); } \
  KPNC_FUNCTION T kpnc_mul_sat_##S(T a, T b) { return kpnc_saturate_##S##_##WS((W)a * b); }

#define KPNC_UNSIGNED_IN_WIDER(S, T, WS, W, HIGHEST) \
  KPNC_FUNCTION T kpnc_mul_sat_##S(T a, T b) { return (T)kpnc_min_##WS((W)a * b, HIGHEST); }

KPNC_SIGNED_IN_WIDER(i8, int8_t, i32, int32_t)
KPNC_SIGNED_IN_WIDER(i16, int16_t, i32, int32_t)
KPNC_SIGNED_IN_WIDER(i32, int32_t, i64, int64_t)
KPNC_UNSIGNED_IN_WIDER(u8, uint8_t, u32, uint32_t, UINT8_MAX)
KPNC_UNSIGNED_IN_WIDER(u16, uint16_t, u32, uint32_t, UINT16_MAX)
KPNC_UNSIGNED_IN_WIDER(u32, uint32_t, u64, uint64_t, UINT32_MAX)

KPNC_FUNCTION int64_t kpnc_add_sat_i64(int64_t a, int64_t b) {
  int64_t sum;
  return __builtin_add_overflow(a, b, &sum) ? (a < 0 ? INT64_MIN : INT64_MAX) : sum;
}

KPNC_FUNCTION int64_t kpnc_sub_sat_i64(int64_t a, int64_t b) {
  int64_t difference;
  return __builtin_sub_overflow(a, b, &difference) ? (a < 0 ? INT64_MIN : INT64_MAX) : difference;
}

KPNC_FUNCTION int64_t kpnc_mul_sat_i64(int64_t a, int64_t b) {
  int64_t product;
  return __builtin_mul_overflow(a, b, &product) ? ((a < 0) != (b < 0) ? INT64_MIN : INT64_MAX) : product;
}

KPNC_FUNCTION uint64_t kpnc_mul_sat_u64(uint64_t a, uint64_t b) {
  uint64_t product;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

// Conversions from floating point. The float type with suffix IN holds both limits exactly, and the integer
// type VIA holds every result.

// GCC would turn (double)(int32_t)a into a call of trunc, and then fail to vectorise the branches around it.
#if !defined(__clang__) && __GNUC__ >= 12
#define KPNC_CONVERTED(whole) __builtin_assoc_barrier(whole)
#else
#define KPNC_CONVERTED(whole) (whole)
#endif

#define KPNC_FROM_FLOAT(S, T, FS, F, IN, VIA, LOWEST, HIGHEST)       \
  KPNC_FUNCTION T kpnc_truncate_##S##_##FS(F a) {                    \
    const T whole = (T)(VIA)kpnc_clamp_##IN(a, LOWEST, HIGHEST);     \
    return sizeof(T) == sizeof(VIA) ? KPNC_CONVERTED(whole) : whole; \
  }                                                                  \
  KPNC_FUNCTION T kpnc_saturate_##S##_##FS(F a) { return kpnc_truncate_##S##_##FS(kpnc_add_half_##FS(a)); }

#define KPNC_FROM_FLOATS(S, T, SINGLE_IN, VIA, LOWEST, HIGHEST)      \
  KPNC_FROM_FLOAT(S, T, f32, float, SINGLE_IN, VIA, LOWEST, HIGHEST) \
  KPNC_FROM_FLOAT(S, T, f64, double, f64, VIA, LOWEST, HIGHEST)

KPNC_FROM_FLOATS(i8, int8_t, f32, int32_t, INT8_MIN, INT8_MAX)
KPNC_FROM_FLOATS(u8, uint8_t, f32, int32_t, 0, UINT8_MAX)
KPNC_FROM_FLOATS(i16, int16_t, f32, int32_t, INT16_MIN, INT16_MAX)
KPNC_FROM_FLOATS(u16, uint16_t, f32, int32_t, 0, UINT16_MAX)
KPNC_FROM_FLOATS(i32, int32_t, f64, int32_t, INT32_MIN, INT32_MAX)
KPNC_FROM_FLOATS(u32, uint32_t, f64, uint32_t, 0, UINT32_MAX)

// No float equals the highest 64-bit value, so compare with BEYOND, which is that value plus 1.
#define KPNC_WIDEST_FROM_FLOATS(S, T, LOWEST, HIGHEST, BEYOND)                            \
  KPNC_FUNCTION T kpnc_truncate_##S##_f64(double a) {                                     \
    return a >= (BEYOND) ? (HIGHEST) : (T)kpnc_clamp_f64(a, (double)(LOWEST), BEYOND);    \
  }                                                                                       \
  KPNC_FUNCTION T kpnc_saturate_##S##_f64(double a) {                                     \
    return kpnc_truncate_##S##_f64(kpnc_add_half_f64(a));                                 \
  }                                                                                       \
  KPNC_FUNCTION T kpnc_truncate_##S##_f32(float a) { return kpnc_truncate_##S##_f64(a); } \
  KPNC_FUNCTION T kpnc_saturate_##S##_f32(float a) { return kpnc_saturate_##S##_f64(a); }

KPNC_WIDEST_FROM_FLOATS(i64, int64_t, INT64_MIN, INT64_MAX, 0x1p63)
KPNC_WIDEST_FROM_FLOATS(u64, uint64_t, 0, UINT64_MAX, 0x1p64)

#endif
