// kpnc verify written_by_dead_code.c --param H=8 --param W=9 --target verilog --register u --video --device xc7
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
double kernel(int H, int W, int32_t a[H][W], int16_t u[H]) {
  const int N = H - 2, M = W - 2;
  int16_t s = 0;
  if (1 > u[0]) {
    u[0] = 1;
  } else {
    for (int j = 0 - 1; j >= 0; j -= 2) {
      a[0][0] = 1;
    }
  }
  return s;
}
