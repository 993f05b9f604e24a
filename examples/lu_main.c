// Calls lu, whether that is examples/lu.c or the drop-in that kpnc makes of it.
#include <stdio.h>

void lu(int n, double a[n][n]);

enum { kSize = 500 };
static double a[kSize][kSize];

int main(void) {
  for (int i = 0; i < kSize; i++)
    for (int j = 0; j < kSize; j++) a[i][j] = i == j ? kSize : 1.0 / (1 + i + j);
  lu(kSize, a);
  printf("the last pivot is %a\n", a[kSize - 1][kSize - 1]);
  return 0;
}
