// s = a + b and d = a - b
module dsp_butterfly #(
    parameter int WIDTH    = 16,
    parameter int SIGNED   = 1,
    parameter int SATURATE = 1,
    parameter int LATENCY  = 1
) (
    input  logic             clk,
    input  logic             enable,
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    output logic [WIDTH-1:0] s,
    output logic [WIDTH-1:0] d
);
  logic [WIDTH-1:0] sum, difference;
  wire signed [WIDTH:0] wide_a = {SIGNED != 0 && a[WIDTH-1], a};
  wire signed [WIDTH:0] wide_b = {SIGNED != 0 && b[WIDTH-1], b};
  wire signed [WIDTH+1:0] exact_sum = wide_a + wide_b;
  wire signed [WIDTH+1:0] exact_difference = wide_a - wide_b;

  dsp_fit #(WIDTH + 2, WIDTH, SIGNED, SATURATE) fit_sum (.exact(exact_sum), .fitted(sum));
  dsp_fit #(WIDTH + 2, WIDTH, SIGNED, SATURATE) fit_difference (.exact(exact_difference), .fitted(difference));
  dsp_delay #(WIDTH, LATENCY) delay_s (.clk, .enable, .d(sum), .q(s));
  dsp_delay #(WIDTH, LATENCY) delay_d (.clk, .enable, .d(difference), .q(d));
endmodule
