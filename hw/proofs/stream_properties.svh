// What every channel's proof shares: it starts in reset, and a stalled output holds still.
logic started = 1'b0;
logic was_stalled = 1'b0;
logic [WIDTH-1:0] previous_data;
logic took_in, gave_out;

assign took_in  = in_valid && in_ready;
assign gave_out = out_valid && out_ready;

always_ff @(posedge clk) begin
  started <= 1'b1;
  was_stalled <= rst_n && out_valid && !out_ready;
  previous_data <= out_data;
end

always_comb begin
  if (!started) assume (!rst_n);
  if (started && was_stalled) assert (out_valid && out_data == previous_data);
end
