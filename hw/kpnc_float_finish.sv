// The last six steps of an operator: normalises an exact result, and rounds it to the nearest IEEE 754
// number, ties to even. `exponent` is the biased exponent of the significand's top bit. Its lowest bit may be
// a sticky bit, if it lies two or more places below those that are kept. Every NaN comes out as the positive
// quiet one.
module kpnc_float_finish #(
    parameter int EXPONENT   = 8,
    parameter int FRACTION   = 23,
    parameter int WIDTH      = FRACTION + 3,
    parameter int SCALE_BITS = EXPONENT + 2,
    parameter int MOST_ZEROS = WIDTH - 1,
    parameter int STEPS      = 6,
    parameter int LATENCY    = 6
) (
    input  logic                       clk,
    input  logic                       enable,
    input  logic                       sign,
    input  logic                       is_infinite,
    input  logic                       is_nan,
    input  logic [     SCALE_BITS-1:0] exponent,
    input  logic [          WIDTH-1:0] significand,
    output logic [EXPONENT+FRACTION:0] result
);
  localparam int KEPT = FRACTION + 2;  // The fraction, the leading one and the guard bit.
  localparam int SHIFT_BITS = $clog2(KEPT + 1);

  logic [WIDTH-1:0] normal;
  logic [SCALE_BITS-1:0] scale;
  logic sign_3, is_infinite_3, is_nan_3;

  kpnc_float_normalize #(WIDTH, SCALE_BITS, MOST_ZEROS, 3, STEPS - 5, STEPS, LATENCY) normalize (
      clk, enable, significand, exponent, {sign, is_infinite, is_nan},
      normal, scale, {sign_3, is_infinite_3, is_nan_3});

  // How far a subnormal result moves right.
  logic [WIDTH+KEPT-1:0] padded;
  logic [SCALE_BITS-1:0] shortfall;
  logic is_tiny, is_huge, is_zero;
  logic [SHIFT_BITS-1:0] shift, shift_4;
  logic [EXPONENT-1:0] field, field_4, field_5;
  logic [KEPT-1:0] kept_4;
  logic sticky_4, sign_4, is_special_4, is_nan_4;

  assign padded = {normal, KEPT'(0)};
  assign shortfall = SCALE_BITS'(1) - scale;
  assign is_zero = !normal[WIDTH-1];
  assign is_tiny = scale[SCALE_BITS-1] || scale == '0;
  assign is_huge = !is_zero && !scale[SCALE_BITS-1] && (scale >> EXPONENT != '0 || scale[EXPONENT-1:0] == '1);
  assign shift = !is_tiny ? '0 : shortfall >> SHIFT_BITS != '0 ? '1 : shortfall[SHIFT_BITS-1:0];
  assign field = is_tiny || is_zero ? '0 : scale[EXPONENT-1:0];
  kpnc_stage #(KEPT + SHIFT_BITS + EXPONENT + 4, STEPS - 2, STEPS, LATENCY) measure (
      clk, enable,
      {padded[WIDTH+:KEPT], padded[WIDTH-1:0] != '0, shift, field,
       sign_3, is_infinite_3 || is_nan_3 || is_huge, is_nan_3},
      {kept_4, sticky_4, shift_4, field_4, sign_4, is_special_4, is_nan_4});

  logic [FRACTION-1:0] fraction, fraction_5;
  logic unused_leading, half, is_inexact, rounds_up_5, sign_5;

  assign {unused_leading, fraction, half} = kept_4 >> shift_4;
  assign is_inexact = sticky_4 || (kept_4 & ~({KEPT{1'b1}} << shift_4)) != '0;
  kpnc_stage #(EXPONENT + FRACTION + 2, STEPS - 1, STEPS, LATENCY) align (
      clk, enable,
      is_special_4 ? {sign_4 && !is_nan_4, {EXPONENT{1'b1}}, is_nan_4, FRACTION'(0)}
                   : {sign_4, field_4, fraction, half && (is_inexact || fraction[0])},
      {sign_5, field_5, fraction_5, rounds_up_5});

  // A carry out of the fraction raises the exponent, to infinity if need be.
  kpnc_stage #(EXPONENT + FRACTION + 1, STEPS, STEPS, LATENCY) round (
      clk, enable, {sign_5, {field_5, fraction_5} + (EXPONENT + FRACTION)'(rounds_up_5)}, result);
endmodule
