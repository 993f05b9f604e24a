// For test benches: counts a channel's traffic, and prints it at the end.
module kpnc_channel_monitor #(
    parameter int NUMBER = 0
) (
    input logic clk,
    input logic rst_n,
    input logic is_end,
    input logic in_valid,
    input logic in_ready,
    input logic out_valid,
    input logic out_ready,
    input logic frees,  // In order: whether a token leaves.
    input logic [31:0] span  // Out of order: the positions that are in use.
);
  longint tokens, stalls, fill, peak;

  always @(posedge clk) begin
    tokens <= tokens + 64'(in_valid && in_ready);
    stalls <= stalls + 64'(in_valid && !in_ready) + 64'(out_ready && !out_valid);
    fill   <= fill + 64'(in_valid && in_ready) - 64'(frees);
    if (fill > peak) peak <= fill;
    if (longint'($signed(span)) > peak) peak <= longint'($signed(span));
    if (!rst_n) {tokens, stalls, fill, peak} <= '0;
    if (rst_n && is_end) $display("channel %0d tokens %0d peak %0d stalls %0d", NUMBER, tokens, peak, stalls);
  end
endmodule
