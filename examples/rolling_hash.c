#include <stdint.h>

// The Rabin-Karp hash of every window of 16 bytes.
void rolling_hash(int n, const uint8_t text[n], uint32_t hash[n]) {
  const uint32_t base = 31, base_to_16 = 1353309697;
  uint32_t h = 0;
  for (int i = 0; i < n; i++) {
    const uint32_t leaving = i >= 16 ? text[i - 16] : 0;
    h = h * base + text[i] + leaving * -base_to_16;
    hash[i] = h;
  }
}
