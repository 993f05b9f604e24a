// The generated pipeline of examples/block_dct.m against the same calls in one loop.
#define _GNU_SOURCE
#include "../examples/block_dct.h"

#include "block_dct_run.h"
#include "kpnc_threads.h"

_Static_assert(block_dct_run_tokens_fit, "the pipeline was compiled for other token types");

enum { ROWS = 135, COLUMNS = 240, ROUNDS = 5 };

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

int main(void) {
  const int threads[] = {0, 1, 2, 8};
  enum { BUILDS = sizeof threads / sizeof *threads };
  double best[BUILDS];
  for (int round = 0; round < ROUNDS; ++round) {
    for (int at = 0; at < BUILDS; ++at) {
      const double taken = milliseconds(threads[at]);
      if (round == 0 || taken < best[at]) best[at] = taken;
    }
  }
  printf("block DCT, sequential  %6.1f ms\n", best[0]);
  for (int at = 1; at < BUILDS; ++at) {
    printf("block DCT, %d threads   %6.1f ms, %.2fx\n", threads[at], best[at], best[0] / best[at]);
  }
}
