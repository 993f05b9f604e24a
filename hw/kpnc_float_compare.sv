// Whether a < b (bit 1 of the result) and whether a == b (bit 0) in IEEE 754, in one step.
module kpnc_float_compare #(
    parameter int EXPONENT = 8,
    parameter int FRACTION = 23,
    parameter int LATENCY  = 0
) (
    input  logic                       clk,
    input  logic                       enable,
    input  logic [EXPONENT+FRACTION:0] a,
    input  logic [EXPONENT+FRACTION:0] b,
    output logic [                1:0] result
);
  localparam int SIGN = EXPONENT + FRACTION;

  logic is_ordered, is_equal, is_less;

  assign is_ordered = !(a[FRACTION+:EXPONENT] == '1 && a[FRACTION-1:0] != '0)
                   && !(b[FRACTION+:EXPONENT] == '1 && b[FRACTION-1:0] != '0);
  assign is_equal = a == b || {a[SIGN-1:0], b[SIGN-1:0]} == '0;
  assign is_less = a[SIGN] != b[SIGN] ? a[SIGN] : a[SIGN] != (a[SIGN-1:0] < b[SIGN-1:0]);
  kpnc_stage #(2, 1, 1, LATENCY) stage (
      clk, enable, {is_ordered && is_less && !is_equal, is_ordered && is_equal}, result);
endmodule
