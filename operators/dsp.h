// The operators of dsp.m in C11 and C++: dsp_OPERATOR_CLASS saturates, and dsp_OPERATOR_CLASS_wrap wraps.
#include <math.h>
#include <stdint.h>

#define DSP_FUNCTION __attribute__((unused)) static inline

// S ends the names, and T is the type. dsp_add_S and its kin must be defined.
#define DSP_OPERATORS(S, T)                                                                      \
  DSP_FUNCTION T dsp_muladd_##S(T a, T b, T c) { return dsp_add_##S(dsp_mul_##S(a, b), c); }     \
  DSP_FUNCTION T dsp_preadd_mul_##S(T a, T b, T c) { return dsp_mul_##S(dsp_add_##S(a, b), c); } \
  DSP_FUNCTION T dsp_absdiff_##S(T a, T b) { return dsp_abs_##S(dsp_sub_##S(a, b)); }            \
  DSP_FUNCTION T dsp_add3_##S(T a, T b, T c) { return dsp_add_##S(dsp_add_##S(a, b), c); }       \
  DSP_FUNCTION void dsp_butterfly_##S(T a, T b, T* s, T* d) {                                    \
    *s = dsp_add_##S(a, b);                                                                      \
    *d = dsp_sub_##S(a, b);                                                                      \
  }

// A NaN is skipped, as in MATLAB.
#define DSP_CLAMP(S, T)                                           \
  DSP_FUNCTION T dsp_clamp_##S(T x, T low, T high) {              \
    const T raised = x >= low || isnan((double)low) ? x : low;    \
    return raised <= high || isnan((double)high) ? raised : high; \
  }

// The built-in functions leave the wrapped result, and tell whether it differs from the exact one.
#define DSP_OPERATION(name, S, T, saturates, limit)                                         \
  DSP_FUNCTION T dsp_##name##_##S(T a, T b) {                                               \
    T result;                                                                               \
    return __builtin_##name##_overflow(a, b, &result) && (saturates) ? (T)(limit) : result; \
  }

#define DSP_ARITHMETIC(S, T, saturates, LOWEST, HIGHEST)                         \
  DSP_OPERATION(add, S, T, saturates, b > 0 ? (HIGHEST) : (LOWEST))              \
  DSP_OPERATION(sub, S, T, saturates, b > 0 ? (LOWEST) : (HIGHEST))              \
  DSP_OPERATION(mul, S, T, saturates, (a > 0) == (b > 0) ? (HIGHEST) : (LOWEST)) \
  DSP_FUNCTION T dsp_abs_##S(T a) { return a > 0 ? a : dsp_sub_##S(0, a); }      \
  DSP_OPERATORS(S, T)

#define DSP_INTEGER(S, LOWEST, HIGHEST)               \
  DSP_ARITHMETIC(S, S##_t, 1, LOWEST, HIGHEST)        \
  DSP_ARITHMETIC(S##_wrap, S##_t, 0, LOWEST, HIGHEST) \
  DSP_CLAMP(S, S##_t)

DSP_INTEGER(int8, INT8_MIN, INT8_MAX)
DSP_INTEGER(uint8, 0, UINT8_MAX)
DSP_INTEGER(int16, INT16_MIN, INT16_MAX)
DSP_INTEGER(uint16, 0, UINT16_MAX)
DSP_INTEGER(int32, INT32_MIN, INT32_MAX)
DSP_INTEGER(uint32, 0, UINT32_MAX)

DSP_FUNCTION double dsp_add_double(double a, double b) { return a + b; }
DSP_FUNCTION double dsp_sub_double(double a, double b) { return a - b; }
// Generated code defines this product, which no compiler fuses into a sum.
DSP_FUNCTION double dsp_mul_double(double a, double b) { return kpnc_mul_f64(a, b); }
DSP_FUNCTION double dsp_abs_double(double a) { return fabs(a); }
DSP_OPERATORS(double, double)
DSP_CLAMP(double, double)
