// The fields of an IEEE 754 number without its sign. It is significand * 2**(exponent - bias - FRACTION).
module kpnc_float_unpack #(
    parameter int EXPONENT = 8,
    parameter int FRACTION = 23
) (
    input  logic [EXPONENT+FRACTION-1:0] magnitude,
    output logic [         EXPONENT-1:0] exponent,
    output logic [           FRACTION:0] significand,
    output logic                         is_infinite,
    output logic                         is_nan
);
  logic [EXPONENT-1:0] field;
  logic [FRACTION-1:0] fraction;

  assign {field, fraction} = magnitude;
  assign exponent = {field[EXPONENT-1:1], field[0] || field == '0};
  assign significand = {field != '0, fraction};
  assign is_infinite = field == '1 && fraction == '0;
  assign is_nan = field == '1 && fraction != '0;
endmodule
