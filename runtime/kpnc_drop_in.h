// What the drop-in for a C file checks before it runs a kernel on threads.
#ifndef KPNC_DROP_IN_H
#define KPNC_DROP_IN_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kpnc_interface.h"

// The memory that a kernel may touch through one argument.
typedef struct {
  const void* start;
  uint64_t bytes;
  bool is_written;
} kpnc_region;

// Whether a region that is written shares a byte with another.
static inline bool kpnc_overlap(const kpnc_region* regions, int count) {
  for (const kpnc_region* a = regions; a < regions + count; ++a) {
    for (const kpnc_region* b = regions; b < a; ++b) {
      const uintptr_t ahead = (uintptr_t)a->start - (uintptr_t)b->start;
      const bool matters = (a->is_written || b->is_written) && a->bytes > 0 && b->bytes > 0;
      if (matters && (ahead < b->bytes || -ahead < a->bytes)) return true;
    }
  }
  return false;
}

_Noreturn static inline void kpnc_stop(const char* kernel, const char* reason) {
  fprintf(stderr, "%s: error: %s\n", kernel, reason);
  exit(EXIT_FAILURE);
}

// For a kernel with static variables. Earlier calls have left those in the kernel's state, so the original
// loops cannot take over.
_Noreturn static inline void kpnc_stop_with_state(const char* kernel, const char* reason) {
  fprintf(stderr, "%s: error: %s, and the original loops do not have its static variables\n", kernel, reason);
  exit(EXIT_FAILURE);
}

static inline void* kpnc_needed(const char* kernel, void* memory) {
  if (!memory) kpnc_stop(kernel, "memory is short");
  return memory;
}

// Writes only if the value has changed: an element that the kernel left alone may be in use by another of the
// caller's threads.
static inline void kpnc_write_back(void* to, const void* from, size_t bytes) {
  if (memcmp(to, from, bytes) != 0) memcpy(to, from, bytes);
}

// Returns false, which tells the caller to run the original loops.
static inline bool kpnc_fall_back(const char* kernel, const char* reason) {
  if (getenv("KPNC_EXPLAIN")) fprintf(stderr, "%s: running the original loops: %s\n", kernel, reason);
  return false;
}

#endif
