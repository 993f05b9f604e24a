// Where the tokens are, which induction needs to know.
logic [BITS+1:0] stored, place;

assign stored = write_q[BITS-1:0] + (write_q[BITS] == read_q[BITS] ? 0 : DEPTH) - read_q[BITS-1:0];
assign place = read_q[BITS-1:0] + ahead - out_valid;

always_comb begin
  if (started) begin
    assert (write_q[BITS-1:0] < DEPTH && read_q[BITS-1:0] < DEPTH);
    assert (stored <= DEPTH && fill == stored + out_valid);
    if (ahead < fill && ahead >= out_valid) assert (cells_q[place < DEPTH ? place : place - DEPTH] == watched_data);
  end
end
