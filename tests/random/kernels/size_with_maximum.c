// kpnc verify size_with_maximum.c --target verilog --max H=24 --input "u=[1 2 3 4 5]"
#include <stdint.h>
void kernel(int H, int32_t u[H]) {
  for (int i = 0; i < H; ++i) u[i] += H;
}
