// LATENCY registers in a row, which move while `enable` holds.
module dsp_delay #(
    parameter int WIDTH   = 16,
    parameter int LATENCY = 1
) (
    input  logic             clk,
    input  logic             enable,
    input  logic [WIDTH-1:0] d,
    output logic [WIDTH-1:0] q
);
  generate
    if (LATENCY == 0) begin : none
      wire unused = clk && enable;
      assign q = d;
    end else begin : some
      logic [LATENCY*WIDTH-1:0] line_q;
      always_ff @(posedge clk) if (enable) line_q <= (LATENCY * WIDTH)'({line_q, d});
      assign q = line_q[LATENCY*WIDTH-1-:WIDTH];
    end
  endgenerate
endmodule
