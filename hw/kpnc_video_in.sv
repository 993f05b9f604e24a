// Turns AXI4-Stream video into whole frames of the given size, whatever comes in.
//
// It drops pixels until a tuser, pads a short line with zeros, drops the excess of a long one, and pads the rest
// of a frame when a tuser comes early. It stores no pixel. The sizes count from the transfer of a frame's first
// pixel, and may change while that pixel waits.
module kpnc_video_in #(
    parameter int WIDTH = 8,
    parameter int BITS  = 12
) (
    input  logic             clk,
    input  logic             rst_n,
    input  logic [ BITS-1:0] last_column,  // The width minus one.
    input  logic [ BITS-1:0] last_row,     // The height minus one.
    input  logic [WIDTH-1:0] in_data,
    input  logic             in_valid,
    output logic             in_ready,
    input  logic             in_user,      // On a frame's first pixel.
    input  logic             in_last,      // On each line's last.
    output logic [WIDTH-1:0] out_data,
    output logic             out_valid,
    input  logic             out_ready
);
  logic [BITS-1:0] column_q, row_q;
  logic is_running_q, is_first_q, is_short_q, is_long_q;
  logic shows_start, pads, drops, moves, ends_line, ends_frame;

  // An early tuser waits at the input, and so keeps the padding going until the frame is whole.
  assign shows_start = in_valid && in_user;
  assign pads = is_short_q || (shows_start && !is_first_q);
  assign drops = (is_first_q || is_long_q) && !shows_start;
  assign in_ready = is_running_q && !pads && (drops || out_ready);
  assign out_valid = is_running_q && (pads || (in_valid && !drops));
  assign out_data = pads ? '0 : in_data;

  assign moves = out_valid && out_ready;
  assign ends_line = column_q == last_column;
  assign ends_frame = ends_line && row_q == last_row;

  always_ff @(posedge clk) begin
    is_running_q <= rst_n;
    if (!rst_n) begin
      column_q <= '0;
      row_q <= '0;
      is_first_q <= 1'b1;
      is_short_q <= 1'b0;
      is_long_q <= 1'b0;
    end else if (moves) begin
      column_q <= ends_line ? '0 : column_q + 1'b1;
      if (ends_line) row_q <= ends_frame ? '0 : row_q + 1'b1;
      is_first_q <= ends_frame;
      is_short_q <= !ends_line && (pads || in_last);
      is_long_q  <= ends_line && !pads && !in_last;
    end else if (drops && in_valid && in_last) begin
      is_long_q <= 1'b0;
    end
  end
endmodule
