// A kernel for each construct that only regions can hold. Every function that is not static is one, and is
// valid for any data.
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void histogram(int n, int m, const int level[n][m], unsigned count[16], double weight[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      count[level[i][j] & 15]++;
      weight[(unsigned)level[i][j] % n] += j;
    }
}

void not_affine(int n, int m, const double a[n][n], double packed[n * n], double ring[m]) {
  int at = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j += m) packed[at++] = a[i][j];
  for (int k = 0; k * k < n; k++) ring[k % m] += a[k * k][k];
  for (int step = 1; step < n; step *= 2) packed[step] -= 1;
}

void guarded_reads(int n, const int a[n], int out[n]) {
  for (int i = 0; i < n; i++) {
    const int k = a[i];
    out[i] = k >= 0 && k < n && a[k] > 0 ? a[k] : k < 0 || k >= n ? -1 : a[n - 1 - k];
  }
}

void counters_after_loops(int n, int m, const int a[n][m], long out[12]) {
  int i, j;
  for (i = 0; i < n; i++)
    if (a[i][0] > 20) break;
  out[0] = i;
  for (j = m - 1; j >= 0 && a[0][j] < 30; j -= 2) out[1] += j;
  out[2] = j;
  for (i = a[0][0] & 7, j = i; i + 2 <= n; i += 3, j--) out[3] += j;
  out[4] = i * 100 + j;
  uint8_t at;
  for (at = 250 + (a[0][0] & 3); at != 6; at++) out[5] += at;
  for (at = a[0][0]; at < 200; at += 7) out[6]++;
  out[7] = at;
  size_t k;
  for (k = (size_t)(a[0][0] % 4) - 1; k < (size_t)n; k++) out[8] += a[k][0];
  out[9] = (long)k;
  unsigned down = n;
  while (down > 0) {
    out[10] = out[10] % 1000 * 3 + down;
    down--;
  }
  for (unsigned u = n - 1; u < (unsigned)n; u--) out[11] += u + down;
}

void bounds_that_move(int n, int a[n], int out[2]) {
  int end = n;
  for (int i = 0; i < end; i++)
    if (a[i] < 0) a[i--] = a[--end];
  out[0] = end;
  a[0] = 5;
  for (int i = 0; i < a[0] && i < 9; i++) a[i % n] += i & 1;
  while (n-- > 1) out[1] ^= a[n];
}

double search(int n, int m, const double a[n][m]) {
  for (int i = 0; i < n; i++) {
    int j = 0;
    do {
      if (a[i][j] < -4) continue;
      if (a[i][j] > 7) return i * 100 + j;
      if (a[i][j] > 5) break;
    } while (++j < m);
  }
  return -1;
}

void jumps(int n, int m, const int a[n][m], int out[n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) {
      if (a[i][j] > 40) goto next_row;
      if (a[i][j] < -48) goto done;
      if (a[i][j] & 1) {
        if (a[i][j] & 2) continue;
        out[i] ^= 8;
      }
      out[i] ^= j;
    }
    if (a[i][0] & 4) goto odd;
    out[i] ^= 256;
  next_row:
    out[i] ^= 512;
  odd:;
  }
  out[0] = 0;
done:
  out[0] ^= 1;
}

void switches(int n, int a[n], unsigned out[n]) {
  for (int i = 0; i < n; i++) {
    switch (a[i]++ & 15) {
      int shared;
      case 0:
        if (i & 1) break;
        out[i] += 1;
      case 1 ... 4: out[i] += 10; break;
      default: shared = i * 3; out[i] += shared;
      case 7:
        if (i & 2) continue;
        out[i] += 1000;
        break;
      case 9: goto skip;
    }
    out[i] *= 3;
  skip:;
  }
}

typedef struct {
  float re, im;
} phasor;
typedef struct {
  phasor pole[2];
  short taps[3];
  int count;
} section;

