// A kernel for each construct that the C front end reads. Every function that is not static is one.
// clang-format off
#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define EACH(i, n) for (int i = 0; i < (n); i++)
enum { TAPS = 3 };
typedef float sample;
typedef double pair[2];

// Loops

void strides(int n, int m, double a[n][m]) {
  for (int i = n - 1; i > 0; i -= 2)
    for (int j = i % 3; j <= m - 1; j = j + 3) a[i][j] += a[i - 1][j];
}
void two_conditions(int n, int m, double a[n][m]) {
  for (int i = 0; n > i && i < m; ++i)
    for (int j = 0; j != m; j++) a[i][j] = i - j;
}
void scaled_condition(int n, int m, double a[n]) {
  for (int i = 0; 2 * i + 1 < n; i++) a[2 * i] -= a[2 * i + 1] * m;
}
void unsigned_counters(unsigned n, size_t m, double a[n][m]) {
  for (unsigned i = 0; i + 1 < n; i++)
    for (size_t j = m; j-- > 0;) a[i][j] += a[i + 1][m - 1 - j];
  for (size_t j = m - 1; j < m; j--) a[0][j] *= j;
  for (unsigned i = 0; i < n; i++)
    if (i - 1 < n / 2) a[i][0] = i - 2u;
}
void narrow_counter(int n, int m, int a[n]) {
  for (uint8_t i = 0; i < n; i++) a[i] = (int8_t)(i * 50 + m);
}
void while_loops(int n, int m, double a[n], double b[m]) {
  int i = 0;
  while (i < n) {
    a[i] *= 2;
    i += 2;
  }
  int k = 0;
  do b[k] += i; while (++k < m);
  while (n--) a[n] += 1;
}
void missing_parts(int n, int m, double a[n]) {
  int i = 1;
  for (; i < n; i++) a[i] += a[i - 1];
  for (i = 0;; i++) {
    if (i >= n || i == m) break;
    a[i] -= 1;
  }
  a[0] = i;
}
void jumps(int n, int m, double a[n][m]) {
  if (m < 2) return;
  EACH(i, n) EACH(j, m) {
    if (j == i) continue;
    a[i][0] += 1;
    if (j > i + 1) break;
    if (a[i][j] < 0) continue;
    a[i][j] = sqrt(a[i][j]);
  }
}
void two_counters(int n, int m, double a[n]) {
  for (int i = 0, j = n - 1; i < j; i++, j--) {
    double t = a[i];
    a[i] = a[j] + m;
    a[j] = t;
  }
}
void counters_afterwards(int n, int m, int a[n], int out[3]) {
  int i, j = 7, k = 0;
  for (i = 0; i + 2 <= n; i += 2)
    for (j = i; j < m; j += 3) k = j;
  for (; i < n; i++) a[i] = 0;
  out[0] = i, out[1] = j, out[2] = k;
}
void blocked(int n, int m, double a[n][m]) {
  const int block = 4;
  for (int ii = 0; ii < n; ii += block)
    for (int i = ii; i < (ii + block < n ? ii + block : n); i++) a[i][0] += ii;
}
void levels(int n, int m, double a[n]) {
  for (int step = 1; step < 8; step *= 2)
    for (int i = 0; i + step < n; i += 2 * step) a[i] += a[i + step] * m;
}

// Induction variables

void running_index(int n, int m, double a[n][m], double out[n * m]) {
  int k = 0;
  EACH(i, n) EACH(j, m) out[k++] = a[n - 1 - i][j];
}
void running_row(int n, int m, double a[n * m]) {
  for (int i = 0, row = 0; i < n; i++, row += m)
    for (int k = row + 1; k < row + m; k++) a[k] += a[k - 1];
}
void cycles(int n, int m, double a[n], double ring[3], double two[2]) {
  int slot = 0, side = 1;
  EACH(i, n) {
    ring[slot] += a[i] * m;
    if (++slot == 3) slot = 0;
    two[side] -= two[1 - side];
    side ^= 1;
  }
  a[0] = slot;
}
void trailing(int n, int m, double x[n], double area[1]) {
  for (int i = 0, j = n - 1; i < n; j = i++) area[0] += x[i] * x[j] + m;
}

// Subscripts and pointers

