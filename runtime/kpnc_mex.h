// MATLAB's or Octave's arrays as a kpnc_host. What mxCalloc gives is freed when the call ends.
// It uses the MEX interface with separate real and imaginary parts, which is the default of both.
#ifndef KPNC_MEX_H
#define KPNC_MEX_H

#include <mex.h>
#include <stdio.h>
#include <string.h>

#include "kpnc_host.h"

#if defined(MX_HAS_INTERLEAVED_COMPLEX) && MX_HAS_INTERLEAVED_COMPLEX
#error "build this MEX file without -R2018a"
#endif

typedef struct {
  mxArray* array;
  uint16_t* codes;  // For text: the 16-bit codes that the kernel writes. Octave's own characters are bytes.
  bool may_narrow;
} kpnc_mex_result;

typedef struct {
  kpnc_host host;
  kpnc_mex_result* results;  // The arrays, by their numbers.
  int64_t result_room;
} kpnc_mex_call;

static inline kpnc_value kpnc_mex_value(const mxArray* array);

static inline kpnc_value kpnc_mex_struct(const mxArray* array, mwIndex item) {
  const int count = mxGetNumberOfFields(array);
  kpnc_value* const members = mxCalloc((size_t)count + 1, sizeof *members);
  for (int at = 0; at < count; ++at) {
    members[at] = kpnc_mex_value(mxGetFieldByNumber(array, item, at));
    members[at].field = mxGetFieldNameByNumber(array, at);
  }
  return (kpnc_value){.class_name = "struct", .member_count = count, .members = members};
}

static inline kpnc_value kpnc_mex_value(const mxArray* array) {
  enum { LONGEST_NAME = 80 };
  // A cell or a field that was never assigned.
  if (!array) array = mxCreateDoubleMatrix(0, 0, mxREAL);
  const int64_t rank = (int64_t)mxGetNumberOfDimensions(array);
  int64_t* const extents = mxCalloc((size_t)rank, sizeof *extents);
  for (int64_t at = 0; at < rank; ++at) extents[at] = (int64_t)mxGetDimensions(array)[at];
  kpnc_value value = {mxGetClassName(array), rank, extents, NULL, NULL, mxIsComplex(array), 0, NULL, NULL};
  if (mxIsSparse(array)) {
    char* const name = mxCalloc(LONGEST_NAME, 1);
    snprintf(name, LONGEST_NAME, "sparse %s", value.class_name);
    value.class_name = name;
  } else if (mxIsChar(array)) {
    const size_t count = mxGetNumberOfElements(array);
    const mxChar* const characters = mxGetChars(array);
    uint16_t* const codes = value.real = mxCalloc(count + 1, sizeof *codes);
    for (size_t at = 0; at < count; ++at)
      codes[at] = sizeof(mxChar) == 1 ? (uint8_t)characters[at] : (uint16_t)characters[at];
  } else if (mxIsStruct(array) && mxGetNumberOfElements(array) == 1) {
    return kpnc_mex_struct(array, 0);
  } else if (mxIsCell(array) || mxIsStruct(array)) {
    value.member_count = (int64_t)mxGetNumberOfElements(array);
    kpnc_value* const members = mxCalloc((size_t)value.member_count + 1, sizeof *members);
    for (int at = 0; at < value.member_count; ++at)
      members[at] = mxIsCell(array) ? kpnc_mex_value(mxGetCell(array, (mwIndex)at))
                                    : kpnc_mex_struct(array, (mwIndex)at);
    value.members = members;
  } else if (mxIsNumeric(array) || mxIsLogical(array)) {
    value.real = mxGetData(array);
    value.imaginary = value.is_complex ? mxGetImagData(array) : NULL;
  }
  return value;
}

#ifdef HAVE_OCTAVE
// Calls a built-in function of Octave. words[0] is its name, and the rest are its arguments.
static inline mxArray* kpnc_mex_builtin(int count, mxArray** words) {
  mxArray* result = NULL;
  mexCallMATLAB(1, &result, count, words, "builtin");
  return result;
}

static inline mxArray* kpnc_mex_octave_zeros(const char* class_name, int rank, const int64_t* extents) {
  mxArray* const shape = mxCreateDoubleMatrix(1, (mwSize)rank, mxREAL);
  for (int at = 0; at < rank; ++at) mxGetPr(shape)[at] = (double)extents[at];
  if (strcmp(class_name, "logical") == 0)
    return kpnc_mex_builtin(2, (mxArray*[]){mxCreateString("false"), shape});
  return kpnc_mex_builtin(3, (mxArray*[]){mxCreateString("zeros"), shape, mxCreateString(class_name)});
}

