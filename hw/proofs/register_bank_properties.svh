// The solver plays any AXI4-Lite master and any design that keeps the rule for is_idle. It watches a word of its
// choice, of which it keeps what the master has written and what the readers were given.
localparam int BUSY_CYCLES = 3;  // The most that a copy waits for the bus.

(* anyconst *) logic [BITS-1:0] watched;
logic started = 1'b0;
logic took_write, took_read, wrote, was_settled, is_due, must_stay_idle, has_rested;
logic address_waited, data_waited, read_waited, write_response_waited, read_response_waited;
logic owes_write, owes_read, write_was_wrong, read_was_wrong, read_was_watched, just_read;
logic [31:0] previous_awaddr, previous_wdata, previous_araddr, previous_rdata, written, expected, given;
logic [3:0] previous_wstrb, rested;
logic [2:0] waited;
logic [BITS-1:0] write_word, read_word;

assign took_write = s_axi_awvalid && s_axi_awready;
assign took_read = s_axi_arvalid && s_axi_arready;
assign write_word = s_axi_awaddr[BITS+1:2];
assign read_word = s_axi_araddr[BITS+1:2];
assign has_rested = rested == 12;
assign is_due = is_idle && !is_settled && !was_settled;  // From here on, no frame starts until the copy has ended.

always_ff @(posedge clk) begin
  started <= 1'b1;
  address_waited <= rst_n && s_axi_awvalid && !s_axi_awready;
  data_waited <= rst_n && s_axi_wvalid && !s_axi_wready;
  read_waited <= rst_n && s_axi_arvalid && !s_axi_arready;
  write_response_waited <= rst_n && s_axi_bvalid && !s_axi_bready;
  read_response_waited <= rst_n && s_axi_rvalid && !s_axi_rready;
  {previous_awaddr, previous_wdata, previous_wstrb} <= {s_axi_awaddr, s_axi_wdata, s_axi_wstrb};
  {previous_araddr, previous_rdata} <= {s_axi_araddr, s_axi_rdata};

  owes_write <= rst_n && (took_write || (owes_write && !(s_axi_bvalid && s_axi_bready)));
  owes_read <= rst_n && (took_read || (owes_read && !(s_axi_rvalid && s_axi_rready)));
  just_read <= rst_n && took_read;
  wrote <= rst_n && took_write && write_word < WORDS;
  if (took_write) write_was_wrong <= write_word >= WORDS;
  if (took_read) {read_was_wrong, read_was_watched, expected} <= {read_word >= WORDS, read_word == watched, written};

  for (int k = 0; k < 4; k++) begin
    if (took_write && write_word == watched && s_axi_wstrb[k]) written[8*k+:8] <= s_axi_wdata[8*k+:8];
  end
  if (!rst_n) written <= '0;
  if (write && address == watched) given <= data;

  was_settled <= rst_n && is_settled;
  must_stay_idle <= rst_n && is_due;
  rested <= !rst_n || is_copying ? '0 : rested + (is_settled && !has_rested);
  waited <= rst_n && is_due && !is_copying && !is_clearing_q ? waited + 1'b1 : '0;
end

always_comb begin
  assume (watched < WORDS);
  if (!started) assume (!rst_n);
  if (started) begin
    if (address_waited) assume (s_axi_awvalid && s_axi_awaddr == previous_awaddr);
    if (data_waited) assume (s_axi_wvalid && s_axi_wdata == previous_wdata && s_axi_wstrb == previous_wstrb);
    if (read_waited) assume (s_axi_arvalid && s_axi_araddr == previous_araddr);
    if (must_stay_idle && !is_settled) assume (is_idle);

    // Each request gets one response, which comes after it and holds still until it is taken.
    assert (took_write == (s_axi_wvalid && s_axi_wready));
    if (took_write) assert (!owes_write);
    if (took_read) assert (!owes_read);
    assert (s_axi_bvalid == owes_write);
    assert (s_axi_rvalid == (owes_read && !just_read));
    if (write_response_waited) assert (s_axi_bvalid);
    if (read_response_waited) assert (s_axi_rvalid && s_axi_rdata == previous_rdata);
    if (s_axi_bvalid) assert (s_axi_bresp == {write_was_wrong, 1'b0});
    if (s_axi_rvalid) assert (s_axi_rresp == {read_was_wrong, 1'b0});
    if (s_axi_rvalid && read_was_watched) assert (s_axi_rdata == expected);

    // The readers' words change only between frames, and are right whenever a frame may start.
    if (is_settled) assert (given == written && !is_copying);
    if (!is_clearing_q) assert (cells_q[watched] == written);
    if (wrote) assert (!is_settled);
    if (write) assert (is_copying && address < WORDS);
    if (is_copying) assert (is_idle && !took_write && !took_read);
    // A busy bus keeps neither a frame nor a copy from starting.
    if (took_write && is_settled) assert (has_rested);
    if (was_settled && !wrote) assert (is_settled);
    if (waited >= BUSY_CYCLES) assert (is_copying);
  end
end

`ifdef KPNC_SEEDED_BUG
// One bad run is enough, so the search skips the quiet start. It must break a property above, and no mere invariant.
always_comb begin
  if (started) assume (rst_n);
  if (started && rested < 8) assume (!s_axi_awvalid && !s_axi_wvalid && !s_axi_arvalid && is_idle);
end
`else
// What the bank is doing, which induction needs to know.
logic [BITS:0] fetch_from, give_from;  // The lowest word that a copy has yet to fetch, and to give.
logic is_in_range;

assign fetch_from = is_fetching_q ? at_q : highest_q + 1'b1;
assign give_from = write ? address : has_fetched_q ? fetched_at_q : fetch_from;
assign is_in_range = watched >= (is_copying ? give_from : lowest_q) && watched <= highest_q;

always_comb begin
  if (started) begin
    assert (3'(is_clearing_q) + is_copying + s_axi_awready + s_axi_arready + is_answering_q <= 1);
    assert (lowest_q <= highest_q && highest_q < WORDS && was_settled_q == was_settled);
    assert (rested <= 12 && (!is_settled || rest_q == (has_rested ? 0 : 11 - rested)));
    if (s_axi_awready) assert (address_waited && data_waited && at_q == write_word);
    if (s_axi_awready) assert (stored_q == s_axi_wdata && strobes_q == s_axi_wstrb);
    if (s_axi_arready) assert (read_waited && at_q == read_word);
    assert (is_answering_q == just_read);
    if (just_read) assert (owes_read && read_was_wrong == (at_q >= WORDS) && read_was_watched == (at_q == watched));
    if (just_read && read_was_watched) assert (fetched_q == expected);

    if (is_clearing_q) begin
      assert (!is_settled && !was_settled && lowest_q == 0 && highest_q == WORDS - 1 && at_q < WORDS);
      assert (written == 0 && stored_q == 0 && strobes_q == 4'hf);
      if (watched < at_q) assert (cells_q[watched] == 0);
    end

    assert (is_copying == (is_fetching_q || has_fetched_q || write));
    if (is_copying || waited != 0) assert (must_stay_idle && !was_settled);
    if (is_fetching_q) assert (at_q <= highest_q);
    if (has_fetched_q) assert (fetched_at_q + 1 == fetch_from);
    if (write) assert (has_fetched_q ? address + 1 == fetched_at_q : !is_fetching_q && address == highest_q);
    if (has_fetched_q && fetched_at_q == watched) assert (fetched_q == written);
    if (write && address == watched) assert (data == written);
    if (!is_in_range) assert (given == written);
  end
end
`endif
