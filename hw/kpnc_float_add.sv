// a + b in IEEE 754, in ten steps.
module kpnc_float_add #(
    parameter int EXPONENT = 8,
    parameter int FRACTION = 23,
    parameter int LATENCY  = 10
) (
    input  logic                       clk,
    input  logic                       enable,
    input  logic [EXPONENT+FRACTION:0] a,
    input  logic [EXPONENT+FRACTION:0] b,
    output logic [EXPONENT+FRACTION:0] result
);
  localparam int STEPS = 10;
  localparam int SIGN = EXPONENT + FRACTION;
  localparam int WIDE = FRACTION + 3;  // A significand and two more places.
  localparam int SHIFT_BITS = $clog2(WIDE + 1);

  logic [SIGN:0] a_1, b_1;
  logic swaps_1;
  kpnc_stage #(2 * SIGN + 3, 1, STEPS, LATENCY) compare (
      clk, enable, {a, b, a[SIGN-1:0] < b[SIGN-1:0]}, {a_1, b_1, swaps_1});

  // A NaN compares as the greater, so only the greater operand needs that test.
  logic [SIGN:0] greater, lesser;
  logic [EXPONENT-1:0] greater_exponent, lesser_exponent, exponent_2, exponent_3, exponent_4, gap_2;
  logic [FRACTION:0] greater_significand, lesser_significand, greater_2, lesser_2, greater_3;
  logic is_infinite, is_nan, lesser_is_infinite, unused_nan, subtracts, subtracts_2, subtracts_3;
  logic [2:0] flags_2, flags_3, flags_4;  // Sign, infinite, NaN.

  assign {greater, lesser} = swaps_1 ? {b_1, a_1} : {a_1, b_1};
  assign subtracts = greater[SIGN] != lesser[SIGN];
  kpnc_float_unpack #(EXPONENT, FRACTION) unpack_greater (
      greater[SIGN-1:0], greater_exponent, greater_significand, is_infinite, is_nan);
  kpnc_float_unpack #(EXPONENT, FRACTION) unpack_lesser (
      lesser[SIGN-1:0], lesser_exponent, lesser_significand, lesser_is_infinite, unused_nan);
  kpnc_stage #(2 * SIGN + 6, 2, STEPS, LATENCY) order (
      clk, enable,
      {greater_significand, lesser_significand, greater_exponent, greater_exponent - lesser_exponent, subtracts,
       greater[SIGN], is_infinite, is_nan || (lesser_is_infinite && subtracts)},
      {greater_2, lesser_2, exponent_2, gap_2, subtracts_2, flags_2});

  logic [SHIFT_BITS-1:0] shift;
  logic [WIDE:0] aligned, aligned_3;
  logic cancels;

  assign shift = gap_2 >> SHIFT_BITS != '0 ? '1 : gap_2[SHIFT_BITS-1:0];
  assign aligned = {{lesser_2, 2'b0} >> shift, ({lesser_2, 2'b0} & ~({WIDE{1'b1}} << shift)) != '0};
  assign cancels = subtracts_2 && gap_2 == '0 && greater_2 == lesser_2;  // That gives +0.
  kpnc_stage #(SIGN + WIDE + 6, 3, STEPS, LATENCY) align (
      clk, enable,
      {greater_2, subtracts_2 ? ~aligned : aligned, exponent_2, subtracts_2, flags_2[2] && !cancels, flags_2[1:0]},
      {greater_3, aligned_3, exponent_3, subtracts_3, flags_3});

  // The extra low bits are the carry-in, which completes the two's complement of a subtraction.
  logic [WIDE+1:0] sum, sum_4;
  logic unused_carry;

  assign {sum, unused_carry} = {1'b0, greater_3, 3'b0, subtracts_3} + {subtracts_3, aligned_3, 1'b1};
  kpnc_stage #(WIDE + EXPONENT + 5, 4, STEPS, LATENCY) add (
      clk, enable, {sum, exponent_3 + 1'b1, flags_3}, {sum_4, exponent_4, flags_4});

  kpnc_float_finish #(
      .EXPONENT(EXPONENT), .FRACTION(FRACTION), .WIDTH(WIDE + 2), .STEPS(STEPS), .LATENCY(LATENCY)
  ) finish (
      clk, enable, flags_4[2], flags_4[1], flags_4[0], {2'b0, exponent_4}, sum_4, result);
endmodule
