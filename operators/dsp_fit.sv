// Brings an exact result, in two's complement, back to WIDTH bits: it saturates or it wraps.
module dsp_fit #(
    parameter int EXACT    = 18,
    parameter int WIDTH    = 16,
    parameter int SIGNED   = 1,
    parameter int SATURATE = 1
) (
    input  logic [EXACT-1:0] exact,
    output logic [WIDTH-1:0] fitted
);
  // In a result that fits, the bits from here up are all equal, and for an unsigned one all zero.
  localparam int FIRST_SPARE = SIGNED != 0 ? WIDTH - 1 : WIDTH;
  localparam logic [WIDTH-1:0] HIGHEST = {WIDTH{1'b1}} >> (WIDTH - FIRST_SPARE);

  wire [EXACT-1:FIRST_SPARE] spare = exact[EXACT-1:FIRST_SPARE];
  wire fits = !(|spare) || (SIGNED != 0 && &spare);

  assign fitted = SATURATE == 0 || fits ? exact[WIDTH-1:0] : exact[EXACT-1] ? ~HIGHEST : HIGHEST;
endmodule
