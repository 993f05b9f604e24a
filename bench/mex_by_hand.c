// The loops of examples/sobel.m and bench/gauss_seidel.m in plain C, as a MEX file that takes the same
// arguments. Its second result is the seconds that the loops alone took.
#include <mex.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

// Sums of nine bytes cannot saturate an int16, so only the last step clamps.
static void sobel(long rows, long cols, const uint8_t p[restrict cols][rows],
                  uint8_t edges[restrict cols][rows]) {
  for (long j = 1; j < cols - 1; ++j) {
    for (long i = 1; i < rows - 1; ++i) {
      const int gx = p[j + 1][i - 1] + 2 * p[j + 1][i] + p[j + 1][i + 1] - p[j - 1][i - 1] - 2 * p[j - 1][i] -
                     p[j - 1][i + 1];
      const int gy = p[j - 1][i + 1] + 2 * p[j][i + 1] + p[j + 1][i + 1] - p[j - 1][i - 1] - 2 * p[j][i - 1] -
                     p[j + 1][i - 1];
      const int sum = abs(gx) + abs(gy);
      edges[j][i] = (uint8_t)(sum < 255 ? sum : 255);
    }
  }
}

static void gauss_seidel(long rows, long cols, double u[restrict cols][rows],
                         const double f[restrict cols][rows], long sweeps) {
  for (long sweep = 0; sweep < sweeps; ++sweep) {
    for (long j = 1; j < cols - 1; ++j) {
      for (long i = 1; i < rows - 1; ++i) {
        u[j][i] = 0.25 * (u[j][i - 1] + u[j][i + 1] + u[j - 1][i] + u[j + 1][i] - f[j][i]);
      }
    }
  }
}

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void mexFunction(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
  (void)nlhs;
  const long rows = (long)mxGetM(prhs[0]);
  const long cols = (long)mxGetN(prhs[0]);
  plhs[0] = nrhs == 1 ? mxCreateNumericMatrix(rows, cols, mxUINT8_CLASS, mxREAL) : mxDuplicateArray(prhs[0]);
  void* const result = mxGetData(plhs[0]);
  const double start = seconds_now();
  if (nrhs == 1) {
    sobel(rows, cols, mxGetData(prhs[0]), result);
  } else {
    gauss_seidel(rows, cols, result, mxGetData(prhs[1]), (long)mxGetScalar(prhs[2]));
  }
  plhs[1] = mxCreateDoubleScalar(seconds_now() - start);
}
