// What the entry of a kernel does with a host's arguments and results. A check that fails leaves a message.
#ifndef KPNC_ENTRY_H
#define KPNC_ENTRY_H

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kpnc_host.h"
#include "kpnc_interface.h"

#define KPNC_TRY(check)                             \
  do {                                              \
    const kpnc_outcome kpnc_found = (check);        \
    if (kpnc_found != KPNC_DONE) return kpnc_found; \
  } while (0)

// An argument or a result.
typedef struct {
  const char* name;
  const char* class_name;
  size_t bytes_each;
  bool is_complex;
} kpnc_variable;

static inline kpnc_outcome kpnc_refuse(kpnc_host* host, kpnc_outcome outcome, const char* format, ...) {
  va_list values;
  va_start(values, format);
  vsnprintf(host->message, sizeof host->message, format, values);
  va_end(values);
  return outcome;
}

static inline void kpnc_release_held(kpnc_session* session) {
  for (int64_t at = 0; at < session->held_count; ++at) free(session->held[at]);
  free(session->held);
  session->held = NULL;
  session->held_count = 0;
}

static inline kpnc_outcome kpnc_lack_room(kpnc_host* host, const char* name) {
  return kpnc_refuse(host, KPNC_SHORT_OF_MEMORY, "there is not enough memory for %s", name);
}

// Makes `count` null pointers in session->held. The session frees whatever they come to point at.
static inline kpnc_outcome kpnc_hold(kpnc_host* host, int64_t count) {
  host->session->held = calloc((size_t)count, sizeof(void*));
  if (!host->session->held) return kpnc_lack_room(host, "the call");
  host->session->held_count = count;
  return KPNC_DONE;
}

static inline int64_t kpnc_extent(const kpnc_value* value, int64_t dimension) {
  return dimension < value->rank ? value->extents[dimension] : 1;
}

static inline int64_t kpnc_count(const kpnc_value* value) {
  int64_t count = 1;
  for (int64_t at = 0; at < value->rank; ++at) count *= value->extents[at];
  return count;
}

// With `is_exact` the function looks at nargout, and was compiled for just that number of results.
static inline kpnc_outcome kpnc_check_counts(kpnc_host* host, int arguments, int results, bool is_exact) {
  if (host->argument_count != arguments) {
    return kpnc_refuse(host, KPNC_OTHER_ARGUMENTS, "it was compiled for %d arguments, not %d", arguments,
                       (int)host->argument_count);
  }
  if (host->wanted_results > results || (is_exact && host->wanted_results != results))
    return kpnc_refuse(host, KPNC_OTHER_RESULTS, "it has %d results, not %d", results,
                       (int)host->wanted_results);
  return KPNC_DONE;
}

static inline kpnc_outcome kpnc_check_class(kpnc_host* host, const kpnc_value* value,
                                            const kpnc_variable* variable) {
  const bool is_too_complex = value->is_complex && !variable->is_complex;
  const bool is_too_real = variable->is_complex && !value->is_complex && !host->takes_real_for_complex;
  if (strcmp(value->class_name, variable->class_name) == 0 && !is_too_complex && !is_too_real)
    return KPNC_DONE;
  return kpnc_refuse(host, KPNC_OTHER_CLASS, "%s must be %s%s, not %s%s", variable->name,
                     is_too_real ? "complex " : "", variable->class_name, is_too_complex ? "complex " : "",
                     value->class_name);
}

// Checks a scalar argument that controls loops or shapes.
static inline kpnc_outcome kpnc_whole_number(kpnc_host* host, double number, const char* name,
                                             int64_t* whole) {
  if (!(number > -0x1p53 && number < 0x1p53 && number == (double)(int64_t)number))
    return kpnc_refuse(host, KPNC_OTHER_VALUE, "%s must be one whole number", name);
  *whole = (int64_t)number;
  return KPNC_DONE;
}

static inline kpnc_outcome kpnc_refuse_shape(kpnc_host* host, const kpnc_value* value, const char* name,
                                             const char* bound, const kpnc_value* wanted) {
  char texts[2][200] = {"", ""};
  for (int side = 0; side < 2; ++side) {
    const kpnc_value* const shape = side == 0 ? wanted : value;
    for (int64_t at = 0; at < (shape->rank > 0 ? shape->rank : 1); ++at) {
      const size_t used = strlen(texts[side]);
      snprintf(texts[side] + used, sizeof texts[side] - used, "%s%.0f", at ? "x" : "",
               (double)kpnc_extent(shape, at));
    }
  }
  return kpnc_refuse(host, KPNC_OTHER_SHAPE, "%s must be %s%s, not %s", name, bound, texts[0], texts[1]);
}

static inline kpnc_outcome kpnc_check_shape(kpnc_host* host, const kpnc_value* value, const char* name,
                                            int rank, const int64_t* extents) {
  const kpnc_value wanted = {.rank = rank, .extents = extents};
  for (int64_t at = 0; at < rank || at < value->rank; ++at) {
    if (kpnc_extent(value, at) != kpnc_extent(&wanted, at))
      return kpnc_refuse_shape(host, value, name, "", &wanted);
  }
  return KPNC_DONE;
}

