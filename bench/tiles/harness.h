// Fills a kernel's arrays, times one call and digests the results. bench/tiles/run writes the main function.
#include <stdlib.h>
#include <time.h>

#include "digest.h"

// Positive values, so that long runs meet no NaN and no subnormal.
#define FILLED(type, name, count, scale)                              \
  type* const name = malloc((size_t)(count) * sizeof(type));          \
  for (size_t at = 0; at < (size_t)(count); ++at) {                   \
    (name)[at] = (type)((double)(next_number() % 100 + 1) * (scale)); \
  }

// It keeps a factorisation stable.
#define WEIGHT_DIAGONAL(name, side) \
  for (size_t at = 0; at < (size_t)(side); ++at) (name)[at * (side) + at] += (side)

#define DIGEST(name, count) \
  for (size_t at = 0; at < (size_t)(count); ++at) add_to_digest("%f ", (double)(name)[at])

static unsigned next_number(void) {
  static uint32_t state = 1;
  state = state * 1664525u + 1013904223u;
  return state >> 12;
}

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
