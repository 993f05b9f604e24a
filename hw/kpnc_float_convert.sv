// An IEEE 754 number in another precision, in six steps.
module kpnc_float_convert #(
    parameter int EXPONENT      = 8,
    parameter int FRACTION      = 23,
    parameter int FROM_EXPONENT = 11,
    parameter int FROM_FRACTION = 52,
    parameter int LATENCY       = 6
) (
    input  logic                                 clk,
    input  logic                                 enable,
    input  logic [FROM_EXPONENT+FROM_FRACTION:0] a,
    output logic [          EXPONENT+FRACTION:0] result
);
  localparam int SIGN = FROM_EXPONENT + FROM_FRACTION;
  localparam int SCALE_BITS = (EXPONENT > FROM_EXPONENT ? EXPONENT : FROM_EXPONENT) + 2;
  localparam int REBIAS = 2 ** (EXPONENT - 1) - 2 ** (FROM_EXPONENT - 1);

  logic [FROM_EXPONENT-1:0] exponent;
  logic [FROM_FRACTION:0] significand;
  logic is_infinite, is_nan;

  kpnc_float_unpack #(FROM_EXPONENT, FROM_FRACTION) unpack (a[SIGN-1:0], exponent, significand, is_infinite, is_nan);
  kpnc_float_finish #(
      .EXPONENT(EXPONENT), .FRACTION(FRACTION), .WIDTH(FROM_FRACTION + 1), .SCALE_BITS(SCALE_BITS), .LATENCY(LATENCY)
  ) finish (
      clk, enable, a[SIGN], is_infinite, is_nan, SCALE_BITS'(exponent) + SCALE_BITS'(REBIAS), significand, result);
endmodule
