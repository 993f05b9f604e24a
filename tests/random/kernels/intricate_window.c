// kpnc verify intricate_window.c --target pthread --grain statement --plain --threads 8
#include <stdint.h>
#include <string.h>
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
double kernel(int H, int W, double a[H][W], double u[H]) {
  const int N = H - 2, M = W - 2;
  double s = 0;
  double b[H][W];
  memset(b, 0, sizeof b);
  double r = 0;
  for (int i = 0; i <= M - 2; i += 2) {
    for (int j = 0; j <= N - 2; j += 1) {
      for (int k = j; k <= N - 1; k += 2) {
        u[MIN(j + k, N)] += (((k + k + 1) % 3 != 0) ? b[k + 1][M - i] : -(s * r));
        a[2][M - i] = b[k][i + 2];
      }
      b[(j + j) / 2][i] = s;
    }
    for (int j = 1; j <= N - 1; j += 1) {
      if (j & 1) {
        r = b[j + 1][i];
        a[j + 2][i + 1] = ((j & 1) ? (u[MIN(j + j, N)] + u[N + 1] - u[j / 2]) : -MAX(b[j + 1][i], s));
      }
    }
  }
  return s;
}
