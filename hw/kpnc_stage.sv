// The pipeline registers after step number STEP, from 1, of an operator with STEPS steps. The operator's
// LATENCY registers are spread evenly over its steps, and the last step always gets one unless LATENCY is 0.
module kpnc_stage #(
    parameter int WIDTH   = 1,
    parameter int STEP    = 1,
    parameter int STEPS   = 1,
    parameter int LATENCY = 1
) (
    input  logic             clk,
    input  logic             enable,
    input  logic [WIDTH-1:0] d,
    output logic [WIDTH-1:0] q
);
  localparam int REGISTERS = STEP * LATENCY / STEPS - (STEP - 1) * LATENCY / STEPS;

  generate
    if (REGISTERS == 0) begin : none
      logic unused;
      assign unused = clk && enable;
      assign q = d;
    end else begin : some
      logic [REGISTERS*WIDTH-1:0] line_q;
      always_ff @(posedge clk) if (enable) line_q <= (REGISTERS * WIDTH)'({line_q, d});
      assign q = line_q[REGISTERS*WIDTH-1-:WIDTH];
    end
  endgenerate
endmodule
