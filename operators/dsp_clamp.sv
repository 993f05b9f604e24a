// y = min(max(x, low), high). The comparisons run side by side.
module dsp_clamp #(
    parameter int WIDTH    = 16,
    parameter int SIGNED   = 1,
    parameter int SATURATE = 1,
    parameter int LATENCY  = 1
) (
    input  logic             clk,
    input  logic             enable,
    input  logic [WIDTH-1:0] x,
    input  logic [WIDTH-1:0] low,
    input  logic [WIDTH-1:0] high,
    output logic [WIDTH-1:0] y
);
  wire signed [WIDTH:0] wide_x = {SIGNED != 0 && x[WIDTH-1], x};
  wire signed [WIDTH:0] wide_low = {SIGNED != 0 && low[WIDTH-1], low};
  wire signed [WIDTH:0] wide_high = {SIGNED != 0 && high[WIDTH-1], high};
  wire is_low = wide_x < wide_low;
  wire is_high = wide_x > wide_high || wide_low > wide_high;
  wire [WIDTH-1:0] clamped = is_high ? high : is_low ? low : x;
  // Nothing here can overflow.
  wire unused = SATURATE != 0;

  dsp_delay #(WIDTH, LATENCY) delay_y (.clk, .enable, .d(clamped), .q(y));
endmodule