// A result array that Octave itself allocates. One from mxCreate* is copied element by element when it is
// returned, which can take longer than the kernel. Null for an array so small that this would not pay.
static inline mxArray* kpnc_mex_octave_array(const char* class_name, int rank, const int64_t* extents) {
  enum { LEAST_ELEMENTS = 16384, LEAST_COLUMN = 64 };
  double columns = 1;
  for (int at = 1; at < rank; ++at) columns *= (double)extents[at];
  if (columns * (double)extents[0] < LEAST_ELEMENTS) return NULL;
  if (extents[0] < LEAST_COLUMN || columns == 1) return kpnc_mex_octave_zeros(class_name, rank, extents);
  // zeros() also fills element by element, but column(:, [1 1 ...]) copies whole columns.
  mxArray* const subscripts = mxCreateCellMatrix(1, (mwSize)rank);
  mxSetCell(subscripts, 0, mxCreateString(":"));
  for (int at = 1; at < rank; ++at) {
    mxArray* const ones = mxCreateDoubleMatrix(1, (mwSize)extents[at], mxREAL);
    double* const elements = mxGetPr(ones);
    for (int64_t which = 0; which < extents[at]; ++which) elements[which] = 1;
    mxSetCell(subscripts, (mwIndex)at, ones);
  }
  mxArray* const index = mxCreateStructMatrix(1, 1, 2, (const char*[]){"type", "subs"});
  mxSetField(index, 0, "type", mxCreateString("()"));
  mxSetField(index, 0, "subs", subscripts);
  mxArray* const column = kpnc_mex_octave_zeros(class_name, 2, (const int64_t[]){extents[0], 1});
  return kpnc_mex_builtin(3, (mxArray*[]){mxCreateString("subsref"), column, index});
}
#endif

static inline mxClassID kpnc_mex_class(const char* name) {
  static const struct {
    const char* name;
    mxClassID id;
  } classes[] = {{"single", mxSINGLE_CLASS},   {"int8", mxINT8_CLASS},     {"uint8", mxUINT8_CLASS},
                 {"int16", mxINT16_CLASS},     {"uint16", mxUINT16_CLASS}, {"int32", mxINT32_CLASS},
                 {"uint32", mxUINT32_CLASS},   {"int64", mxINT64_CLASS},   {"uint64", mxUINT64_CLASS},
                 {"logical", mxLOGICAL_CLASS}, {"char", mxCHAR_CLASS}};
  for (size_t at = 0; at < sizeof classes / sizeof *classes; ++at) {
    if (strcmp(classes[at].name, name) == 0) return classes[at].id;
  }
  return mxDOUBLE_CLASS;
}

// Null if an extent is too large for mwSize, which may have only 32 bits.
static inline mxArray* kpnc_mex_array(const kpnc_value* value) {
  const mxClassID id = kpnc_mex_class(value->class_name);
  const mwSize rank = (mwSize)value->rank;
  mwSize* const dimensions = mxCalloc((size_t)rank, sizeof *dimensions);
  for (int64_t at = 0; at < value->rank; ++at) {
    dimensions[at] = (mwSize)value->extents[at];
    if ((int64_t)dimensions[at] != value->extents[at]) return NULL;
  }
  if (id == mxCHAR_CLASS) return mxCreateCharArray(rank, dimensions);
#ifdef HAVE_OCTAVE
  mxArray* const array =
      value->is_complex ? NULL : kpnc_mex_octave_array(value->class_name, (int)rank, value->extents);
  if (array) return array;
#endif
  if (id == mxLOGICAL_CLASS) return mxCreateLogicalArray(rank, dimensions);
  // MATLAB's mxCreateUninitNumericArray takes size_t, which mwSize need not be.
  return mxCreateNumericArray(rank, dimensions, id, value->is_complex ? mxCOMPLEX : mxREAL);
}

// The first result is returned even if none is asked for, as `ans`.
static inline int64_t kpnc_mex_returned(const kpnc_host* host) {
  return host->wanted_results > 1 ? host->wanted_results : 1;
}

static inline bool kpnc_mex_make_result(void* host, int64_t number, kpnc_value* value, bool stays_complex) {
  kpnc_mex_result result = {kpnc_mex_array(value), NULL, value->is_complex && !stays_complex};
  if (!result.array) return false;
  if (mxIsChar(result.array))
    result.codes = mxCalloc(mxGetNumberOfElements(result.array) + 1, sizeof *result.codes);
  value->real = result.codes ? result.codes : mxGetData(result.array);
  value->imaginary = value->is_complex ? mxGetImagData(result.array) : NULL;
  kpnc_mex_call* const call = host;
  if (number >= call->result_room) {
    kpnc_mex_result* const more = mxCalloc(2 * (size_t)number, sizeof *more);
    call->results = memcpy(more, call->results, (size_t)call->result_room * sizeof *more);
    call->result_room = 2 * number;
  }
  call->results[number] = result;
  return true;
}

