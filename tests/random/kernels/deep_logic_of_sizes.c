// kpnc verify deep_logic_of_sizes.c --target verilog --max H=24 --max W=19 --video --clock 100 --device ecp5
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
double kernel(int H, int W, int16_t a[H][W], int16_t u[H]) {
  const int N = H - 2, M = W - 2;
  int16_t s = 0;
  u[N + 1] = MAX(2, s);
  for (int i = N - 1; i >= 0; i -= 1) {
    for (int j = 1; j <= M - 1; j += 2) {
      a[i / 2][j + 2] += ((s <= a[i / 2][j]) ? a[i + 2][MIN(i + j, M)] : -s);
    }
  }
  return s;
}
