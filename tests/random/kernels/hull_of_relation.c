// kpnc analyze hull_of_relation.c --plain --stripe 3
#define MIN(x, y) ((x) < (y) ? (x) : (y))
void kernel(int H, int W, double a[H][W]) {
  const int N = H - 2, M = W - 2;
  for (int i = N - 2; i >= 0; i -= 1)
    for (int j = 0; j <= MIN(i + 2, N - 1); j += 1)
      if (j < 1 || 2 * j >= N) a[i][MIN(j + i, M)] += 1;
}
