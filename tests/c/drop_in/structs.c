// A kernel on structs, whose definitions depend on flags. Its arguments choose what is passed.
#include <assert.h>
#include <stdio.h>

#ifdef WIDE
typedef double sample;
#else
typedef float sample;
#endif

#ifndef OFFSET
#define OFFSET(x) ((x) + 1)
#endif

typedef struct image image;
struct image {
  struct {
    int width, height;
  } size;
  sample* data;
};

typedef struct {
  sample gain, taps[2];
} filter;

static struct { int calls; } totals;

static sample at(const image* from, int y, int x);

static int blur(const image* in, image* out, filter f) {
  assert(out);
  if (!in || out == NULL) return -1;
  out->size.width = in->size.width;
  for (int y = 0; y < in->size.height; y++) {
    for (int x = 1; x < in->size.width; x++) {
      const sample mixed = f.taps[0] * at(in, y, x) + f.taps[1] * at(out, y, x - 1);
      (*out).data[y * out->size.width + x] = OFFSET(f.gain * mixed);
    }
  }
#if defined(NEVER) || /* The compiler's own macros count too. */ \
    defined(__OPTIMIZE_SIZE__)
  out->data[0] = 0;
#endif
  return ++totals.calls;
}

static sample at(const image* from, int y, int x) { return from->data[y * from->size.width + x]; }

int main(int argc, char** argv) {
  const char choice = argc > 1 ? argv[1][0] : ' ';
  sample pixels[2][12];
  for (int k = 0; k < 24; k++) pixels[k / 12][k % 12] = (sample)(k * k % 7);
  image in = {{4, 3}, pixels[0]};
  image out = {{0, 3}, pixels[1]};
  const int calls =
      blur(choice == 'n' ? NULL : &in, choice == 's' ? &in : &out, (filter){0.3f, {1.1f, 0.7f}});
  printf("%d %d %d\n", calls, totals.calls, out.size.width);
  for (int k = 0; k < 24; k++) printf("%a\n", pixels[k / 12][k % 12]);
}