void periodic(int n, int m, double a[n], double b[n]) {
  EACH(i, n) b[i] = a[(i + 1) % n] - a[(i + n - 1) % n] + a[abs(i - n / 2)] + a[i & ~1] + a[i >> 1] + m % 3;
  EACH(i, n) a[(i + n - 2) % n] += (i - 2) % n + (i + 1) / n;
}
void flat_stencil(int n, int m, const float *in, float *restrict out) {
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < m - 1; x++) {
      int at = y * m + x;
      out[at] = in[at - m] + in[at + m] + in[at + 1] + in[(y - 1) * m + x - 1];
    }
}
void flat_padded(int n, int m, int d[(n + 1) * (m + 1)]) {
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++) d[i * (m + 1) + j] = d[(i - 1) * (m + 1) + j] ^ d[i * (m + 1) + j - 1];
}
void flat_channels(int n, int m, uint8_t *rgb, uint8_t grey[n * m]) {
  EACH(y, n) EACH(x, m) EACH(c, 3) grey[y * m + x] += rgb[(y * m + x) * 3 + c] >> 2;
}
void flat_cube(size_t n, size_t m, double *a) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < m; j++)
      for (size_t k = 1; k < n; k++) a[(i * m + j) * n + k] += a[i * m * n + j * n + k - 1];
}
void flat_halved(int n, int m, float *a, float *half) {
  int w = m / 2;
  EACH(y, n / 2) EACH(x, w) half[y * w + x] = a[2 * y * m + 2 * x] + a[(2 * y + 1) * m + 2 * x + 1];
}
void flat_transpose(int n, int m, double a[n * m], double t[n * m]) {
  for (int k = 0; k < n * m; k++) t[k] = k;
  EACH(i, n) EACH(j, m) t[j * n + i] += a[i * m + j];
  for (int k = 1; k < m * n; k++) a[k] += a[k - 1] + k / m;
}
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
void flat_clamped_row(int n, int m, int b[n * m]) {
  for (int i = 0; i < n - 2; i++)
    for (int j = 1; j <= m - 2; j++)
      if (i < 1 || 2 * j >= n - 2) b[LESSER(i + i, n - 2) * m + j / 2] += j;
}
void flat_chroma(int n, int m, const uint8_t *u, int b[n][m]) {
  if (m % 2) return;
  EACH(y, n) EACH(x, m) b[y][x] = LESSER(u[(y >> 1) * (m >> 1) + (x >> 1)], 200);
}
void flat_pixels(int n, int m, uint8_t *rgb, uint8_t *grey, int ends[2]) {
  int at, left = n * m;
  for (at = 0; at < n * m * 3 - 2; at += 3) rgb[at] ^= rgb[at + 2];
  while (left--) *grey++ += left;
  ends[0] = at, ends[1] = left;
}
void flat_backwards(int n, int m, double *a, double *b, double *c) {
  for (int k = n * m - 1; k > 0; k--) a[k] -= a[k - 1];
  for (int k = n * m; --k >= 0;) b[k] += k;
  for (size_t k = (size_t)n * m; k-- > 0;) c[k] *= k;
}
void flat_even_rows(int n, int m, int b[n * m]) {
  for (int i = 0; i < n; i += 2)
    EACH(j, m) b[i / 2 * m + j] += b[i * m + j / 2];
}
void flat_even_rows_padded(int n, int m, int b[n * 2 * m]) {
  for (int i = 0; i < n; i += 2)
    EACH(j, 2 * m) b[i / 2 * (2 * m) + j] += b[i * 2 * m + j / 2];
}
void walking_pointers(int n, int m, const sample *x, sample *y) {
  EACH(i, n) {
    sample sum = 0;
    for (const sample *p = x + i * m; p < x + (i + 1) * m; ++p) sum += *p;
    *y++ = sum;
  }
}
void views(int n, int m, double *flat, double a[n][m], pair p[n]) {
  double (*rows)[m] = (double (*)[m])flat;
  double *all = &a[0][0];
  EACH(i, n) {
    const double *row = a[i];
    EACH(j, m) rows[i][j] = row[j] + all[i * m] + *(*(a + i) + j);
    p[i][1] = i[p][0];
  }
}
void whole_arrays(int n, int m, double a[n][m], double b[n][m], int flags[n]) {
  double next[n][m];
  memset(next, 0, sizeof next);
  memset(flags, 0xff, n * sizeof(int));
  EACH(i, n) memcpy(next[i], a[n - 1 - i], sizeof(double) * m);
  memcpy(b, next, (size_t)n * m * sizeof(double));
}
void delay_line(int n, int m, float x[n], float z[m + 2]) {
  EACH(i, n) {
    memmove(z + 1, z, (m + 1) * sizeof *z);
    z[0] = x[i];
    memmove(z + i % 3, z + 1, m * sizeof *z);
  }
}
void allocated(int n, int m, double *a, double sums[m]) {
  if (!a || sums == NULL) return;
  double *copy = NULL, *totals = calloc(m, sizeof *totals);
  copy = (double *)malloc(n * m * sizeof(double));
  if (!copy) return;
  EACH(i, n) EACH(j, m) totals[j] += copy[i * m + j] = a[i * m + j];
  EACH(i, n) EACH(j, m) a[i * m + j] = copy[(n - 1 - i) * m + j] - totals[j];
  memcpy(sums, totals, m * sizeof *sums);
  free(copy);
  free(totals);
}

