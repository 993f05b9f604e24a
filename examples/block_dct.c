#include "block_dct.h"

#include <math.h>
#include <stdio.h>

// A block of a zone plate: rings that grow finer outwards, and so hold every frequency.
void test_card(const int32_t* row, const int32_t* column, Block* pixels) {
  for (int y = 0; y < BLOCK_SIDE; ++y) {
    for (int x = 0; x < BLOCK_SIDE; ++x) {
      const double down = (*row - 1) * BLOCK_SIDE + y;
      const double across = (*column - 1) * BLOCK_SIDE + x;
      pixels->at[y][x] = (float)round(127 * cos((down * down + across * across) / 1000));
    }
  }
}

// The orthonormal DCT-II basis.
static float basis(int frequency, int position) {
  const float pi = 3.14159265f;
  const float scale = sqrtf((frequency == 0 ? 1.0f : 2.0f) / BLOCK_SIDE);
  return scale * cosf(pi * (float)((2 * position + 1) * frequency) / (2 * BLOCK_SIDE));
}

static float inverse_basis(int position, int frequency) { return basis(frequency, position); }

// Transforms each row and stores it as a column, so twice makes the whole transform.
static void transform_rows(const Block* from, float (*weight)(int, int), Block* to) {
  for (int row = 0; row < BLOCK_SIDE; ++row) {
    for (int out = 0; out < BLOCK_SIDE; ++out) {
      float sum = 0;
      for (int in = 0; in < BLOCK_SIDE; ++in) sum += weight(out, in) * from->at[row][in];
      to->at[out][row] = sum;
    }
  }
}

static void transform(const Block* from, float (*weight)(int, int), Block* to) {
  Block half;
  transform_rows(from, weight, &half);
  transform_rows(&half, weight, to);
}

void forward_dct(const Block* pixels, Block* spectrum) { transform(pixels, basis, spectrum); }

void inverse_dct(const Block* levels, Block* pixels) { transform(levels, inverse_basis, pixels); }

// Finer detail gets coarser steps.
void quantize(const Block* spectrum, Block* levels) {
  for (int v = 0; v < BLOCK_SIDE; ++v) {
    for (int u = 0; u < BLOCK_SIDE; ++u) {
      const float step = (float)(8 + 4 * (u + v));
      levels->at[v][u] = step * roundf(spectrum->at[v][u] / step);
    }
  }
}

void no_loss(Loss* loss) { *loss = (Loss){0, 0}; }

void add_loss(const Loss* before, const Block* original, const Block* decoded, Loss* after) {
  Loss sum = *before;
  for (int y = 0; y < BLOCK_SIDE; ++y) {
    for (int x = 0; x < BLOCK_SIDE; ++x) {
      const double error = decoded->at[y][x] - original->at[y][x];
      sum.squared_error += error * error;
      ++sum.pixels;
    }
  }
  *after = sum;
}

void print_loss(const Loss* loss) {
  const double mean = loss->squared_error / (double)loss->pixels;
  printf("%lld pixels, PSNR %.4f dB\n", (long long)loss->pixels, 10 * log10(255.0 * 255.0 / mean));
}
