// a * b in IEEE 754. It takes ROW_BITS of b in each step, and has eight steps besides.
module kpnc_float_multiply #(
    parameter int EXPONENT = 8,
    parameter int FRACTION = 23,
    parameter int ROW_BITS = 17,
    parameter int LATENCY  = 10
) (
    input  logic                       clk,
    input  logic                       enable,
    input  logic [EXPONENT+FRACTION:0] a,
    input  logic [EXPONENT+FRACTION:0] b,
    output logic [EXPONENT+FRACTION:0] result
);
  localparam int ROWS = (FRACTION + ROW_BITS) / ROW_BITS;
  localparam int STEPS = ROWS + 8;
  localparam int SIGN = EXPONENT + FRACTION;
  localparam int FACTOR = FRACTION + 1;
  localparam int PARTIAL = FACTOR + ROW_BITS;
  localparam int SUM = FACTOR + ROWS * ROW_BITS;
  localparam int SIDE = EXPONENT + 5;  // Sign, infinite, NaN and exponent.

  logic [EXPONENT-1:0] a_exponent, b_exponent;
  logic [FRACTION:0] a_significand, b_significand;
  logic a_is_infinite, b_is_infinite, a_is_nan, b_is_nan, a_is_zero, b_is_zero;

  kpnc_float_unpack #(EXPONENT, FRACTION) unpack_a (a[SIGN-1:0], a_exponent, a_significand, a_is_infinite, a_is_nan);
  kpnc_float_unpack #(EXPONENT, FRACTION) unpack_b (b[SIGN-1:0], b_exponent, b_significand, b_is_infinite, b_is_nan);
  assign a_is_zero = a_significand == '0;
  assign b_is_zero = b_significand == '0;

  logic is_nan;
  logic [EXPONENT+1:0] exponent;

  assign is_nan = a_is_nan || b_is_nan || (a_is_infinite && b_is_zero) || (b_is_infinite && a_is_zero);
  assign exponent = {2'b0, a_exponent} + {2'b0, b_exponent} - (EXPONENT + 2)'(2 ** (EXPONENT - 1) - 2);

  genvar k;
  generate
    // Step k + 2 multiplies by row k, and adds the product of the row before.
    for (k = 0; k <= ROWS + 1; k++) begin : row
      logic [FACTOR-1:0] factor, rest;
      logic [PARTIAL-1:0] partial;
      logic [SUM-1:0] sum;
      logic [SIDE-1:0] side;

      if (k == 0) begin : first
        assign {partial, sum} = '0;
        kpnc_stage #(2 * FACTOR + SIDE, 1, STEPS, LATENCY) stage (
            clk, enable,
            {a_significand, b_significand, a[SIGN] != b[SIGN], a_is_infinite || b_is_infinite, is_nan, exponent},
            {factor, rest, side});
      end else begin : later
        localparam int PLACE = k < 2 ? 0 : (k - 2) * ROW_BITS;
        kpnc_stage #(2 * FACTOR + PARTIAL + SUM + SIDE, k + 1, STEPS, LATENCY) stage (
            clk, enable,
            {row[k-1].factor, row[k-1].rest >> ROW_BITS,
             k > ROWS ? PARTIAL'(0) : PARTIAL'(row[k-1].factor) * PARTIAL'(row[k-1].rest[ROW_BITS-1:0]),
             row[k-1].sum + (SUM'(row[k-1].partial) << PLACE), row[k-1].side},
            {factor, rest, partial, sum, side});
      end
    end
  endgenerate

  logic unused;
  logic [SIDE-1:0] last_side;

  assign unused = &{row[ROWS+1].factor, row[ROWS+1].rest, row[ROWS+1].partial, row[ROWS+1].sum};
  assign last_side = row[ROWS+1].side;
  kpnc_float_finish #(
      .EXPONENT(EXPONENT), .FRACTION(FRACTION), .WIDTH(2 * FACTOR), .STEPS(STEPS), .LATENCY(LATENCY)
  ) finish (
      clk, enable, last_side[SIDE-1], last_side[SIDE-2], last_side[SIDE-3], last_side[EXPONENT+1:0],
      row[ROWS+1].sum[2*FACTOR-1:0], result);
endmodule
