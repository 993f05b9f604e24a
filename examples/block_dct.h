// The tokens and stages of block_dct.m. A stage takes pointers to its arguments, then to its results.
#ifndef BLOCK_DCT_H
#define BLOCK_DCT_H

#include <stdint.h>

enum { BLOCK_SIDE = 8 };

typedef struct {
  float at[BLOCK_SIDE][BLOCK_SIDE];
} Block;

typedef struct {
  double squared_error;
  int64_t pixels;
} Loss;

void test_card(const int32_t* row, const int32_t* column, Block* pixels);
void forward_dct(const Block* pixels, Block* spectrum);
void quantize(const Block* spectrum, Block* levels);
void inverse_dct(const Block* levels, Block* pixels);
void no_loss(Loss* loss);
void add_loss(const Loss* before, const Block* original, const Block* decoded, Loss* after);
void print_loss(const Loss* loss);

#endif
