// The tokens are numbered as they go in and as they come out. The solver watches a number of its choice, and
// the token that comes out under it must be the one that went in: so none is lost, doubled or reordered.
`include "stream_properties.svh"

localparam int COUNT_BITS = $clog2(DEPTH + 2) + 1;

(* anyconst *) logic [COUNT_BITS-1:0] watched;
logic [COUNT_BITS-1:0] pushed, popped, fill, ahead;
logic [WIDTH-1:0] watched_data;
logic was_waiting;

assign fill  = pushed - popped;
assign ahead = watched - popped;

always_ff @(posedge clk) begin
  pushed <= rst_n ? pushed + took_in : '0;
  popped <= rst_n ? popped + gave_out : '0;
  was_waiting <= rst_n && fill > gave_out;
  if (took_in && pushed == watched) watched_data <= in_data;
end

always_comb begin
  if (started) begin
    assert (fill <= DEPTH + IN_RAM);
    if (out_valid) assert (fill != 0);
    if (out_valid && ahead == 0) assert (out_data == watched_data);
    // It neither refuses nor keeps back a token for longer than it must.
    if (fill < DEPTH) assert (in_ready);
    if (IN_RAM ? was_waiting : fill != 0) assert (out_valid);
  end
end
