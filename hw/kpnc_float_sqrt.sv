// The square root in IEEE 754, in FRACTION + 12 steps: one for each bit of the root, and ten besides.
module kpnc_float_sqrt #(
    parameter int EXPONENT = 8,
    parameter int FRACTION = 23,
    parameter int LATENCY  = 35
) (
    input  logic                       clk,
    input  logic                       enable,
    input  logic [EXPONENT+FRACTION:0] a,
    output logic [EXPONENT+FRACTION:0] result
);
  localparam int DIGITS = FRACTION + 2;
  localparam int STEPS = DIGITS + 10;
  localparam int SIGN = EXPONENT + FRACTION;
  localparam int SIDE = EXPONENT + 3;  // Sign, infinite, NaN and exponent.

  logic [EXPONENT-1:0] exponent;
  logic [FRACTION:0] significand, normal;
  logic is_infinite, is_nan;
  logic [EXPONENT:0] scale, doubled;
  logic [2:0] flags;

  kpnc_float_unpack #(EXPONENT, FRACTION) unpack (a[SIGN-1:0], exponent, significand, is_infinite, is_nan);
  kpnc_float_normalize #(FRACTION + 1, EXPONENT + 1, FRACTION, 3, 1, STEPS, LATENCY) normalize (
      clk, enable, significand, {1'b0, exponent}, {a[SIGN], is_infinite, is_nan || (a[SIGN] && significand != '0)},
      normal, scale, flags);
  // Twice the root's biased exponent. If it is odd, the radicand takes the spare factor of two.
  assign doubled = scale + (EXPONENT + 1)'(2 ** (EXPONENT - 1) - 1);

  genvar k;
  generate
    for (k = 0; k <= DIGITS; k++) begin : digit
      logic [DIGITS-1:0] radicand, root;
      logic [DIGITS:0] remainder;
      logic [SIDE-1:0] side;

      if (k == 0) begin : first
        assign {root, remainder} = '0;
        kpnc_stage #(DIGITS + SIDE, 4, STEPS, LATENCY) stage (
            clk, enable, {doubled[0] ? {normal, 1'b0} : {1'b0, normal}, flags, doubled[EXPONENT:1]}, {radicand, side});
      end else begin : later
        // Both have only as many bits as this step can set.
        logic [k+1:0] partial, difference;
        logic [k:0] left;
        logic unused;

        assign unused = &digit[k-1].remainder;
        assign partial = {digit[k-1].remainder[k-1:0], digit[k-1].radicand[DIGITS-1-:2]};
        assign difference = partial - {digit[k-1].root[k-1:0], 2'b01};
        assign left = difference[k+1] ? partial[k:0] : difference[k:0];
        kpnc_stage #(3 * DIGITS + 1 + SIDE, k + 4, STEPS, LATENCY) stage (
            clk, enable,
            {digit[k-1].radicand << 2, digit[k-1].root << 1 | DIGITS'(!difference[k+1]),
             (DIGITS + 1)'(left), digit[k-1].side},
            {radicand, root, remainder, side});
      end
    end
  endgenerate

  logic unused_radicand;
  logic [SIDE-1:0] last_side;

  assign unused_radicand = &digit[DIGITS].radicand;
  assign last_side = digit[DIGITS].side;
  kpnc_float_finish #(
      .EXPONENT(EXPONENT), .FRACTION(FRACTION), .WIDTH(DIGITS + 1), .MOST_ZEROS(0), .STEPS(STEPS), .LATENCY(LATENCY)
  ) finish (
      clk, enable, last_side[SIDE-1], last_side[SIDE-2], last_side[SIDE-3], {2'b0, last_side[EXPONENT-1:0]},
      {digit[DIGITS].root, digit[DIGITS].remainder != '0}, result);
endmodule