// Data

static const int kWeights[TAPS][TAPS] = {{1, 2}, {[2] = 4}, {1, -2, 1}};
static const uint8_t kCurve[] = {0, 3, 5, 9, 20, 50, 90, 255};

void tables(int n, int m, uint8_t a[n][m], int out[n]) {
  int counts[4] = {n, 1};
  for (int i = 0; i + TAPS <= n; i++)
    for (int k = 0; k < TAPS; k++) out[i] += kWeights[k][i % 3] * a[i + k][0] + counts[i % 4]++;
  EACH(j, m) a[0][j] = kCurve[a[0][j] & 7] + kWeights[1][2];
}
static int across[] = {0, 1, 0, -1};

void neighbours(int n, int m, double a[n][m]) {
  int down[] = {1, 0, -1, 0};
  EACH(i, n - 1) EACH(j, m - 1)
    if ((i > 0) & (j > 0))
      EACH(d, 4) a[i][j] += a[i + down[d]][j + across[d]];
}
struct header { int kind, fields[4]; };
#define THIRD_FIELD __builtin_offsetof(struct header, fields[2])

void declarations(int n, int m, long a[n]) {
  int replaced[2][2] = {{1, 2}, {3, 4}, [0] = {9}}, excess[2] = {1, 2, 3, [0] = 5};
  int width;
  width = m + 1;
  typedef int row[width];
  row rows[n];
  __typeof__(n + 1) typed[m];
  int i;
  for (i = ({ int one = 1; one - 1; }); i < n;) {
    a[i] = replaced[0][i % 2] + 10 * excess[i % 2] + 100 * THIRD_FIELD + 1000 * (sizeof rows + sizeof typed);
    i++;
  }
}
void promotions(int n, int m, int8_t s[n], uint16_t u[n], uint32_t w[n], int64_t l[n], float f[n]) {
  EACH(i, n) {
    w[i] = w[i] * 2654435761u + (s[i] < w[i]) + i * 40503u;
    l[i] += w[i] / -3 + s[i] % 5 - (u[i] >> 3) + (l[i] << 2) + (uint64_t)(unsigned)(i - m);
    u[i] = ~u[i] * f[i] / 64;
    f[i] += 0.1;
    s[i] *= f[i] > 1 ? 1.5 : !s[i];
    bool odd = w[i] & 256;
    w[i] >>= odd + 'b' - 'a';
  }
}
void shifts_into_the_sign(int n, int m, int a[n][m], int64_t b[n]) {
  EACH(i, n) {
    b[i] = (i << 28 >> 28) + ((uint32_t)(i << 29) >> 29) + ((int64_t)i << 60 >> 60);
    EACH(j, m) a[i][j] = (i << 28 < 0) + 2 * ((i * m + j) << 28 < 0);
  }
}
void wrapping_products(unsigned n, unsigned m, unsigned a[n][m]) {
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = 0; j < m; j++) a[i][j] = (i * m * 400000000u + j) / m;
}
void side_effects(int n, int m, int a[n], int b[n]) {
  int t = m, seen = 0;
  EACH(i, n) {
    b[i] = a[i]++ + (t += 2);
    if ((t = b[i] % 7) > 2 && seen++ < 3) a[i] = seen;
    a[i] += t > 0 ? b[i]-- : (t = 5, t * t);
    a[i] < 0 || (b[i] = 1);
  }
}
void mixed_tests(int n, int m, double a[n]) {
  EACH(i, n) {
    if (i > 0 && a[i - 1] > a[i]) a[i] = a[i - 1];
    if (i + m >= n || a[i + m] < 0) a[i] += 1; else a[i + m] = -a[i];
  }
}
void switches(int n, int m, int a[n]) {
  EACH(i, n) {
    switch (i % 4) {
      case 0: a[i] += m;
      case 1: { a[i] *= 2; break; }
      default: a[i] = a[i - 1];
    }
    switch (a[i] & 3) { case 2: continue; case 3: a[i] = 0; break; }
    a[i]--;
  }
}
void maths(int n, int m, double x[n], float y[n], long r[n]) {
  assert(m > 0);
  EACH(i, n) {
    y[i] = fmaxf(sinf(y[i]), fabsf(y[i])) + powf(2, y[i]) + (isnan(sqrt(x[i])) ? 1 : 0);
    r[i] = lround(x[i] * 3) + labs(r[i]) + (x[i] < INFINITY);
    x[i] = fmod(x[i], 1.5) + atan2(x[i], m) + floor(M_PI * x[i]);
  }
}
// gcc's bits here are not the C library's.
void maths_by_the_compiler(int n, int m, double x[n][m], double known[3], float single[2]) {
  known[0] = tanh(0.7), known[1] = cbrt(3.3), known[2] = sinh(log10(3.3));
  single[0] = tanhf(0.7f), single[1] = log10f(3.3f);
  EACH(i, n) EACH(j, m) EACH(k, 100) {
    const double y = x[i][j] + 0.37 * k;
    x[i][j] += 1e16 * (pow(y, 2) - y * y) + 1e16 * (pow(y, -1) - 1 / y);
  }
}
double returns_a_value(int n, int m, const double a[n], double gain) {
  gain *= m;
  if (n < 2) return gain;
  double sum = 0;
  EACH(i, n) sum += a[i] * gain;
  return sum / n;
}

