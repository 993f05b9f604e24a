// The IEEE 754 number that is nearest to an integer over 2**SCALE, in six steps. The integer comes as a sign
// above a magnitude of BITS bits.
module kpnc_float_from_integer #(
    parameter int EXPONENT = 8,
    parameter int FRACTION = 23,
    parameter int BITS     = 32,
    parameter int SCALE    = 0,
    parameter int LATENCY  = 6
) (
    input  logic                       clk,
    input  logic                       enable,
    input  logic [             BITS:0] a,
    output logic [EXPONENT+FRACTION:0] result
);
  localparam int TOP_EXPONENT = 2 ** (EXPONENT - 1) - 2 + BITS - SCALE;

  kpnc_float_finish #(.EXPONENT(EXPONENT), .FRACTION(FRACTION), .WIDTH(BITS), .LATENCY(LATENCY)) finish (
      clk, enable, a[BITS], 1'b0, 1'b0, (EXPONENT + 2)'(TOP_EXPONENT), a[BITS-1:0], result);
endmodule
