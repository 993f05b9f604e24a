// An out-of-order channel (OOM- and OOM+): a circular buffer that is addressed by the tokens' positions in
// the order of writing.
//
// One controller offers the position of each write. Positions rise from 0 by at most SKIP at a time.
// Another offers the position of each read, and the lowest position that is still needed after it. A read
// lies less than 2**ADDRESS_BITS above that lowest position. Positions run on from frame to frame, modulo
// 2**POSITION_BITS.
module kpnc_reorder #(
    parameter int WIDTH         = 32,
    parameter int ADDRESS_BITS  = 4,
    parameter int SKIP          = 1,
    parameter int POSITION_BITS = $clog2(2 ** ADDRESS_BITS - 1 + SKIP) + 1
) (
    input  logic                     clk,
    input  logic                     rst_n,
    input  logic [        WIDTH-1:0] in_data,
    input  logic                     in_valid,
    output logic                     in_ready,
    output logic [        WIDTH-1:0] out_data,
    output logic                     out_valid,
    input  logic                     out_ready,
    input  logic [POSITION_BITS-1:0] write_position,
    input  logic                     write_valid,
    output logic                     write_ready,
    input  logic [POSITION_BITS-1:0] read_position,
    input  logic [POSITION_BITS-1:0] read_keep_from,
    input  logic                     read_valid,
    output logic                     read_ready
);
  // A cell that is read while it is written is never marked valid, so no logic has to settle the race.
  (* no_rw_check, ramstyle = "no_rw_check", rw_addr_collision = "no" *)
  logic [WIDTH-1:0] cells_q[2**ADDRESS_BITS];
  // Both are stored inverted, which saves the inverters of a subtraction on a carry chain.
  logic [POSITION_BITS-1:0] not_newest_q, not_oldest_q;
  logic [POSITION_BITS-1:0] past_oldest, past_written;
  logic has_room, is_written, can_load;

  assign past_oldest = write_position - ~not_oldest_q;
  assign has_room = past_oldest >> ADDRESS_BITS == '0;
  assign in_ready = has_room && write_valid;
  assign write_ready = has_room && in_valid;

  assign past_written = read_position + not_newest_q;
  assign is_written = past_written >> (POSITION_BITS - 1) != '0;  // Negative.
  assign can_load = !out_valid || out_ready;
  assign read_ready = is_written && can_load;

  always_ff @(posedge clk) begin
    if (in_ready) cells_q[write_position[ADDRESS_BITS-1:0]] <= in_data;
    if (can_load) out_data <= cells_q[read_position[ADDRESS_BITS-1:0]];
  end

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      not_newest_q <= '0;
      not_oldest_q <= '1;
      out_valid <= 1'b0;
    end else begin
      if (write_valid && write_ready) not_newest_q <= ~write_position;
      if (read_valid && read_ready) not_oldest_q <= ~read_keep_from;
      if (can_load) out_valid <= read_valid && is_written;
    end
  end

`ifdef KPNC_PROOF
  `include "reorder_properties.svh"
`endif
endmodule