// Helper functions

static int smaller(int a, int b) { return a < b ? a : b; }
static int mirrored(int i, int n) {
  if (i < 0) i = -i - 1;
  if (i >= n) i = 2 * n - 1 - i;
  return i;
}
static double at(const double *a, int m, int i, int j) { return a[i * m + j]; }
static double dot(int n, const double *x, const double *y) {
  double sum = 0;
  EACH(i, n) sum += x[i] * y[i];
  return sum;
}
static void exchange(double *a, double *b) { double t = *a; *a = *b; *b = t; }
static int collatz(unsigned x) {
  int steps = 0, seen[4] = {0};
  for (x = x % 100 + 1; x != 1; steps++) {
    seen[x % 4]++;
    if (x % 2 == 0) { x /= 2; continue; }
    do x = 3 * x + 1; while (x % 2);
  }
  return steps * seen[1] + smaller(seen[3], kCurve[steps % 8]);
}
static int low_byte(c) signed char c; { return c; }
static int shrunk(int x) {
  while (x > 1000 || x < -1000) x /= 2;
  return low_byte(x * 50);
}

void helpers_in_bounds(int n, int m, double a[n * m], double b[n]) {
  EACH(i, n)
    for (int j = 0; j < smaller(m, i + 1); j++) b[i] += at(a, m, mirrored(i - 1, n), j);
}
void helpers_on_arrays(int n, int m, double a[n][m], double g[n][n]) {
  double carry = 1;
  EACH(i, n) EACH(j, n) g[i][j] = dot(m, a[i], a[j]) - dot(m, a[0], &a[j][0]);
  EACH(i, n) if (g[i][0] > carry) exchange(&g[i][0], &carry);
}
void helpers_on_data(int n, int m, int a[n]) {
  EACH(i, n) a[i] = a[i] > m ? collatz(a[i]) : smaller(a[i], i);
  a[0] = shrunk(a[0] + 3);
}

void swapped_buffers(int n, int m, double* a, double* b) {
  EACH(t, m) {
    const double edge = a[0];
    for (int i = 1; i < n; i++) b[i] = 0.5 * (a[i - 1] + a[i]) + edge;
    double* spare = a;
    a = b;
    b = spare;
  }
  EACH(i, n) a[i] -= 2 * b[i];
}
void three_buffers(int n, int m, double u[n][4], double v[n][4]) {
  double scratch[n][4], (*past)[4] = u, (*now)[4] = v, (*next)[4] = scratch, (*spare)[4];
  for (int t = m; t > 1; t--) {
    EACH(i, n) EACH(j, 4) next[i][j] = 2 * now[n - 1 - i][j] - past[i][3 - j];
    spare = past, past = now, now = next, next = spare;
  }
  EACH(i, n) EACH(j, 4) u[i][j] = now[i][j] + j;
}
void copied_back(int n, int m, double a[n]) {
  double scratch[n], *now = a, *next = scratch;
  EACH(t, m) {
    EACH(i, n) next[i] = now[n - 1 - i] + i;
    double* spare = now;
    now = next, next = spare;
  }
  if (now != a) EACH(i, n) a[i] = now[i];
}
void swapped_halves_and_subscripts(int n, int m, double a[2 * n], double b[2][n]) {
  double *from = a, *to = a + n;
  int old = 0, fresh = 1;
  EACH(t, m) {
    EACH(i, n) to[i] += from[n - 1 - i], b[fresh][i] += b[old][i] * t;
    double* spare = from;
    from = to, to = spare;
    const int other = old;
    old = fresh, fresh = other;
  }
  from[0] = b[old][0];
}
void buffers_by_parity(int n, int m, double a[n], double b[n]) {
  EACH(t, m) {
    double *from = t % 2 ? b : a, *to;
    if (t % 2) to = a; else to = b;
    EACH(i, n) to[i] = from[n - 1 - i] + t;
  }
}
void cascade(int n, int m, const float *in, float *out, float gains[m]) {
  EACH(stage, m) {
    float *to = out;
    EACH(i, n) *to++ = *in++ * gains[stage] + i;
    in = out;
  }
  out[0] += in[n - 1];
}

