// For test benches: takes words from an AXI4-Stream, LANES at a time, and pauses at random. It checks the protocol
// and tlast, compares the first CHECKED frames with NAME.hex, and writes the frames after those to NAME.out.hex.
module kpnc_stream_sink #(
    parameter     NAME     = "",
    parameter int WIDTH    = 8,   // Of a word.
    parameter int LANES    = 1,
    parameter int EXPONENT = 0,   // Its bits, if the words are IEEE 754 numbers, whose NaNs are all alike.
    parameter int COUNT    = 1,   // Transfers in a frame.
    parameter int LINE     = 1,   // Transfers from one tlast to the next.
    parameter bit HAS_USER = 0,   // Whether tuser marks the first of a frame.
    parameter int FRAMES   = 1,
    parameter int CHECKED  = 1
) (
    input  logic                   clk,
    input  logic                   rst_n,
    input  logic [           31:0] stall_percent,
    input  logic [LANES*WIDTH-1:0] tdata,
    input  logic                   tvalid,
    output logic                   tready,
    input  logic                   tuser,
    input  logic                   tlast,
    output logic                   is_done
);
  logic [WIDTH-1:0] expected[0:CHECKED > 0 ? CHECKED * COUNT * LANES - 1 : 0];
  logic [LANES*WIDTH:0] offered;
  int received, file;
  logic is_paused, was_stalled;
  logic was_reset = 1'b0;

  function automatic logic is_nan(input logic [WIDTH-1:0] word);
    is_nan = EXPONENT > 0 && word << 1 > ~({WIDTH{1'b1}} >> EXPONENT);
  endfunction

  task automatic take(input int number, input logic [WIDTH-1:0] word);
    if (received >= CHECKED * COUNT) begin
      $fdisplay(file, "%h", word);
    end else if (word !== expected[number] && (is_nan(word) && is_nan(expected[number])) !== 1'b1) begin
      $fatal(1, "%s: word %0d of frame %0d is %h, not %h", NAME, number % (COUNT * LANES), received / COUNT, word,
             expected[number]);
    end
  endtask

  initial begin
    if (CHECKED > 0) $readmemh({NAME, ".hex"}, expected);
    file = 0;
    if (CHECKED < FRAMES) file = $fopen({NAME, ".out.hex"}, "w");
  end

  assign is_done = received == FRAMES * COUNT;
  assign tready  = rst_n && !is_done && !is_paused;

  always @(posedge clk) begin
    is_paused <= $urandom % 100 < stall_percent;
    was_stalled <= rst_n && tvalid && !tready;
    was_reset <= !rst_n;
    offered <= {tlast, tdata};
    if (was_reset && tvalid) $fatal(1, "%s is valid before the reset is over", NAME);
    if (rst_n && was_stalled && !(tvalid && {tlast, tdata} === offered))
      $fatal(1, "%s changes while it is stalled", NAME);
    if (tvalid && tready) begin
      received <= received + 1;
      if (tlast !== (received % LINE == LINE - 1)) $fatal(1, "%s: tlast is wrong at transfer %0d", NAME, received);
      if (HAS_USER && tuser !== (received % COUNT == 0)) $fatal(1, "%s: tuser is wrong at transfer %0d", NAME, received);
      for (int lane = 0; lane < LANES; lane++) take(received * LANES + lane, tdata[lane*WIDTH+:WIDTH]);
      if (CHECKED < FRAMES && received + 1 == FRAMES * COUNT) $fflush(file);
    end
    if (!rst_n) received <= 0;
  end
endmodule
