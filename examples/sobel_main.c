// Calls the C that kpnc makes of examples/sobel.m, on an image whose right half is bright.
#include <stdio.h>

#include "sobel_run.h"

enum { kRows = 480, kColumns = 640 };
// A MATLAB kernel's arrays lie column after column.
static uint8_t img[kColumns][kRows], edges[kColumns][kRows];

int main(void) {
  for (int column = kColumns / 2; column < kColumns; column++)
    for (int row = 0; row < kRows; row++) img[column][row] = 50;
  kpnc_run run = {0};
  if (sobel_run(kRows, kColumns, img[0], edges[0], &run) != KPNC_OK) {
    fprintf(stderr, "%s\n", run.message);
    return 1;
  }
  printf("the edge has a strength of %d\n", edges[kColumns / 2][kRows / 2]);
  return 0;
}
