#include <stdint.h>

static int limit(int x) { return x < -100 ? -100 : x > 100 ? 100 : x; }

// One level of a Haar transform, with limited details and a scaled mix.
void haar(const int8_t a[32], const int8_t b[32], int16_t mean[32], int8_t detail[32], int32_t mix[32]) {
  for (int i = 0; i < 32; i++) {
    mean[i] = (a[i] + b[i]) >> 1;
    detail[i] = limit(a[i] - b[i]);
    mix[i] = (a[i] + i) * b[i];
  }
}
