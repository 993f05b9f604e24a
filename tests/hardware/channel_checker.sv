// Sends numbered tokens through a channel, frame after frame, and checks the number that each read gets.
// The first frames run at full speed. In the others each side stalls at random, at rates that keep changing.
module channel_checker #(
    parameter NAME = "",
    parameter int WRITES = 1,
    parameter int READS = 1
) (
    input  logic        clk,
    input  logic        rst_n,
    output logic [15:0] in_data,
    output logic        in_valid,
    input  logic        in_ready,
    input  logic [15:0] out_data,
    input  logic        out_valid,
    output logic        out_ready,
    output logic        is_done
);
  localparam int FAST_FRAMES = 4;
  localparam int FRAMES = 24;

  int expected[READS];  // The write that each read of a frame takes.
  int sent, received, cycles, in_rate, out_rate;

  initial $readmemh({NAME, ".hex"}, expected);
  assign in_data = 16'(sent);
  assign is_done = received >= FRAMES * READS;

  always_ff @(posedge clk) begin
    cycles <= cycles + 1;
    if (!in_valid || in_ready) in_valid <= $urandom % 8 < in_rate;
    out_ready <= $urandom % 8 < out_rate;
    if (received >= FAST_FRAMES * READS && $urandom % 64 == 0) begin
      in_rate  <= 1 + $urandom % 8;
      out_rate <= 1 + $urandom % 8;
    end
    if (in_valid && in_ready) sent <= sent + 1;
    if (rst_n && out_valid && out_ready) begin
      received <= received + 1;
      if (out_data != 16'(received / READS * WRITES + expected[received%READS]))
        $fatal(1, "%s: read %0d gets token %0d", NAME, received, out_data);
      if (received + 1 == FAST_FRAMES * READS) $display("%s cycles %0d", NAME, cycles);
    end
    if (!is_done && cycles > 100 * FRAMES * (READS + WRITES)) $fatal(1, "%s stalls at read %0d", NAME, received);
    if (!rst_n) begin
      {sent, received, cycles, in_valid} <= '0;
      {in_rate, out_rate} <= {32'd8, 32'd8};
    end
  end
endmodule
