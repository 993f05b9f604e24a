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

// The memory is filled with ones, not zeros, so that a result's element that is never written shows. This and
// kpnc_read_array return null if memory is short.
static inline void* kpnc_result_array(int64_t bytes) {
  void* array = kpnc_allocate(bytes, 1);
  return array ? memset(array, 1, (size_t)bytes) : NULL;
}

typedef struct {
  FILE* stream;
  const char* path;
} kpnc_file;

static inline kpnc_file kpnc_open_file(const char* path, const char* mode) {
  const kpnc_file file = {fopen(path, mode), path};
  kpnc_insist(file.stream != NULL, path);
  return file;
}

static inline void kpnc_close_file(kpnc_file file) { kpnc_insist(fclose(file.stream) == 0, file.path); }

static inline int64_t kpnc_read_number(kpnc_file file) {
  int64_t number = 0;
  kpnc_insist(fread(&number, sizeof number, 1, file.stream) == 1, file.path);
  return number;
}

static inline void kpnc_write_number(kpnc_file file, int64_t number) {
  kpnc_insist(fwrite(&number, sizeof number, 1, file.stream) == 1, file.path);
}

// In a file, an array follows the number of its bytes.
static inline void* kpnc_read_array(kpnc_file file) {
  const int64_t bytes = kpnc_read_number(file);
  void* array = kpnc_result_array(bytes);
  kpnc_insist(array ? fread(array, 1, (size_t)bytes, file.stream) == (size_t)bytes
                    : fseek(file.stream, bytes, SEEK_CUR) == 0,
              file.path);
  return array;
}

static inline void kpnc_write_array(kpnc_file file, const void* array, int64_t bytes) {
  kpnc_write_number(file, bytes);
  kpnc_insist(fwrite(array, 1, (size_t)bytes, file.stream) == (size_t)bytes, file.path);
}

// A line of figures, a line for each channel, and the message.
static inline void kpnc_save_report(const char* path, kpnc_status status, const kpnc_run* run,
                                    int64_t nanoseconds, int channels) {
  FILE* file = fopen(path, "wb");
  kpnc_insist(file != NULL, path);
  fprintf(file, "%d %d %d %" PRId64 "\n", (int)status, run->failure, run->threads_used, nanoseconds);
  for (const kpnc_traffic* each = run->traffic; each < run->traffic + channels; ++each) {
    fprintf(file, "%" PRId64 " %" PRId64 " %" PRId64 "\n", each->tokens, each->peak_fill, each->stalls);
  }
  kpnc_insist(fputs(run->message, file) >= 0 && fclose(file) == 0, path);
}

#endif