static inline void kpnc_mex_start(kpnc_mex_call* call, int nlhs, int nrhs, const mxArray* prhs[]) {
  kpnc_value* const arguments = mxCalloc((size_t)nrhs + 1, sizeof *arguments);
  for (int at = 0; at < nrhs; ++at) arguments[at] = kpnc_mex_value(prhs[at]);
  call->host = (kpnc_host){.argument_count = nrhs,
                           .arguments = arguments,
                           .wanted_results = nlhs,
                           .make_result = kpnc_mex_make_result};
  call->result_room = nlhs + 1;
  call->results = mxCalloc((size_t)call->result_room, sizeof *call->results);
}

// Passes the global variables as one more argument: a struct of those that exist.
static inline void kpnc_mex_add_globals(kpnc_mex_call* call, int count, const char* names[]) {
  kpnc_value* const members = mxCalloc((size_t)count, sizeof *members);
  kpnc_value all = {.class_name = "struct", .members = members};
  for (int at = 0; at < count; ++at) {
    const mxArray* const variable = mexGetVariablePtr("global", names[at]);
    if (!variable) continue;
    members[all.member_count] = kpnc_mex_value(variable);
    members[all.member_count++].field = names[at];
  }
  ((kpnc_value*)call->host.arguments)[call->host.argument_count] = all;
}

// Makes a complex result real if its imaginary parts are all zero, as MATLAB does.
static inline mxArray* kpnc_mex_narrowed(mxArray* result) {
  const size_t count = mxGetNumberOfElements(result);
  const void* const parts = mxGetImagData(result);
  const bool is_single = mxIsSingle(result);
  for (size_t at = 0; at < count; ++at) {
    if (is_single ? ((const float*)parts)[at] != 0 : ((const double*)parts)[at] != 0) return result;
  }
  mxArray* const real = mxCreateNumericArray(mxGetNumberOfDimensions(result), mxGetDimensions(result),
                                             mxGetClassID(result), mxREAL);
  if (count > 0) memcpy(mxGetData(real), mxGetData(result), count * mxGetElementSize(result));
  mxDestroyArray(result);
  return real;
}

// Builds the next result or member. Moves `*next` past the arrays that it uses, and `*packing`, unless that
// is null, past their descriptions.
static inline mxArray* kpnc_mex_pack(const kpnc_mex_result** next, const kpnc_packing** packing) {
  const kpnc_packing* const whole = *packing ? (*packing)++ : NULL;
  if (!whole || !whole->class_name) {
    const kpnc_mex_result* const result = (*next)++;
    const size_t characters = result->codes ? mxGetNumberOfElements(result->array) : 0;
    for (size_t at = 0; at < characters; ++at) mxGetChars(result->array)[at] = (mxChar)result->codes[at];
    return result->may_narrow ? kpnc_mex_narrowed(result->array) : result->array;
  }
  mwSize* const extents = mxCalloc((size_t)whole->rank, sizeof *extents);
  for (int64_t at = 0; at < whole->rank; ++at) extents[at] = (mwSize)whole->extents[at];
  if (strcmp(whole->class_name, "cell") == 0) {
    mxArray* const cells = mxCreateCellArray((mwSize)whole->rank, extents);
    for (int at = 0; at < whole->member_count; ++at)
      mxSetCell(cells, (mwIndex)at, kpnc_mex_pack(next, packing));
    return cells;
  }
  int64_t structs = 1;
  for (int64_t at = 0; at < whole->rank; ++at) structs *= whole->extents[at];
  mxArray* const packed = mxCreateStructArray((mwSize)whole->rank, extents, 0, NULL);
  for (int item = 0; item < structs; ++item) {
    const kpnc_packing* const one = structs == 1 ? whole : (*packing)++;
    for (int at = 0; at < one->member_count; ++at) {
      if (item == 0) mxAddField(packed, (*packing)->field);
      mxSetFieldByNumber(packed, (mwIndex)item, at, kpnc_mex_pack(next, packing));
    }
  }
  return packed;
}

// Hands over the results, or raises the error.
static inline void kpnc_mex_finish(const kpnc_mex_call* call, kpnc_outcome outcome, mxArray* plhs[]) {
  static const char* const identifiers[] = {"kpnc:warning", "kpnc:arguments", "kpnc:results",
                                            "kpnc:class",   "kpnc:shape",     "kpnc:value",
                                            "kpnc:memory",  "kpnc:failed",    "kpnc:interrupted"};
  if (outcome != KPNC_DONE) mexErrMsgIdAndTxt(identifiers[outcome], "%s", call->host.message);
  if (call->host.message[0]) mexWarnMsgIdAndTxt(identifiers[outcome], "%s", call->host.message);
  const kpnc_mex_result* next = call->results;
  const kpnc_packing* packing = call->host.result_packings;
  for (int64_t number = 0; number < kpnc_mex_returned(&call->host) && (packing || next->array); ++number)
    plhs[number] = kpnc_mex_pack(&next, &packing);
}

#endif
