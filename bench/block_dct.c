// The generated pipeline of examples/block_dct.m against the same calls in one loop.
#define _GNU_SOURCE
#include "../examples/block_dct.h"

#include "block_dct_run.h"
#include "kpnc_threads.h"
#include "median.h"

_Static_assert(block_dct_run_tokens_fit, "the pipeline was compiled for other token types");

enum { ROWS = 135, COLUMNS = 240, ROUNDS = 7 };

static void in_sequence(void) {
  Loss loss;
  no_loss(&loss);
  for (int32_t i = 1; i <= ROWS; ++i) {
    for (int32_t j = 1; j <= COLUMNS; ++j) {
      Block pixels, spectrum, levels, decoded;
      test_card(&i, &j, &pixels);
      forward_dct(&pixels, &spectrum);
      quantize(&spectrum, &levels);
      inverse_dct(&levels, &decoded);
      add_loss(&loss, &pixels, &decoded, &loss);
    }
  }
  print_loss(&loss);
}

// 0 threads means the plain loop.
static double milliseconds(int threads) {
  const int64_t start = kpnc_nanoseconds();
  if (threads == 0) {
    in_sequence();
  } else if (block_dct_run(ROWS, COLUMNS, &(kpnc_run){.threads = threads}) != KPNC_OK) {
    abort();
  }
  return (double)(kpnc_nanoseconds() - start) / 1e6;
}

static void* time_sequence(void* result) {
  *(double*)result = milliseconds(0);
  return NULL;
}

// The time for one image if two cores run the plain loop side by side and share nothing. Virtual cores need
// not be equally fast, nor independent, so no pipeline can beat this.
static double milliseconds_side_by_side(void) {
  double one, other;
  pthread_t thread;
  if (pthread_create(&thread, NULL, time_sequence, &other) != 0) abort();
  time_sequence(&one);
  pthread_join(thread, NULL);
  return 1 / (1 / one + 1 / other);
}

// Each run is set against a sequential one just before it, since a machine's speed drifts.
int main(void) {
  const int threads[] = {1, 2, 8};
  for (size_t at = 0; at < sizeof threads / sizeof *threads; ++at) {
    double sequential[ROUNDS], gains[ROUNDS], ceilings[ROUNDS];
    for (int round = 0; round < ROUNDS; ++round) {
      sequential[round] = milliseconds(0);
      gains[round] = sequential[round] / milliseconds(threads[at]);
      ceilings[round] = sequential[round] / milliseconds_side_by_side();
    }
    printf("block DCT, %d threads: %.2fx the sequential %.0f ms; two plain loops at once give %.2fx\n",
           threads[at], median(gains, ROUNDS), median(sequential, ROUNDS), median(ceilings, ROUNDS));
  }
}
