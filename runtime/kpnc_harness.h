// For the main program that `kpnc run` puts around generated C. Define _GNU_SOURCE before any system header.
#ifndef KPNC_HARNESS_H
#define KPNC_HARNESS_H

#include <inttypes.h>

#include "kpnc_threads.h"

static inline void kpnc_insist(bool holds, const char* path) {
  if (holds) return;
  perror(path);
  exit(EXIT_FAILURE);
}

// A result's memory holds no zeros beforehand, so that an element which is never written shows.
static inline void* kpnc_result_array(size_t bytes) {
  void* array = kpnc_allocate((int64_t)bytes, 1);
  kpnc_insist(array != NULL, "an array");
  return memset(array, 1, bytes);
}

static inline void* kpnc_load_array(const char* path, size_t bytes) {
  void* array = kpnc_result_array(bytes);
  FILE* file = fopen(path, "rb");
  kpnc_insist(file && fread(array, 1, bytes, file) == bytes && fclose(file) == 0, path);
  return array;
}

static inline void kpnc_save_array(const char* path, const void* array, size_t bytes) {
  FILE* file = fopen(path, "wb");
  kpnc_insist(file && fwrite(array, 1, bytes, file) == bytes && fclose(file) == 0, path);
}

// A line of figures, a line for each channel, and the message.
static inline void kpnc_save_report(const char* path, kpnc_status status, const kpnc_run* run,
                                    int64_t nanoseconds, int channels) {
  FILE* file = fopen(path, "w");
  kpnc_insist(file != NULL, path);
  fprintf(file, "%d %d %d %" PRId64 "\n", (int)status, run->failure, run->threads_used, nanoseconds);
  for (const kpnc_traffic* each = run->traffic; each < run->traffic + channels; ++each) {
    fprintf(file, "%" PRId64 " %" PRId64 " %" PRId64 "\n", each->tokens, each->peak_fill, each->stalls);
  }
  kpnc_insist(fputs(run->message, file) >= 0 && fclose(file) == 0, path);
}

#endif
