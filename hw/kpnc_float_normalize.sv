// Shifts a significand left until its top bit is set, and lowers the exponent to match. Three steps.
module kpnc_float_normalize #(
    parameter int WIDTH      = 24,
    parameter int SCALE_BITS = 10,         // Of the exponent, which has a sign.
    parameter int MOST_ZEROS = WIDTH - 1,  // The most leading zeros of a nonzero significand.
    parameter int PASS       = 1,  // Side bits, which are only delayed.
    parameter int STEP       = 1,          // The first of its steps.
    parameter int STEPS      = 3,
    parameter int LATENCY    = 3
) (
    input  logic                  clk,
    input  logic                  enable,
    input  logic [     WIDTH-1:0] significand,
    input  logic [SCALE_BITS-1:0] exponent,
    input  logic [      PASS-1:0] pass,
    output logic [     WIDTH-1:0] normal_significand,
    output logic [SCALE_BITS-1:0] normal_exponent,
    output logic [      PASS-1:0] passed
);
  localparam int LEVELS = MOST_ZEROS > 1 ? $clog2(MOST_ZEROS + 1) : 1;

  // Tries the shifts by 2**high down to 2**low, and notes each that it takes.
  function automatic logic [WIDTH+LEVELS-1:0] shifted(
      input logic [WIDTH+LEVELS-1:0] start, input int high, input int low);
    logic [WIDTH-1:0] bits;
    logic [LEVELS-1:0] zeros;
    {bits, zeros} = start;
    for (int level = LEVELS - 1; level >= 0; level--) begin
      if (level <= high && level >= low) begin
        zeros[level] = (bits & ~({WIDTH{1'b1}} >> 2 ** level)) == '0;
        if (zeros[level]) bits = bits << 2 ** level;
      end
    end
    shifted = {bits, zeros};
  endfunction

  logic [WIDTH+LEVELS-1:0] coarse_1, middle_2;
  logic [SCALE_BITS-1:0] exponent_1, exponent_2;
  logic [PASS-1:0] pass_1, pass_2;
  logic [WIDTH-1:0] fine;
  logic [LEVELS-1:0] all_zeros;

  kpnc_stage #(WIDTH + LEVELS + SCALE_BITS + PASS, STEP, STEPS, LATENCY) coarse (
      clk, enable, {shifted({significand, LEVELS'(0)}, LEVELS, 4), exponent, pass}, {coarse_1, exponent_1, pass_1});
  kpnc_stage #(WIDTH + LEVELS + SCALE_BITS + PASS, STEP + 1, STEPS, LATENCY) middle (
      clk, enable, {shifted(coarse_1, 3, 2), exponent_1, pass_1}, {middle_2, exponent_2, pass_2});

  assign {fine, all_zeros} = shifted(middle_2, 1, 0);
  kpnc_stage #(WIDTH + SCALE_BITS + PASS, STEP + 2, STEPS, LATENCY) last (
      clk, enable, {fine, exponent_2 - SCALE_BITS'(all_zeros), pass_2}, {normal_significand, normal_exponent, passed});
endmodule
