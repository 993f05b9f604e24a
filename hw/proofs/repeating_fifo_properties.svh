// The FIFO inside has its own proof. What is left: each read takes one command, and a token leaves with its
// last read and at no other time.
`include "stream_properties.svh"

logic was_offered = 1'b0;
always_ff @(posedge clk) was_offered <= rst_n && read_valid && !read_ready;

always_comb begin
  if (was_offered) assume (read_valid);
  assert (gave_out == (read_valid && read_ready));
  assert ((has_token && drops_token) == (gave_out && read_is_last));
  assert (out_valid == (has_token && read_valid));
end