static phasor times(phasor a, phasor b) {
  a = (phasor){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  return a;
}
static void push(section* s, short tap) { s->taps[s->count++ % 3] = tap; }
static const section kSections[] = {
    {{{0.5f, 0.25f}, {.im = 1}}, {1, 2, 3}, 4}, [2] = {.taps[1] = 7, 9, 1}, {1, 2, 3}};

void structs(int n, const short x[n], float y[n][3]) {
  phasor z = {1};
  section bank[2] = {kSections[0], {.pole = {z, {0, -1}}}};
  for (int i = 0; i < n; i++) {
    section* s = x[i] > 0 ? bank : &bank[1];
    push(s, x[i]);
    z = times(z, s->pole[i & 1]);
    const section kept = x[i] & 2 ? *s : kSections[x[i] & 3];
    if (x[i] & 4) bank[0] = bank[1];
    y[i][0] = z.re + times(z, kept.pole[0]).im;
    y[i][1] = kept.taps[0] + kept.taps[1] * 3 + (s == bank);
    y[i][2] = kept.count + kSections[x[i] & 3].pole[1].re;
  }
}

static void* checked(size_t bytes) {
  void* memory = malloc(bytes);
  if (!memory) {
    fprintf(stderr, "no memory\n");
    exit(1);
  }
  return memory;
}
static float* floats(int n) { return checked(n * sizeof(float)); }

void allocators(int n, float x[n]) {
  float *copy = floats(n), *other = floats(2 * n);
  int* count = calloc(4, sizeof *count);
  if (count == NULL) return;
  for (int i = 0; i < n; i++) copy[i] = other[2 * i] = x[i];
  for (int i = 0; i < n; i++) x[i] = copy[n - 1 - i] - other[2 * i] + count[x[i] > 0]++;
  free(copy);
  free(other);
  free(count);
}

typedef struct link {
  struct link* next;
  int value;
} link;

void blocks_in_loops(int n, int m, int a[n][m]) {
  int** rows = malloc(n * sizeof(int*));
  link* head = NULL;
  for (int i = 0; i < n; i++) {
    rows[i] = malloc(m * sizeof(int));
    memcpy(rows[i], a[i], sizeof a[i]);
    link** at = &head;
    while (*at && (*at)->value < a[i][0]) at = &(*at)->next;
    link* made = checked(sizeof *made);
    *made = (link){*at, a[i][0]};
    *at = made;
  }
  for (int i = 0; head; i++) {
    int* scratch = calloc(i + 1, sizeof(int));
    scratch[i] ^= head->value;
    for (int j = 0; j < m; j++) a[i][j] = rows[n - 1 - i][j] ^ scratch[i] ^ scratch[0];
    link* old = head;
    head = head->next;
    free(old);
    free(scratch);
  }
  for (int i = 0; i < n; i++) free(rows[i]);
  free(rows);
}

void sized_by_data(int n, const int a[n], long out[n]) {
  for (int i = 0; i < n; i++) {
    int rows = 1 + (a[i] & 3);
    long table[rows][i + 1];
    rows++;
    for (int r = 0; r < rows - 1; r++)
      for (int c = 0; c <= i; c++) table[r][c] = r * a[c] % 100;
    out[i] = table[rows - 2][i / 2] + sizeof table + sizeof table[0];
  }
}

static void exchange(double** a, double** b) {
  double* t = *a;
  *a = *b;
  *b = t;
}
static double relax(int n, const double* from, double* to) {
  double change = 0;
  for (int i = 0; i < n; i++) {
    to[i] = (from[i] + from[(i + 1) % n]) / 2;
    change += fabs(to[i] - from[i]);
  }
  return change;
}

void swapped_buffers(int n, int m, double x[n], double u[n][m], double v[n][m]) {
  double spare[n];
  double *now = x, *next = spare;
  for (int turn = 0; turn < 20 && relax(n, now, next) > n; turn++) exchange(&now, &next);
  if (now != x) memcpy(x, now, n * sizeof *x);
  double(*from)[m] = u, (*to)[m] = v;
  for (int left = 1 + (x[0] > 0) + (u[0][0] > 0); left--;) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++) to[i][j] = from[i][m - 1 - j] + from[0][j];
    double(*t)[m] = from;
    from = to;
    to = t;
  }
}