// Flattens a struct or cell array: appends its arrays at `*next`, and moves `*packing` past its members.
static inline kpnc_outcome kpnc_unpack(kpnc_host* host, const kpnc_value* value, const kpnc_packing** packing,
                                       kpnc_value** next) {
  const kpnc_packing* const whole = (*packing)++;
  if (!whole->class_name) {
    *(*next)++ = *value;
    return KPNC_DONE;
  }
  if (strcmp(value->class_name, whole->class_name) != 0)
    return kpnc_refuse(host, KPNC_OTHER_CLASS, "%s must be a %s, not %s", whole->name, whole->class_name,
                       value->class_name);
  KPNC_TRY(kpnc_check_shape(host, value, whole->name, (int)whole->rank, whole->extents));
  const kpnc_value* const members = value->members;
  const bool has_fields = strcmp(whole->class_name, "struct") == 0 && kpnc_count(value) == 1;
  bool is_alike = value->member_count == whole->member_count;
  for (int64_t member = 0; member < whole->member_count; ++member) {
    int64_t at = has_fields ? 0 : member;
    while (has_fields && at < value->member_count && strcmp(members[at].field, (*packing)->field) != 0) ++at;
    if (at == value->member_count)
      return kpnc_refuse(host, KPNC_OTHER_CLASS, "%s is missing", (*packing)->name);
    is_alike = is_alike && at == member;
    KPNC_TRY(kpnc_unpack(host, &members[at], packing, next));
  }
  if (is_alike || whole->takes_more_fields) return KPNC_DONE;
  return kpnc_refuse(host, KPNC_OTHER_CLASS,
                     "%s must have just the %d fields that it was compiled for, in their order", whole->name,
                     (int)whole->member_count);
}

// For a C kernel, whose array may be passed flat, and longer than the kernel needs.
static inline kpnc_outcome kpnc_check_length(kpnc_host* host, const kpnc_value* value, const char* name,
                                             int rank, const int64_t* extents) {
  double needed = 1;
  bool has_other_rows = false;
  for (int at = 0; at < rank; ++at) {
    needed *= (double)extents[at];
    has_other_rows = has_other_rows || (at > 0 && value->rank == rank && value->extents[at] != extents[at]);
  }
  if (needed <= 0 || (needed <= (double)kpnc_count(value) && !has_other_rows)) return KPNC_DONE;
  return kpnc_refuse_shape(host, value, name, has_other_rows ? "" : "at least ",
                           &(kpnc_value){.rank = rank, .extents = extents});
}

static inline kpnc_outcome kpnc_check_apart(kpnc_host* host, const kpnc_value* one,
                                            const kpnc_variable* written, const kpnc_value* other,
                                            const kpnc_variable* variable) {
  const uintptr_t first = (uintptr_t)one->real, second = (uintptr_t)other->real;
  if (first + (size_t)kpnc_count(one) * written->bytes_each <= second ||
      second + (size_t)kpnc_count(other) * variable->bytes_each <= first)
    return KPNC_DONE;
  return kpnc_refuse(host, KPNC_OTHER_VALUE, "%s is written, and shares memory with %s", written->name,
                     variable->name);
}

// Checks an argument for whose value the kernel was specialised.
static inline kpnc_outcome kpnc_check_value(kpnc_host* host, const kpnc_value* value,
                                            const kpnc_variable* variable, const void* elements,
                                            int64_t count, const char* text) {
  if (kpnc_count(value) == count &&
      (count == 0 || memcmp(value->real, elements, (size_t)count * variable->bytes_each) == 0))
    return KPNC_DONE;
  return kpnc_refuse(host, KPNC_OTHER_VALUE, "it was compiled for %s = [%s]", variable->name, text);
}

// Sets `*parts` to the imaginary parts: new zeros if a real array was passed for a complex one.
static inline kpnc_outcome kpnc_imaginary(kpnc_host* host, const kpnc_value* value,
                                          const kpnc_variable* variable, void** held, void** parts) {
  *parts = value->is_complex ? value->imaginary
                             : (*held = calloc((size_t)kpnc_count(value) + 1, variable->bytes_each));
  return value->is_complex || *held ? KPNC_DONE : kpnc_lack_room(host, variable->name);
}

static inline kpnc_outcome kpnc_make_result(kpnc_host* host, int64_t number, const kpnc_variable* variable,
                                            bool stays_complex, kpnc_value* result) {
  double elements = 1;
  for (int64_t at = 0; at < result->rank; ++at) elements *= (double)result->extents[at];
  if (elements > (double)(SIZE_MAX / 16)) {
    return kpnc_refuse(host, KPNC_SHORT_OF_MEMORY, "%s would have %g elements, which is too many",
                       variable->name, elements);
  }
  result->class_name = variable->class_name;
  result->is_complex = variable->is_complex;
  return host->make_result(host, number, result, stays_complex) ? KPNC_DONE
                                                                : kpnc_lack_room(host, variable->name);
}

// Copies the elements into the real or imaginary part of a result, unless they are there already.
static inline void kpnc_store(void* part, const void* elements, const kpnc_value* shape,
                              const kpnc_variable* variable) {
  if (part != elements && kpnc_count(shape) > 0)
    memcpy(part, elements, (size_t)kpnc_count(shape) * variable->bytes_each);
}

static inline kpnc_outcome kpnc_outcome_of(kpnc_host* host, kpnc_status status, const kpnc_run* run) {
  const kpnc_outcome outcome = status == KPNC_OK          ? KPNC_DONE
                               : status == KPNC_BAD_SIZES ? KPNC_OTHER_SHAPE
                               : status == KPNC_NO_MEMORY ? KPNC_SHORT_OF_MEMORY
                                                          : KPNC_KERNEL_FAILED;
  return kpnc_refuse(host, outcome, "%s", run->message);
}

#endif
