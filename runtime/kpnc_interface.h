// What the functions that kpnc generates take and return. Valid C11 and C++.
#ifndef KPNC_INTERFACE_H
#define KPNC_INTERFACE_H

#include <stdbool.h>
#include <stdint.h>

// After any status but KPNC_OK the results are unspecified, and kpnc_run.message gives the cause.
typedef enum {
  KPNC_OK = 0,
  KPNC_BAD_SIZES = 1,  // The kernel is not valid for these sizes. Nothing was read or written.
  KPNC_NO_MEMORY = 2,  // Nothing was written, unless kpnc_run.failure is set.
  KPNC_FAILED = 3,     // The kernel itself raised an error.
  KPNC_STALLED = 4     // Processes wait for each other, which channels of the proven sizes rule out.
} kpnc_status;

// What passed through one channel.
typedef struct {
  int64_t tokens;
  int64_t peak_fill;  // The most tokens in the channel at once, as the writer saw it.
  int64_t stalls;     // How often either end had to stop for the other.
} kpnc_traffic;

// The options and the report of one call. Start from all zeros.
typedef struct {
  // In. 0 means the environment's KPNC_THREADS, else the --threads of the compilation, else one for each
  // core.
  int threads;
  // In. Null, or room for every channel. Filled only by code built with -DKPNC_STATISTICS.
  kpnc_traffic* traffic;

  int threads_used;
  // After KPNC_FAILED: which of the kernel's errors it was, from 1. After KPNC_NO_MEMORY: negative if the
  // kernel may have begun.
  int failure;
  char message[1024];  // After KPNC_OK: empty, or a warning, as of a singular matrix.
} kpnc_run;

#endif
