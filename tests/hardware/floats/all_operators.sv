// Every floating-point operator of one precision, without pipeline registers.
module all_operators #(
    parameter int E = 8,
    parameter int F = 23
) (
    input  logic [63:0] a,
    input  logic [E+F:0] b,
    output logic [63:0] results[13]
);
  localparam int OTHER_E = 19 - E;
  localparam int OTHER_F = 75 - F;

  logic [E+F:0] x, y, sum, product, quotient, root, from_integer;
  logic [OTHER_E+OTHER_F:0] converted;
  logic [1:0] order;
  logic [40:0] to_integer;

  assign {x, y} = {a[E+F:0], b};
  kpnc_float_add #(E, F, 0) add (1'b0, 1'b0, x, y, sum);
  kpnc_float_multiply #(E, F, 17, 0) multiply (1'b0, 1'b0, x, y, product);
  kpnc_float_divide #(E, F, 0) divide (1'b0, 1'b0, x, y, quotient);
  kpnc_float_sqrt #(E, F, 0) sqrt (1'b0, 1'b0, x, root);
  kpnc_float_compare #(E, F, 0) compare (1'b0, 1'b0, x, y, order);
  kpnc_float_convert #(OTHER_E, OTHER_F, E, F, 0) convert (1'b0, 1'b0, x, converted);
  kpnc_float_to_integer #(E, F, 40, 0) truncate (1'b0, 1'b0, x, to_integer);
  kpnc_float_from_integer #(E, F, 64, 3, 0) from (1'b0, 1'b0, {b[6], a >> b[5:0]}, from_integer);

  assign results[0] = 64'(sum);
  assign results[1] = 64'(product);
  assign results[2] = 64'(quotient);
  assign results[3] = 64'(root);
  assign results[4] = 64'(order);
  assign results[5] = 64'(converted);
  assign results[6] = 64'($signed(to_integer));
  assign results[7] = 64'(from_integer);
  for (genvar mode = 0; mode < 5; mode++) begin : rounding
    logic [E+F:0] whole;
    kpnc_float_round #(E, F, mode, 0) round (1'b0, 1'b0, x, whole);
    assign results[8+mode] = 64'(whole);
  end
endmodule
