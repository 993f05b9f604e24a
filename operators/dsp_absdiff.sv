// y = abs(a - b)
module dsp_absdiff #(
    parameter int WIDTH    = 16,
    parameter int SIGNED   = 1,
    parameter int SATURATE = 1,
    parameter int LATENCY  = 1
) (
    input  logic             clk,
    input  logic             enable,
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    output logic [WIDTH-1:0] y
);
  logic [WIDTH-1:0] difference, size;
  wire signed [WIDTH:0] wide_a = {SIGNED != 0 && a[WIDTH-1], a};
  wire signed [WIDTH:0] wide_b = {SIGNED != 0 && b[WIDTH-1], b};
  wire signed [WIDTH:0] wide_difference = {SIGNED != 0 && difference[WIDTH-1], difference};
  wire signed [WIDTH+1:0] exact_difference = wide_a - wide_b;
  // Inverting and adding the sign negates with one adder and no multiplexer.
  wire is_negative = wide_difference[WIDTH];
  wire [WIDTH:0] exact_size = (wide_difference ^ {(WIDTH + 1) {is_negative}}) + (WIDTH + 1)'(is_negative);

  dsp_fit #(WIDTH + 2, WIDTH, SIGNED, SATURATE) fit_difference (.exact(exact_difference), .fitted(difference));
  dsp_fit #(WIDTH + 2, WIDTH, SIGNED, SATURATE) fit_size (.exact({1'b0, exact_size}), .fitted(size));
  dsp_delay #(WIDTH, LATENCY) delay_y (.clk, .enable, .d(size), .q(y));
endmodule
