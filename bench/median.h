#ifndef MEDIAN_H
#define MEDIAN_H

#include <stdlib.h>

static inline int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

// Sorts the figures.
static inline double median(double* figures, size_t count) {
  qsort(figures, count, sizeof *figures, ascending);
  return figures[count / 2];
}

#endif
