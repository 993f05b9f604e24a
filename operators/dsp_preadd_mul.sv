// y = (a + b) * c
module dsp_preadd_mul #(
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
  logic [WIDTH-1:0] sum, product;
  wire signed [WIDTH:0] wide_a = {SIGNED != 0 && a[WIDTH-1], a};
  wire signed [WIDTH:0] wide_b = {SIGNED != 0 && b[WIDTH-1], b};
  wire signed [WIDTH:0] wide_c = {SIGNED != 0 && c[WIDTH-1], c};
  wire signed [WIDTH:0] wide_sum = {SIGNED != 0 && sum[WIDTH-1], sum};
  wire signed [WIDTH+1:0] exact_sum = wide_a + wide_b;
  wire signed [2*WIDTH+1:0] exact_product = wide_sum * wide_c;

  dsp_fit #(WIDTH + 2, WIDTH, SIGNED, SATURATE) fit_sum (.exact(exact_sum), .fitted(sum));
  dsp_fit #(2 * WIDTH + 2, WIDTH, SIGNED, SATURATE) fit_product (.exact(exact_product), .fitted(product));
  dsp_delay #(WIDTH, LATENCY) delay_y (.clk, .enable, .d(product), .q(y));
endmodule
