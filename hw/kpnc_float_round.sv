// An IEEE 754 number rounded to a whole one, in three steps.
module kpnc_float_round #(
    parameter int EXPONENT = 8,
    parameter int FRACTION = 23,
    parameter int MODE     = 0,   // As C's 0: floor, 1: ceil, 2: round, 3: trunc, 4: rint.
    parameter int LATENCY  = 3
) (
    input  logic                       clk,
    input  logic                       enable,
    input  logic [EXPONENT+FRACTION:0] a,
    output logic [EXPONENT+FRACTION:0] result
);
  localparam int SIGN = EXPONENT + FRACTION;
  localparam logic [EXPONENT-1:0] BIAS = EXPONENT'(2 ** (EXPONENT - 1) - 1);

  // The bits that lie after the point. Below 1, that is all of them.
  logic [SIGN:0] a_1;
  logic [SIGN-1:0] dropped, dropped_1;
  logic [EXPONENT-1:0] power;
  logic is_small, is_small_1;

  assign {is_small, power} = {1'b0, a[FRACTION+:EXPONENT]} - {1'b0, BIAS};
  assign dropped = is_small ? '1 : SIGN'({FRACTION{1'b1}}) >> power;
  kpnc_stage #(2 * SIGN + 2, 1, 3, LATENCY) locate (clk, enable, {a, dropped, is_small}, {a_1, dropped_1, is_small_1});

  logic [SIGN-1:0] magnitude, unit, whole_2, increase_2;
  logic is_inexact, has_half, is_past_half, is_odd, goes_up, sign_2;

  assign magnitude = a_1[SIGN-1:0];
  assign unit = is_small_1 ? {BIAS, FRACTION'(0)} : ~dropped_1 & (dropped_1 << 1);
  assign is_inexact = (magnitude & dropped_1) != '0;
  assign has_half = is_small_1 ? a_1[FRACTION+:EXPONENT] == BIAS - 1'b1
                               : (magnitude & dropped_1 & ~(dropped_1 >> 1)) != '0;
  assign is_past_half = is_small_1 ? a_1[FRACTION-1:0] != '0 : (magnitude & (dropped_1 >> 1)) != '0;
  assign is_odd = !is_small_1 && (magnitude & unit) != '0;
  assign goes_up = MODE == 0 ? is_inexact && a_1[SIGN]
                 : MODE == 1 ? is_inexact && !a_1[SIGN]
                 : MODE == 2 ? has_half
                 : MODE == 4 && has_half && (is_past_half || is_odd);
  kpnc_stage #(2 * SIGN + 1, 2, 3, LATENCY) decide (
      clk, enable, {a_1[SIGN], magnitude & ~dropped_1, goes_up ? unit : SIGN'(0)}, {sign_2, whole_2, increase_2});

  kpnc_stage #(SIGN + 1, 3, 3, LATENCY) add (clk, enable, {sign_2, whole_2 + increase_2}, result);
endmodule
