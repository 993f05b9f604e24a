// Clocks the testers of a custom operator's module. A step is a cycle in which they are enabled.
`ifdef VERILATOR
module kpnc_operator_bench (input logic clk);
`else
module kpnc_operator_bench;
  logic clk = 1'b0;
  always #5 clk = !clk;
`endif
  int cycle = 0;
  int step = 0;
  wire enable = cycle % 7 != 3 && cycle % 11 > 1;
  wire is_done;

  kpnc_testers testers (.clk, .enable, .step, .is_done);

  always @(posedge clk) begin
    cycle <= cycle + 1;
    if (enable) step <= step + 1;
    if (is_done) $finish;
  end
endmodule
