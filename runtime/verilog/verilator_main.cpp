// Clocks a test bench in Verilator until it finishes. Build it with --prefix Vbench.
#include "Vbench.h"
#include "verilated.h"

int main(int argc, char** argv) {
  VerilatedContext context;
  // Whatever has no reset starts with arbitrary bits, as it may on a chip.
  context.randReset(2);
  context.randSeed(1);
  context.fatalOnError(false);
  context.commandArgs(argc, argv);
  Vbench bench(&context);
  while (!context.gotFinish()) {
    bench.clk = 0;
    bench.eval();
    bench.clk = 1;
    bench.eval();
  }
  bench.final();
  return context.gotError() ? 1 : 0;
}
