// a / b in IEEE 754, in FRACTION + 13 steps: one for each bit of the quotient, and ten besides.
module kpnc_float_divide #(
    parameter int EXPONENT = 8,
    parameter int FRACTION = 23,
    parameter int LATENCY  = 36
) (
    input  logic                       clk,
    input  logic                       enable,
    input  logic [EXPONENT+FRACTION:0] a,
    input  logic [EXPONENT+FRACTION:0] b,
    output logic [EXPONENT+FRACTION:0] result
);
  localparam int DIGITS = FRACTION + 3;
  localparam int STEPS = DIGITS + 10;
  localparam int SIGN = EXPONENT + FRACTION;
  localparam int SIDE = EXPONENT + 5;  // Sign, infinite, NaN and exponent.

  logic [EXPONENT-1:0] a_exponent, b_exponent;
  logic [FRACTION:0] a_significand, b_significand;
  logic a_is_infinite, b_is_infinite, a_is_nan, b_is_nan, a_is_zero, b_is_zero;

  kpnc_float_unpack #(EXPONENT, FRACTION) unpack_a (a[SIGN-1:0], a_exponent, a_significand, a_is_infinite, a_is_nan);
  kpnc_float_unpack #(EXPONENT, FRACTION) unpack_b (b[SIGN-1:0], b_exponent, b_significand, b_is_infinite, b_is_nan);
  assign a_is_zero = a_significand == '0;
  assign b_is_zero = b_significand == '0;

  logic is_nan;
  logic [FRACTION:0] a_normal, b_normal;
  logic [EXPONENT+1:0] a_scale, b_scale;
  logic [2:0] flags;
  logic vanishes;

  assign is_nan = a_is_nan || b_is_nan || (a_is_infinite && b_is_infinite) || (a_is_zero && b_is_zero);
  kpnc_float_normalize #(FRACTION + 1, EXPONENT + 2, FRACTION, 3, 1, STEPS, LATENCY) normalize_a (
      clk, enable, a_significand, {2'b0, a_exponent}, {a[SIGN] != b[SIGN], a_is_infinite || b_is_zero, is_nan},
      a_normal, a_scale, flags);
  kpnc_float_normalize #(FRACTION + 1, EXPONENT + 2, FRACTION, 1, 1, STEPS, LATENCY) normalize_b (
      clk, enable, b_significand, {2'b0, b_exponent}, b_is_infinite, b_normal, b_scale, vanishes);

  genvar k;
  generate
    for (k = 0; k <= DIGITS; k++) begin : digit
      logic [FRACTION+1:0] remainder;
      logic [FRACTION:0] negated_divisor;  // Without its sign, which is always set.
      logic [DIGITS-1:0] quotient;
      logic [SIDE-1:0] side;

      if (k == 0) begin : first
        assign quotient = '0;
        kpnc_stage #(2 * FRACTION + 3 + SIDE, 4, STEPS, LATENCY) stage (
            clk, enable,
            {1'b0, vanishes ? (FRACTION + 1)'(0) : a_normal, -b_normal, flags,
             a_scale - b_scale + (EXPONENT + 2)'(2 ** (EXPONENT - 1) - 1)},
            {remainder, negated_divisor, side});
      end else begin : later
        logic [FRACTION:0] difference;
        logic is_short;

        assign {is_short, difference} = digit[k-1].remainder + {1'b1, digit[k-1].negated_divisor};
        kpnc_stage #(2 * FRACTION + 3 + DIGITS + SIDE, k + 4, STEPS, LATENCY) stage (
            clk, enable,
            {is_short ? digit[k-1].remainder[FRACTION:0] : difference, 1'b0, digit[k-1].negated_divisor,
             digit[k-1].quotient << 1 | DIGITS'(!is_short), digit[k-1].side},
            {remainder, negated_divisor, quotient, side});
      end
    end
  endgenerate

  logic unused;
  logic [SIDE-1:0] last_side;

  assign unused = &digit[DIGITS].negated_divisor;
  assign last_side = digit[DIGITS].side;
  kpnc_float_finish #(
      .EXPONENT(EXPONENT), .FRACTION(FRACTION), .WIDTH(DIGITS + 1), .MOST_ZEROS(1), .STEPS(STEPS), .LATENCY(LATENCY)
  ) finish (
      clk, enable, last_side[SIDE-1], last_side[SIDE-2], last_side[SIDE-3], last_side[EXPONENT+1:0],
      {digit[DIGITS].quotient, digit[DIGITS].remainder != '0}, result);
endmodule