static const int* first_positive(const int* from, const int* end) {
  for (; from != end; from++)
    if (*from > 0) return from;
  return NULL;
}

void walking_pointers(int n, int m, const int a[n][m], int out[n][m], int* total) {
  int* to = &out[0][0];
  const int* end = a[0] + n * m;
  for (const int* p = a[0]; (p = first_positive(p, end)); p++) *to++ = (int)(end - p);
  *total = (int)(to - out[0]);
  int low = 0, high = 0;
  for (const int* p = a[n - 1]; p < end; p += 2) ++*(*p < 0 ? &low : &high);
  total[1] = low * 100 + high;
}

void bytes(int n, short a[n], float b[n], section* unused) {
  const int count = (a[0] & 0x7fff) % n;
  memmove(a + 1, a, count * sizeof *a);
  memmove(b, b + n - count, sizeof(float) * count);
  memset(b + count, 0, (n - count) * sizeof *b);
  memset(a, a[n - 1], count / 2 * 2);
  section s, t[2];
  memset(&s, 1, sizeof s);
  memcpy(t + (count & 1), &s, sizeof s);
  a[n - 1] ^= t[count & 1].taps[2];
}

#define FOUR(k) k, k * 3 % 251, k * 7 % 241, k * 11 % 239
#define SIXTEEN(k) FOUR(k), FOUR(k + 1), FOUR(k + 2), FOUR(k + 3)
static const short kLong[8192] = {SIXTEEN(1), [4090] = SIXTEEN(50), [8176] = SIXTEEN(90)};
static const uint8_t kNext[4] = {2, 3, 1, 0};

void tables(int n, const int a[n], int out[n]) {
  static const short* const parts[] = {kLong, kLong + 4090, &kLong[8176]};
  for (int i = 0; i < n; i++) out[i] = kLong[a[i] & 8191] + parts[kNext[a[i] & 3] % 3][a[i] & 15];
}

static uint32_t noise(void) {
  static uint32_t state = 12345;
  return state = state * 1664525 + 1013904223;
}

void state(int n, const float x[n], float y[n]) {
  static float line[4] = {1, 2};
  static float* oldest = line + 1;
  static phasor last;
  for (int i = 0; i < n; i++) {
    y[i] = *oldest + last.im + (noise() >> 28);
    y[i] += noise() >> 29;
    *oldest++ = x[i];
    if (oldest == line + 4) oldest = line;
    last = (phasor){x[i], last.re};
  }
}

static uint32_t ticket(void) {
  static uint32_t next = 7;
  return next += 3;
}

void helpers_with_state(int n, uint32_t a[n]) {
  for (int i = 0; i < n; i++) {
    if (a[i] > 50) a[i] ^= ticket();
    ticket();
  }
}

static int take(int* left) { return (*left)-- > 0; }
static int clamped(const int* a, int n, int at) {
  if (at < 0) return a[0];
  if (at >= n) return a[n - 1];
  return a[at];
}

void effects_in_order(int n, const int a[n], int out[n]) {
  int left = n / 2, k = 0;
  for (int i = 0; i < n; i++) {
    assert(k <= i);
    const int taken = a[i] > 0 && take(&left) ? k++ : (out[i] = i, -1);
    out[k ? k - 1 : 0] = taken ^ clamped(a, n, a[i]) ^ (a[i] & 1 || left++);
  }
}

void counter_of_a_statement_expression(int n, const int a[n], int out[4]) {
  out[a[0] & 3] = ({
    int k = 0;
    while (k < n) k += 3;
    k;
  });
}

void new_block_in_each_step(int n, unsigned a[n]) {
  unsigned* now = malloc(n * sizeof *now);
  for (int i = 0; i < n; i++) now[i] = a[i];
  for (int step = 0; step < n; step++) {
    unsigned* next = malloc(n * sizeof *next);
    for (int i = 0; i < n; i++) next[i] = now[n - 1 - i] + i;
    free(now);
    now = next;
  }
  for (int i = 0; i < n; i++) a[i] = now[i];
  free(now);
}
