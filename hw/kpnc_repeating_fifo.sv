// An in-order channel whose tokens may be read several times in a row (IOM+).
//
// A controller offers one command for each read, which says whether the token then leaves.
module kpnc_repeating_fifo #(
    parameter int WIDTH = 32,
    parameter int DEPTH = 2
) (
    input  logic             clk,
    input  logic             rst_n,
    input  logic [WIDTH-1:0] in_data,
    input  logic             in_valid,
    output logic             in_ready,
    output logic [WIDTH-1:0] out_data,
    output logic             out_valid,
    input  logic             out_ready,
    input  logic             read_is_last,
    input  logic             read_valid,
    output logic             read_ready
);
  logic has_token, drops_token;

  assign out_valid   = has_token && read_valid;
  assign read_ready  = has_token && out_ready;
  assign drops_token = out_ready && read_valid && read_is_last;

  kpnc_fifo #(
      .WIDTH(WIDTH),
      .DEPTH(DEPTH)
  ) tokens (
      .clk,
      .rst_n,
      .in_data,
      .in_valid,
      .in_ready,
      .out_data,
      .out_valid(has_token),
      .out_ready(drops_token)
  );

`ifdef KPNC_PROOF
  `include "repeating_fifo_properties.svh"
`endif
endmodule
