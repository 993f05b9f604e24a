// For test benches: sends the words of NAME.hex on an AXI4-Stream, LANES at a time, and pauses at random.
module kpnc_stream_source #(
    parameter     NAME   = "",
    parameter int WIDTH  = 8,   // Of a word.
    parameter int LANES  = 1,
    parameter int COUNT  = 1,   // Transfers in a frame.
    parameter int LINE   = 1,   // Transfers from one tlast to the next.
    parameter int FRAMES = 1
) (
    input  logic                   clk,
    input  logic                   rst_n,
    input  logic [           31:0] stall_percent,
    input  logic [           31:0] frames_allowed,
    output logic [           31:0] frames_sent,
    output logic [LANES*WIDTH-1:0] tdata,
    output logic                   tvalid,
    input  logic                   tready,
    output logic                   tuser,
    output logic                   tlast,
    output logic                   is_done
);
  logic [WIDTH-1:0] words[0:FRAMES*COUNT*LANES-1];
  int sent;
  logic is_paused;
  logic was_reset = 1'b0;

  initial $readmemh({NAME, ".hex"}, words);

  assign is_done = sent == FRAMES * COUNT;
  assign tvalid  = rst_n && !was_reset && !is_done && !is_paused && frames_sent < frames_allowed;
  assign frames_sent = sent / COUNT;
  assign tuser = sent % COUNT == 0;
  assign tlast = sent % LINE == LINE - 1;
  for (genvar lane = 0; lane < LANES; lane++) begin : lanes
    assign tdata[lane*WIDTH+:WIDTH] = tvalid ? words[sent*LANES+lane] : ~WIDTH'(0);
  end

  always @(posedge clk) begin
    was_reset <= !rst_n;
    if (was_reset && tready) $fatal(1, "%s is ready before the reset is over", NAME);
    if (!tvalid || tready) is_paused <= $urandom % 100 < stall_percent;
    if (tvalid && tready) sent <= sent + 1;
    if (!rst_n) sent <= 0;
  end
endmodule
