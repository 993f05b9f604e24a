// For test benches: the reset, the count of cycles from the first input to the last output, and the verdict.
// With +stall=PERCENT on the command line, every stream pauses in about so many cycles of a hundred.
module kpnc_bench_control #(
    parameter longint PATIENCE = 1000  // Cycles without a transfer that prove a deadlock.
) (
    input  logic        clk,
    input  logic        takes_input,
    input  logic        gives_output,
    input  logic        is_done,
    output logic        rst_n,
    output logic [31:0] stall_percent,
    output logic        is_end
);
  longint now = 0;
  longint first_input = -1;
  longint last_output = 0;
  longint idle = 0;
  logic has_ended = 1'b0;

  initial if (!$value$plusargs("stall=%d", stall_percent)) stall_percent = 0;

  assign rst_n  = now >= 1;
  assign is_end = rst_n && is_done && !has_ended;

  always @(posedge clk) begin
    now <= now + 1;
    if (rst_n) begin
      idle <= takes_input || gives_output ? 0 : idle + 1;
      if (takes_input && first_input < 0) first_input <= now;
      if (gives_output) last_output <= now;
      if (idle > PATIENCE) $fatal(1, "no stream has moved for %0d cycles", idle);
      has_ended <= is_done;
    end
    if (has_ended) begin
      $display("cycles %0d", last_output - (first_input < 0 || first_input > last_output ? 1 : first_input) + 1);
      $display("PASS");
      $finish;
    end
  end
endmodule