// Integers that wrap round

static const int16_t wave[8] = {0, 7, 10, 7, 0, -7, -10, -7};
void coarse_phase(int n, int m, const int rom[4], int y[n]) {
  uint32_t phase = 0;
  EACH(k, n) {
    y[k] += rom[phase >> 30] * wave[phase / 0x20000000] + rom[phase >> 31];
    phase += 0x60000000u;
  }
  y[0] += rom[phase >> 30];
}
void fine_phase(int n, int m, int y[n]) {
  uint32_t phase = 5;
  uint64_t wide = 0;
  int32_t offset = 0;
  EACH(k, n) {
    y[k] += wave[phase >> 29] * wave[wide >> 61] + wave[(offset >> 29) + 4];
    phase += 0x9E3779B9u, wide += 0x6000000000000000u;
    offset = (int32_t)((uint32_t)offset + 0x30000001u);
  }
}
void narrowed_by_cast(int n, int m, const int ring[256], int y[n]) {
  int at = 200;
  EACH(k, n) {
    y[k] = ring[at];
    at = (uint8_t)(at + 100);
  }
  at = 200;
  EACH(k, 9) {
    y[0] += ring[at] * k;
    const uint8_t next = at + 100;
    at = next;
  }
}
void wrapping_beside_the_counter(int n, int m, int y[n]) {
  uint8_t at = 250;
  for (int k = 0; k < n && at != 4; k++, at = at + 1) y[k] += at;
  uint32_t phase = 0;
  EACH(i, n) EACH(j, m) y[i] += wave[phase >> 29], phase += 0x20000000;
  phase = m;
  EACH(i, n) y[i] *= wave[phase >> 29], phase += 0x20000000;
}
void wrapping_counters(int n, int m, int a[256]) {
  for (unsigned char at = 250; at != 6; at++) a[at] += n;
  for (uint8_t at = 9; at < 10; at--) a[at] *= 2;
  for (int8_t at = 120; at > 0; at += 3) a[at] -= m;
  for (uint8_t at = 0; at < 250; at += 100) a[at] += a[255 - at];
  uint16_t last = 65530;
  do a[last & 255] ^= 5; while (++last);
  for (uint32_t phase = 0x40000000; phase != 0; phase += 0x40000000) a[phase >> 24]++;
  for (uint32_t phase = 0; phase < 0xC0000000; phase += 0x12345678) a[phase >> 24]--;
  a[last]++;
}
void rows_by_symbolic_step(int n, int m, int y[n]) {
  for (int at = 0, k = 0; at < n * m; at += m, k++) y[k] += at;
}
void head_to_tail(int n, int m, int ring[256]) {
  int count = 0;
  for (uint8_t at = n; at != (uint8_t)m; at++) ring[at] += count++;
}
void arguments_as_counters(int n, int m, int i, int j, int a[n][m]) {
  for (i = 0; i < n; i++)
    for (j = 0; j < m; j++) a[i][j] += i - j;
}

// Named constants

static const int is_on = !0;
static const int flags[3] = {1 && 2, 0 || 0, 5};
static const int bias = 3;
static int first_digit_flag(int x) {
  while (x > 9) x /= 10;
  return flags[x & 1] + 7 * is_on;
}
static int plus_pointed(int x, const int* at) { return x + *at; }
void logical_constants(int n, int m, int a[n]) { EACH(i, n) a[i] = first_digit_flag(a[i]) + m; }
void address_of_constant(int n, int m, int a[n]) { EACH(i, n) a[i] = plus_pointed(m, &bias) + bias * i; }
