// kpnc verify bounded_by_unrolling.c --param H=10 --param W=3 --target verilog --rate a=1/24 --order a=rows --device ice40-hx8k
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
static double whole(double p) { return (int)(fabs(p) < 1e9 ? p : 0); }
static int slot(double p, int n) { return fabs(p) < 1e9 ? ((int)p % n + n) % n : 0; }
static double tally(double p) { static double total; return total = total / 2 + p; }
static double delay(double p) {
  static double ring[3] = {1, 2, 3};
  static int next;
  const double y = ring[next];
  ring[next] = p;
  next = (next + 1) % 3;
  return y;
}
double kernel(int H, int W, uint8_t a[H][W], uint8_t u[H]) {
  const int N = H - 2, M = W - 2;
  uint8_t s = 0;
  uint8_t v[W];
  memset(v, 0, sizeof v);
  typedef struct { double sum; int count; } tallied;
  tallied pair = {0, 1}, pairs[3] = {{1, 2}};
  int at = 0;
  for (int i = 0; i <= M / 2 - 1; i += M - 1 + 1) {
    for (int j = 1; j <= N - 1; j += 1) {
      for (int k = 0; k <= i; k += 1) {
        s = (int)whole(tally((a[j][(i + k) / 2] + a[MAX(j - 1, 0)][(k * j + 1) % W] - a[MIN(k + k, N)][at % W])));
      }
    }
  }
  u[at % H] += (s + s);
  if (s <= a[N + 1][1]) {
    for (int i = N - 1; i >= 0; i -= 1) {
      for (int j = slot(s, N); j <= MIN(i + 2, N - 1); j += 1) {
        { int n = slot(u[j / 2], 3) + 1, t[n]; for (int q = 0; q < n; q++) t[q] = q * q; at += t[at % n]; }
      }
    }
    for (int i = 1; i <= N - 1; i += 1) {
      if (u[i + 1] <= 6) {
        { int passes1 = 0; do {
          s += ((u[MAX(i - 1, 0)] / 3 - a[(i + i) / 2][1]) / 3 - (i + a[i][1]));
        } while (++passes1 < 3 && (i == 1)); }
        for (int j = slot(a[i][0], N); j <= MIN(i + 2, N - 1); j += 1) {
          pair = pairs[slot(a[j][M + 1], 3)];
          for (int k = 1; k <= M - 1; k += M - 1 + 1) {
            { int passes1 = 0; while ((j > 2) && passes1++ < 3) {
              a[k % 2][M - k] = (a[j + 2][(k + k) / 2] + a[j / 2][(k + k) / 2] - a[j / 2][(k * i + 1) % W]);
            } }
          }
        }
      }
    }
  } else {
    for (int i = slot(s, N); i <= slot(s, N); i += 1) {
      for (int j = i + 1; j <= slot(s, N); j += 1) {
        if (v[at % W] <= s) {
          for (int k = 1; k <= M - 2; k += M - 1 + 1) {
            { int passes1 = 0; while ((i > 2) && passes1++ < 3) {
              { int n = slot(s, 3) + 1, t[n]; for (int q = 0; q < n; q++) t[q] = q * q; at += t[at % n]; }
            } }
          }
        } else {
          { int passes1 = 0; do {
            s = (int)whole(delay((v[slot(s, W)] + j)));
          } while (++passes1 < 3 && (j == 1)); }
        }
      }
    }
  }
  return s;
}
