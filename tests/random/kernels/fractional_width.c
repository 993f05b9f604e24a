// kpnc verify fractional_width.c --target pthread --grain statement --stripe 2 --threads 8
#include <stdint.h>
#define MIN(x, y) ((x) < (y) ? (x) : (y))
void kernel(int H, int W, int16_t a[H * W], int16_t u[H]) {
  const int N = H - 2, M = W - 2;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j += 2)
      for (int k = j; k <= MIN(j + 2, M - 1); k++) {
        a[MIN(k + j, N) * W + k] += 1;
        a[0] = u[0];
      }
}
