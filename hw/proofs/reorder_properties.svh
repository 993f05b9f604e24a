// The solver plays both controllers, with any positions that the contract allows. These are true numbers,
// of which the memory sees the low bits, and they go round those several times. It watches a position of its
// choice: every read of that must give what was written there, so no live token is overwritten.
`include "stream_properties.svh"

localparam int SIZE = 2 ** ADDRESS_BITS;
localparam int TRUE_BITS = POSITION_BITS + 4;
localparam int HORIZON = 2 ** (POSITION_BITS + 2);

(* anyconst *) logic [TRUE_BITS-1:0] watched;
(* anyseq *) logic [TRUE_BITS-1:0] write_at, read_at, keep_from;
logic [TRUE_BITS-1:0] written, oldest;  // One past the newest position, and the lowest that is still needed.
logic [WIDTH-1:0] watched_data;
logic has_watched, shows_watched, is_owed, reads;

assign reads = read_valid && read_ready;

always_ff @(posedge clk) begin
  if (!rst_n) begin
    written <= '0;
    oldest <= '0;
    has_watched <= 1'b0;
    shows_watched <= 1'b0;
    is_owed <= 1'b0;
  end else begin
    if (took_in) written <= write_at + 1'b1;
    if (took_in && write_at == watched) has_watched <= 1'b1;
    if (took_in && write_at == watched) watched_data <= in_data;
    if (reads) oldest <= keep_from;
    if (reads || gave_out) is_owed <= reads;
    if (reads || gave_out) shows_watched <= reads && read_at == watched;
  end
end

always_comb begin
  if (started) begin
    assume (write_position == write_at[POSITION_BITS-1:0]);
    assume (read_position == read_at[POSITION_BITS-1:0]);
    assume (read_keep_from == keep_from[POSITION_BITS-1:0]);
    if (write_valid) assume (write_at >= written && write_at < written + SKIP);
    if (write_valid) assume (write_at >= oldest && write_at < HORIZON);
    if (read_valid) assume (read_at >= oldest && read_at < oldest + SIZE);
    // What is read is written sooner or later, and no position is given up before it has been read.
    if (read_valid && read_at == watched && watched < written) assume (has_watched);
    if (reads) assume (keep_from >= oldest && keep_from < written + SKIP);
    if (reads && took_in) assume (keep_from <= write_at);

    assert (took_in == (write_valid && write_ready));
    assert (out_valid == is_owed);
    if (shows_watched) assert (out_valid && has_watched && out_data == watched_data);
    // Each side waits when it must, and only then.
    if (write_valid) assert (in_ready == (write_at < oldest + SIZE));
    if (read_valid) assert (read_ready == (read_at < written && (!out_valid || out_ready)));

    // Where the tokens are, which induction needs to know.
    assert (written <= HORIZON && written <= oldest + SIZE && oldest < written + SKIP);
    assert (not_newest_q == POSITION_BITS'(-written) && not_oldest_q == ~oldest[POSITION_BITS-1:0]);
    if (has_watched) assert (watched < written);
    if (has_watched && watched >= oldest) assert (cells_q[watched[ADDRESS_BITS-1:0]] == watched_data);
  end
end
