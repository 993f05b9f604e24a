// The tuser and tlast of a stream of whole frames: on a frame's first pixel, and on each line's last.
module kpnc_video_out #(
    parameter int BITS = 12
) (
    input  logic            clk,
    input  logic            rst_n,
    input  logic [BITS-1:0] last_column,  // The width minus one.
    input  logic [BITS-1:0] last_row,     // The height minus one.
    input  logic            moves,        // A transfer takes place.
    output logic            user,
    output logic            last
);
  logic [BITS-1:0] column_q, row_q;
  logic ends_frame;

  assign last = column_q == last_column;
  assign ends_frame = last && row_q == last_row;

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      column_q <= '0;
      row_q <= '0;
      user <= 1'b1;
    end else if (moves) begin
      column_q <= last ? '0 : column_q + 1'b1;
      if (last) row_q <= ends_frame ? '0 : row_q + 1'b1;
      user <= ends_frame;
    end
  end
endmodule
