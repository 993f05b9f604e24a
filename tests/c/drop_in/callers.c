// Calls one kernel from several threads at once, on shared input and their own output.
#include <pthread.h>
#include <stdio.h>

enum { N = 40, CALLERS = 4, CALLS = 3 };

// A parallel nest with a scalar for each thread, then a pipeline of tiles.
void relax(int n, const double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      double sum = b[i][j];
      for (int k = 0; k < n; k++) sum += a[i][k] * a[k][j];
      b[i][j] = sum / n;
    }
  }
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) b[i][j] = (b[i - 1][j] + b[i][j - 1] + b[i][j]) / 3;
}

static double input[N][N], outputs[CALLERS][N][N];

static void* call(void* output) {
  for (int turn = 0; turn < CALLS; turn++) relax(N, (const double(*)[N])input, output);
  return NULL;
}

int main(void) {
  for (int at = 0; at < N * N; at++) input[at / N][at % N] = at * at % 17 / 7.0;
  pthread_t callers[CALLERS];
  for (int at = 0; at < CALLERS; at++) {
    outputs[at][1][1] = at;
    if (pthread_create(&callers[at], NULL, call, outputs[at]) != 0) return 1;
  }
  for (int at = 0; at < CALLERS; at++) {
    pthread_join(callers[at], NULL);
    for (int element = 0; element < N * N; element++) printf("%a\n", outputs[at][element / N][element % N]);
  }
}
