// kpnc verify remainder_by_one.c --target verilog
void kernel(const int x[16], int y[16]) {
  for (int i = 0; i < 16; i++) y[i] = (x[i] % 1 + 1) % 1;
}
