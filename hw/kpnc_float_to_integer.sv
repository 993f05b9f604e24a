// An IEEE 754 number truncated to an integer in two's complement, in three steps. The magnitude stops at
// 2**BITS - 1, and a NaN gives 0.
module kpnc_float_to_integer #(
    parameter int EXPONENT = 8,
    parameter int FRACTION = 23,
    parameter int BITS     = 32,
    parameter int LATENCY  = 3
) (
    input  logic                       clk,
    input  logic                       enable,
    input  logic [EXPONENT+FRACTION:0] a,
    output logic [             BITS:0] result
);
  localparam int SIGN = EXPONENT + FRACTION;
  localparam int BIAS = 2 ** (EXPONENT - 1) - 1;
  localparam int SHIFT_BITS = $clog2(BITS);

  logic [EXPONENT-1:0] exponent;
  logic [FRACTION:0] significand, significand_1;
  logic [SHIFT_BITS-1:0] shift_1;
  logic unused_infinite, is_nan, sign_1, is_zero_1, is_huge_1, sign_2;

  kpnc_float_unpack #(EXPONENT, FRACTION) unpack (a[SIGN-1:0], exponent, significand, unused_infinite, is_nan);
  // The low bits of the bias are all ones, so adding 1 there subtracts it.
  kpnc_stage #(FRACTION + SHIFT_BITS + 4, 1, 3, LATENCY) locate (
      clk, enable,
      {significand, exponent[SHIFT_BITS-1:0] + 1'b1, a[SIGN], is_nan || exponent < EXPONENT'(BIAS),
       exponent >= EXPONENT'(BIAS + BITS)},
      {significand_1, shift_1, sign_1, is_zero_1, is_huge_1});

  logic [BITS-1:0] whole, magnitude_2;
  logic [FRACTION-1:0] unused_fraction;

  assign {whole, unused_fraction} = (BITS + FRACTION)'(significand_1) << shift_1;
  kpnc_stage #(BITS + 1, 2, 3, LATENCY) shift (
      clk, enable, {sign_1, is_zero_1 ? BITS'(0) : whole | {BITS{is_huge_1}}}, {sign_2, magnitude_2});

  kpnc_stage #(BITS + 1, 3, 3, LATENCY) negate (
      clk, enable, sign_2 ? -{1'b0, magnitude_2} : {1'b0, magnitude_2}, result);
endmodule
