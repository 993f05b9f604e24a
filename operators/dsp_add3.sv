// y = a + b + c
module dsp_add3 #(
    parameter int WIDTH    = 16,
    parameter int SIGNED   = 1,
    parameter int SATURATE = 1,
    parameter int LATENCY  = 1
) (
    input  logic             clk,
    input  logic             enable,
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    input  logic [WIDTH-1:0] c,
    output logic [WIDTH-1:0] y
);
  logic [WIDTH-1:0] partial, sum;
  wire signed [WIDTH:0] wide_a = {SIGNED != 0 && a[WIDTH-1], a};
  wire signed [WIDTH:0] wide_b = {SIGNED != 0 && b[WIDTH-1], b};
  wire signed [WIDTH:0] wide_c = {SIGNED != 0 && c[WIDTH-1], c};
  wire signed [WIDTH:0] wide_partial = {SIGNED != 0 && partial[WIDTH-1], partial};
  wire signed [WIDTH+1:0] exact_partial = wide_a + wide_b;
  wire signed [WIDTH+1:0] exact_sum = wide_partial + wide_c;

  dsp_fit #(WIDTH + 2, WIDTH, SIGNED, SATURATE) fit_partial (.exact(exact_partial), .fitted(partial));
  dsp_fit #(WIDTH + 2, WIDTH, SIGNED, SATURATE) fit_sum (.exact(exact_sum), .fitted(sum));
  dsp_delay #(WIDTH, LATENCY) delay_y (.clk, .enable, .d(sum), .q(y));
endmodule
