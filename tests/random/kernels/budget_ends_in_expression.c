// kpnc verify budget_ends_in_expression.c --target pthread --grain statement --stripe 4 --order a=rows --classifier ilp --threads 3
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
static double whole(double p) { return (int)(fabs(p) < 1e9 ? p : 0); }
static double opposite(double p) { return 0 - p; }
double kernel(int H, int W, double a[H][W], double u[H]) {
  const int N = H - 2, M = W - 2;
  double s = 0;
  for (int i = 1; i <= M - 2; i += 1) {
    u[MIN(i + i, N)] = ((u[i % 2] * 3) + (s + s - s));
  }
  for (int i = 0; i <= N - 1; i += 1) {
    if ((i + i + 1) % 3 != 0) {
      u[i] += (whole(a[i / 2][0]) / 3 - s);
      u[(i + i) / 2] = MAX(whole(opposite(a[i + 1][M + 1])), u[N - i]);
      u[i] += (s + s - s);
    }
  }
  return s;
}
