// One call of a kernel from a language whose arrays describe themselves: Octave, MATLAB or Python.
// hosts/python/kpnc/_library.py mirrors these types. A change to them raises KPNC_HOST_VERSION.
#ifndef KPNC_HOST_H
#define KPNC_HOST_H

#include <stdbool.h>
#include <stdint.h>

enum { KPNC_HOST_VERSION = 2 };

typedef struct {
  const char* class_name;  // MATLAB's. An element of "char" has 16 bits.
  int64_t rank;
  const int64_t* extents;
  void* real;       // Column-major for a MATLAB kernel, and row-major for C.
  void* imaginary;  // Null unless it is complex.
  bool is_complex;
  // A "struct" or a "cell" has no elements, but members, which are kpnc_values. The members of a single
  // struct have their `field` set. Those of an array of structs are the single structs.
  int64_t member_count;
  const void* members;
  const char* field;
} kpnc_value;

// Describes an argument or a result of a kernel that has structs or cell arrays. In a list of these, a whole
// is followed by its members.
typedef struct {
  const char* name;        // "options.gain"
  const char* field;       // "gain"
  const char* class_name;  // "struct" or "cell". Null for an array.
  int64_t member_count;
  int64_t rank;
  const int64_t* extents;
  bool takes_more_fields;
} kpnc_packing;

// KPNC_OTHER_ARGUMENTS to KPNC_OTHER_VALUE mean that the code was compiled for other arguments, and has done
// nothing.
typedef enum {
  KPNC_DONE,
  KPNC_OTHER_ARGUMENTS,
  KPNC_OTHER_RESULTS,
  KPNC_OTHER_CLASS,
  KPNC_OTHER_SHAPE,
  KPNC_OTHER_VALUE,
  KPNC_SHORT_OF_MEMORY,
  KPNC_KERNEL_FAILED,
  KPNC_INTERRUPTED
} kpnc_outcome;

// What outlasts a call. It starts as zeros.
typedef struct {
  void* state;
  // Memory that the last call could not free, if its host raised an error midway.
  void** held;
  int64_t held_count;
} kpnc_session;

typedef struct {
  kpnc_session* session;
  int64_t argument_count;
  const kpnc_value* arguments;
  int64_t wanted_results;
  // Allocates result `number`, and sets its `real` and `imaginary`. If memory is short it returns false, or
  // raises the host's error and does not return.
  bool (*make_result)(void* host, int64_t number, kpnc_value* result, bool stays_complex);
  bool takes_real_for_complex;
  bool stops_on_interrupt;
  // Null, or the int in which the host counts its interrupts. Octave takes signals on a thread of its own, so
  // a signal handler would not see them.
  const void* interrupts;
  // Set by the call: null, or how the arrays that make_result has numbered are packed into the results.
  const kpnc_packing* result_packings;
  char message[1024];  // The cause; or after KPNC_DONE a warning, if there is one.
} kpnc_host;

#endif
