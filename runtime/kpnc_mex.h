// Between MATLAB's or Octave's arrays and a generated function. A failure raises an error in the caller.
// It uses the MEX interface with separate real and imaginary parts, which is the default of both.
#ifndef KPNC_MEX_H
#define KPNC_MEX_H

#include <mex.h>
#include <stdio.h>
#include <string.h>

#include "kpnc_interface.h"

#if defined(MX_HAS_INTERLEAVED_COMPLEX) && MX_HAS_INTERLEAVED_COMPLEX
#error "build this MEX file without -R2018a"
#endif

// An argument or a result.
typedef struct {
  const char* name;
  const char* class_name;
  mxClassID class_id;
  mxComplexity complexity;
} kpnc_mex_variable;

static inline void kpnc_mex_check_counts(int arguments, int expected, int results, int most_results) {
  if (arguments != expected) {
    mexErrMsgIdAndTxt("kpnc:arguments", "it was compiled for %d arguments, not %d", expected, arguments);
  }
  if (results > most_results)
    mexErrMsgIdAndTxt("kpnc:results", "it has %d results, not %d", most_results, results);
}

// A real array will do for a complex one.
static inline void kpnc_mex_check_class(const mxArray* array, const kpnc_mex_variable* variable) {
  const bool is_too_complex = mxIsComplex(array) && variable->complexity == mxREAL;
  if (mxGetClassID(array) == variable->class_id && !mxIsSparse(array) && !is_too_complex) return;
  mexErrMsgIdAndTxt("kpnc:class", "%s must be %s, not %s%s%s", variable->name, variable->class_name,
                    mxIsSparse(array) ? "sparse " : "", is_too_complex ? "complex " : "",
                    mxGetClassName(array));
}

static inline int64_t kpnc_mex_extent(const mxArray* array, int dimension) {
  return dimension < (int)mxGetNumberOfDimensions(array) ? (int64_t)mxGetDimensions(array)[dimension] : 1;
}

// Of a scalar that controls loops or shapes.
static inline int64_t kpnc_mex_whole_number(const mxArray* array, const char* name) {
  const double number = mxGetNumberOfElements(array) == 1 ? mxGetScalar(array) : 0.5;
  if (!(number > -0x1p53 && number < 0x1p53 && number == (double)(int64_t)number)) {
    mexErrMsgIdAndTxt("kpnc:value", "%s must be one whole number", name);
  }
  return (int64_t)number;
}

static inline void kpnc_mex_append_extent(char* text, size_t room, int64_t extent) {
  const size_t used = strlen(text);
  snprintf(text + used, room - used, "%s%lld", used ? "x" : "", (long long)extent);
}

// The rank is at least 2.
static inline void kpnc_mex_check_shape(const mxArray* array, const char* name, int rank,
                                        const int64_t* extents) {
  const int given_rank = (int)mxGetNumberOfDimensions(array);
  bool fits = given_rank <= rank;
  for (int at = 0; at < rank; ++at) fits = fits && kpnc_mex_extent(array, at) == extents[at];
  if (fits) return;
  char wanted[200] = "", given[200] = "";
  for (int at = 0; at < rank; ++at) kpnc_mex_append_extent(wanted, sizeof wanted, extents[at]);
  for (int at = 0; at < given_rank; ++at)
    kpnc_mex_append_extent(given, sizeof given, kpnc_mex_extent(array, at));
  mexErrMsgIdAndTxt("kpnc:shape", "%s must be %s, not %s", name, wanted, given);
}

// What mxCalloc gives is freed when the MEX function ends. Characters are bytes in Octave, and 16 bits to
// kpnc.
static inline void* kpnc_mex_elements(const mxArray* array) {
  if (!mxIsChar(array)) return mxGetData(array);
  const size_t count = mxGetNumberOfElements(array);
  const mxChar* characters = mxGetChars(array);
  uint16_t* codes = mxCalloc(count + 1, sizeof *codes);
  for (size_t at = 0; at < count; ++at)
    codes[at] = sizeof(mxChar) == 1 ? (uint8_t)characters[at] : (uint16_t)characters[at];
  return codes;
}

static inline void* kpnc_mex_imaginary(const mxArray* array) {
  return mxIsComplex(array) ? mxGetImagData(array)
                            : mxCalloc(mxGetNumberOfElements(array) + 1, mxGetElementSize(array));
}

// Of an argument whose elements the kernel was specialised for.
static inline void kpnc_mex_check_value(const mxArray* array, const char* name, const void* elements,
                                        size_t count, size_t bytes_each, const char* text) {
  if (mxGetNumberOfElements(array) == count &&
      (count == 0 || memcmp(kpnc_mex_elements(array), elements, count * bytes_each) == 0))
    return;
  mexErrMsgIdAndTxt("kpnc:value", "it was compiled for %s = [%s]", name, text);
}

static inline mxArray* kpnc_mex_result(const kpnc_mex_variable* variable, int rank, const int64_t* extents) {
  mwSize* dimensions = mxCalloc((size_t)rank, sizeof *dimensions);
  for (int at = 0; at < rank; ++at) dimensions[at] = (mwSize)extents[at];
  if (variable->class_id == mxCHAR_CLASS) return mxCreateCharArray((mwSize)rank, dimensions);
  if (variable->class_id == mxLOGICAL_CLASS) return mxCreateLogicalArray((mwSize)rank, dimensions);
  return mxCreateUninitNumericArray((mwSize)rank, dimensions, variable->class_id, variable->complexity);
}

// Fills one part of a result with the elements, unless they are there already.
static inline void kpnc_mex_store(mxArray* result, void* part, const void* elements) {
  const size_t count = mxGetNumberOfElements(result);
  if (mxIsChar(result)) {
    for (size_t at = 0; at < count; ++at) ((mxChar*)part)[at] = (mxChar)((const uint16_t*)elements)[at];
  } else if (part != elements && count > 0) {
    memcpy(part, elements, count * mxGetElementSize(result));
  }
}

// An argument's elements are the caller's, so an array that the kernel updates in place starts as a copy.
static inline void kpnc_mex_copy(void* to, const void* from, const mxArray* argument, size_t bytes_each) {
  if (!mxIsEmpty(argument)) memcpy(to, from, mxGetNumberOfElements(argument) * bytes_each);
}

static inline void kpnc_mex_check_status(kpnc_status status, const kpnc_run* run) {
  if (status == KPNC_OK) return;
  mexErrMsgIdAndTxt(status == KPNC_BAD_SIZES   ? "kpnc:shape"
                    : status == KPNC_NO_MEMORY ? "kpnc:memory"
                                               : "kpnc:failed",
                    "%s", run->message);
}

// The first result is returned even if none is asked for, as `ans`.
static inline void kpnc_mex_return(mxArray* result, int number, int wanted, mxArray* results[]) {
  if (number == 0 || number < wanted) {
    results[number] = result;
  } else {
    mxDestroyArray(result);
  }
}

#endif
