// Included before a PolyBench kernel, this turns its dump of rounded numbers into a digest of their bits.
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint64_t digest;

// A format of the dump holds at most one conversion.
__attribute__((unused)) static void add_to_digest(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  uint64_t bits = 0;
  if (strstr(format, "f ")) {
    const double number = va_arg(arguments, double);
    memcpy(&bits, &number, sizeof bits);
  } else if (strstr(format, "%d")) {
    bits = (uint64_t)va_arg(arguments, int);
  }
  va_end(arguments);
  digest = (digest ^ bits ^ digest >> 29) * 0x9e3779b97f4a7c15u;
}

__attribute__((destructor)) static void print_digest(void) {
  if (digest != 0) printf("digest %016llx\n", (unsigned long long)digest);
}

#define fprintf(stream, ...) add_to_digest(__VA_ARGS__)
