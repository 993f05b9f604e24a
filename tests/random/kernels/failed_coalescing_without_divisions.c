// kpnc verify failed_coalescing_without_divisions.c --target pthread --grain statement --plain --order a=rows --threads 1
#include <stdint.h>
double kernel(int H, int W, int32_t a[H][W], int32_t u[H], int32_t b[H][W]) {
  const int N = H - 2, M = W - 2;
  int32_t s = 0;
  s = a[2][M + 1];
  for (int i = N - 1; i >= 0; i -= 1) {
    a[i][1] += s;
  }
  for (int i = 0; i <= M - 1; i += 1) {
    for (int j = N - 1; j >= 0; j -= 1) {
      s += a[j + 2][M - i];
    }
  }
  return s;
}
