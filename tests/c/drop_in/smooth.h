#include <sizes.h>

static inline real blend(real a, real b) { return (a + 3 * b) / 4; }
