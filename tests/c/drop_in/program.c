// A whole program around a scop. Its one argument is the distance from the input to the output.
#include <sizes.h>
#include <stdio.h>
#include <stdlib.h>

#include "smooth.h"

static real bias = 0.5f;

// The generated kernel would like this name too.
int smooth_run(void) { return __LINE__; }

static real smooth(int n, int m, int stride, const real* in, real* out) {
  int i, j = 0;
  real total = (real)n;
#pragma scop
  for (int round = 0; round < ROUNDS; round++)
    for (i = 1; i < n; i++)
      for (j = 0; j < m; j++) total += out[i * stride + j] = blend(in[(i - 1) * stride + j], bias) + GAIN;
#pragma endscop
  return total + (real)j + __LINE__;
}

int main(int argc, char** argv) {
  enum { kRows = 5, kColumns = 3, kStride = 8, kLength = (kRows - 1) * kStride + kColumns };
  const int distance = argc > 1 ? atoi(argv[1]) : 0;
  // The output's last row is short, so a kernel that touched whole rows would overrun the allocation.
  real* data = malloc((size_t)(distance + kLength) * sizeof *data);
  for (int at = 0; at < distance + kLength; at++) data[at] = (real)(at * at % 17);
  printf("%a %d\n", smooth(kRows, kColumns, kStride, data, data + distance), smooth_run());
  for (int at = 0; at < distance + kLength; at++) printf("%a\n", data[at]);
  free(data);
}
