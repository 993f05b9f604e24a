// kpnc verify doubling_divisions_in_delays.c --target pthread --grain statement --plain --stripe 4 --classifier paper --threads 2
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
static double whole(double p) { return (int)(fabs(p) < 1e9 ? p : 0); }
static float fold_single(float p, float q) {
  if (q > p) return q - p;
  return p;
}
double kernel(int H, int W, float a[H * W], float u[H], float b[H][W]) {
  const int N = H - 2, M = W - 2;
  int16_t s = 0;
  float v[W];
  memset(v, 0, sizeof v);
  if (a[(0) * W + M + 1] > a[(N + 1) * W + 2]) {
    for (int i = 0; i <= N - 1; i += 1) {
      for (int j = i + 1; j <= MIN(i + 2, N - 1); j += 1) {
        a[(j) * W + i % 3] = u[N + 1];
        s += s;
      }
    }
  }
  for (int i = 0; i <= N - 1; i += 3) {
    for (int j = 0; j <= N - 1; j += 2) {
      v[M + 1] += (fold_single(whole(0), v[2]) / 3 - (whole(v[0]) / 3 - j));
      for (int k = 0; k <= M - 1; k += 1) {
        b[(i + j) / 2][k] = ((v[k / 2] + s) + fold_single(u[i], u[j + 1]));
      }
    }
  }
  return s;
}
