// Memory, threads and reports: what both grains need. Define _GNU_SOURCE before any system header.
#ifndef KPNC_THREADS_H
#define KPNC_THREADS_H

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "kpnc_interface.h"
#include "kpnc_system.h"

enum {
  KPNC_MOST_THREADS = 1024,
  KPNC_LEAST_STACK = 8 << 20,  // As is usual on Linux. macOS would give a thread only 512 KB.
  KPNC_CACHE_LINE = 128        // Processors fetch lines of 64 bytes in pairs.
};

// KPNC_MUST_STOP is true once the user has interrupted a call. It needs kpnc_library.h, and is otherwise
// always false.
#ifdef KPNC_CAN_STOP
extern const _Atomic int* kpnc_interrupts;
#define KPNC_MUST_STOP __builtin_expect(*kpnc_interrupts > 0, 0)
#else
#define KPNC_MUST_STOP 0
#endif

// Memory from kpnc_allocate, kpnc_allocate_zeros and kpnc_copy starts at a cache line if the system allows.
// Release it with free. Null if memory is short.
static inline void* kpnc_allocate(int64_t count, size_t bytes_each) {
  if (count < 0 || (uint64_t)count > PTRDIFF_MAX / 2 / bytes_each) return NULL;
  return KPNC_ALIGNED_MEMORY(KPNC_CACHE_LINE,
                             ((size_t)count * bytes_each / KPNC_CACHE_LINE + 1) * KPNC_CACHE_LINE);
}

static inline void* kpnc_allocate_zeros(int64_t count, size_t bytes_each) {
  void* memory = kpnc_allocate(count, bytes_each);
  return memory ? memset(memory, 0, (size_t)count * bytes_each) : NULL;
}

static inline void* kpnc_copy(const void* from, int64_t count, size_t bytes_each) {
  void* memory = kpnc_allocate(count, bytes_each);
  return memory && count > 0 ? memcpy(memory, from, (size_t)count * bytes_each) : memory;
}

// How many cores this process may use.
static inline int kpnc_cores(void) {
#ifdef CPU_COUNT
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  const long online = KPNC_ONLINE_CORES();
  return online > 0 ? (int)online : 1;
}

// The number of threads, by the rule at kpnc_run.threads. `compiled` is the value of --threads, or 0.
static inline int kpnc_thread_count(const kpnc_run* run, int compiled) {
  const char* variable = getenv("KPNC_THREADS");
  long count = run ? run->threads : 0;
  if (count < 1 && variable) count = strtol(variable, NULL, 10);
  if (count < 1) count = compiled;
  if (count < 1) count = kpnc_cores();
  return count < KPNC_MOST_THREADS ? (int)count : KPNC_MOST_THREADS;
}

// Returns false if the system refuses the thread.
static inline bool kpnc_start_thread(pthread_t* thread, void* (*work)(void*), void* argument) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  size_t stack = 0;
  pthread_attr_getstacksize(&attributes, &stack);
  if (stack < KPNC_LEAST_STACK) pthread_attr_setstacksize(&attributes, KPNC_LEAST_STACK);
  const bool has_started = pthread_create(thread, &attributes, work, argument) == 0;
  pthread_attr_destroy(&attributes);
  return has_started;
}

// Runs `work` on `count` threads, the caller's among them, and waits for all. Returns how many ran, which is
// fewer if the system refuses some.
static inline int kpnc_run_on_threads(int count, void* (*work)(void*), void* argument) {
  pthread_t others[KPNC_MOST_THREADS];
  int started = 0;
  while (started + 1 < count && kpnc_start_thread(&others[started], work, argument)) ++started;
  work(argument);
  for (int at = 0; at < started; ++at) pthread_join(others[at], NULL);
  return started + 1;
}

// For the body of a loop that waits for another core.
static inline void kpnc_relax(void) {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

static inline int64_t kpnc_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

// Returns the status, after noting the message in `run`, which may be null.
static inline kpnc_status kpnc_report(kpnc_run* run, kpnc_status status, const char* message) {
  if (run) snprintf(run->message, sizeof run->message, "%s", message);
  return status;
}

static inline kpnc_status kpnc_report_no_memory(kpnc_run* run, const char* kind, const char* name) {
  if (!run) return KPNC_NO_MEMORY;
  run->failure = 0;
  snprintf(run->message, sizeof run->message, "there is not enough memory for %s%s", kind, name);
  return KPNC_NO_MEMORY;
}

// Reports an error of one of the kernel's functions. `failure` counts from 1, and is negated for a lack of
// memory.
static inline kpnc_status kpnc_report_failure(kpnc_run* run, int failure, const char* const* messages) {
  if (run) run->failure = failure;
  return kpnc_report(run, failure < 0 ? KPNC_NO_MEMORY : KPNC_FAILED, messages[abs(failure) - 1]);
}

// Reports a run that reached its end. `warning` is the number of one of the kernel's warnings, or 0.
static inline kpnc_status kpnc_report_success(kpnc_run* run, int warning, const char* const* messages) {
  return kpnc_report(run, KPNC_OK, warning ? messages[warning - 1] : "");
}

#endif
