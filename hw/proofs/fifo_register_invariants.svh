// Where the tokens are, which induction needs to know.
always_comb begin
  if (started) begin
    assert (free_q == {DEPTH{1'b1}} << fill);
    if (ahead < fill) assert (WIDTH'(slots_q >> ahead * WIDTH) == watched_data);
  end
end
