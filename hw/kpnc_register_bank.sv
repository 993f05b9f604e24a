// The registers behind an AXI4-Lite slave. Their values reach the design between frames.
//
// A write goes to a shadow RAM. Once no frame is under way, the words from the lowest to the highest that were
// written are copied out, one a cycle. A reset clears all words and copies them.
//
// A frame may start only while is_settled holds: is_idle may fall in such a cycle or the next, and at no other time.
// Every output depends on the state alone.
module kpnc_register_bank #(
    parameter int WORDS = 2
) (
    input  logic                                       clk,
    input  logic                                       rst_n,
    input  logic [                               31:0] s_axi_awaddr,
    input  logic                                       s_axi_awvalid,
    output logic                                       s_axi_awready,
    input  logic [                               31:0] s_axi_wdata,
    input  logic [                                3:0] s_axi_wstrb,
    input  logic                                       s_axi_wvalid,
    output logic                                       s_axi_wready,
    output logic [                                1:0] s_axi_bresp,
    output logic                                       s_axi_bvalid,
    input  logic                                       s_axi_bready,
    input  logic [                               31:0] s_axi_araddr,
    input  logic                                       s_axi_arvalid,
    output logic                                       s_axi_arready,
    output logic [                               31:0] s_axi_rdata,
    output logic [                                1:0] s_axi_rresp,
    output logic                                       s_axi_rvalid,
    input  logic                                       s_axi_rready,
    input  logic                                       is_idle,        // No frame is under way.
    output logic                                       is_settled,     // The readers have every word.
    output logic                                       is_copying,     // Through the cycle of the last write.
    output logic                                       write,
    output logic [(WORDS > 1 ? $clog2(WORDS) : 1)-1:0] address,
    output logic [                               31:0] data
);
  localparam int BITS = WORDS > 1 ? $clog2(WORDS) : 1;
  localparam logic [BITS-1:0] LAST = BITS'(WORDS - 1);
  localparam logic [1:0] OKAY = 2'b00, SLVERR = 2'b10;
  // The cycles after a copy in which no write is accepted, so that a frame can start however busy the bus is.
  localparam int REST = 12;

  // The RAM has one address, and serves one job at a time: clearing, a write, a read or a copy.
  logic [BITS-1:0] at_q, fetched_at_q, lowest_q, highest_q;
  logic [31:0] stored_q, fetched_q;
  logic [3:0] strobes_q, rest_q;
  logic is_clearing_q, is_answering_q, is_fetching_q, has_fetched_q, was_settled_q;
  logic is_free, wants_copy, starts_copy, starts_write, starts_read, ends_copy, is_at_end, exists, changes_word;
  logic unused;

  assign unused = ^{s_axi_awaddr[31:BITS+2], s_axi_awaddr[1:0], s_axi_araddr[31:BITS+2], s_axi_araddr[1:0]};

  // Just after is_settled falls, is_idle may not yet show a frame that has started.
  assign wants_copy = is_idle && !is_settled && !was_settled_q;
  assign is_free = !(is_clearing_q || is_copying || s_axi_awready || s_axi_arready || is_answering_q);
  assign starts_copy = is_free && wants_copy;
  // A write's response is still pending in the next free cycle, so a stream of writes cannot starve reads.
  assign starts_write = is_free && !wants_copy && s_axi_awvalid && s_axi_wvalid && !s_axi_bvalid && rest_q == '0;
  assign starts_read = is_free && !wants_copy && !starts_write && s_axi_arvalid && !s_axi_rvalid;
  assign ends_copy = write && !has_fetched_q;
  assign is_at_end = at_q == highest_q;
  assign exists = WORDS == 2 ** BITS || at_q <= LAST;
  assign changes_word = s_axi_awready && exists;
  assign s_axi_wready = s_axi_awready;

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      is_clearing_q <= 1'b1;
      s_axi_awready <= 1'b0;
      s_axi_bvalid <= 1'b0;
      s_axi_arready <= 1'b0;
      is_answering_q <= 1'b0;
      s_axi_rvalid <= 1'b0;
      is_copying <= 1'b0;
      is_fetching_q <= 1'b0;
      has_fetched_q <= 1'b0;
      write <= 1'b0;
      is_settled <= 1'b0;
      was_settled_q <= 1'b0;
      rest_q <= '0;
    end else begin
      is_clearing_q <= is_clearing_q && !is_at_end;
      s_axi_awready <= starts_write;
      s_axi_bvalid <= s_axi_awready || (s_axi_bvalid && !s_axi_bready);
      s_axi_arready <= starts_read;
      is_answering_q <= s_axi_arready;
      s_axi_rvalid <= is_answering_q || (s_axi_rvalid && !s_axi_rready);
      is_copying <= starts_copy || (is_copying && !ends_copy);
      is_fetching_q <= starts_copy || (is_fetching_q && !is_at_end);
      has_fetched_q <= is_fetching_q;
      write <= has_fetched_q;
      is_settled <= ends_copy || (is_settled && !changes_word);
      was_settled_q <= is_settled;
      if (ends_copy) rest_q <= 4'(REST - 1);
      else if (rest_q != '0) rest_q <= rest_q - 1'b1;
    end
  end

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      at_q <= '0;
      lowest_q <= '0;
      highest_q <= LAST;
    end else begin
      if (is_clearing_q || is_fetching_q) at_q <= at_q + 1'b1;
      else if (starts_copy) at_q <= lowest_q;
      else if (starts_write) at_q <= s_axi_awaddr[BITS+1:2];
      else if (starts_read) at_q <= s_axi_araddr[BITS+1:2];
      if (changes_word && (is_settled || at_q < lowest_q)) lowest_q <= at_q;
      if (changes_word && (is_settled || at_q > highest_q)) highest_q <= at_q;
    end
  end

  // A request holds still until it is accepted, so its data can be taken a cycle ahead.
  always_ff @(posedge clk) begin
    if (!rst_n || is_clearing_q) begin
      stored_q  <= '0;
      strobes_q <= '1;
    end else begin
      stored_q  <= s_axi_wdata;
      strobes_q <= s_axi_wstrb;
    end
  end

  // Quartus infers byte enables from a second packed dimension, which Yosys refuses.
`ifdef ALTERA_RESERVED_QIS
  (* ramstyle = "no_rw_check" *)
  logic [3:0][7:0] cells_q[WORDS];

  always_ff @(posedge clk) begin
    if (is_clearing_q || changes_word) begin
      for (int k = 0; k < 4; k++) if (strobes_q[k]) cells_q[at_q][k] <= stored_q[8*k+:8];
    end
    fetched_q <= cells_q[at_q];
  end
`else
  (* no_rw_check, rw_addr_collision = "no" *)
  logic [31:0] cells_q[WORDS];

  always_ff @(posedge clk) begin
    if (is_clearing_q || changes_word) begin
      for (int k = 0; k < 4; k++) if (strobes_q[k]) cells_q[at_q][8*k+:8] <= stored_q[8*k+:8];
    end
    fetched_q <= cells_q[at_q];
  end
`endif

  // A response has its own register, so a master that is slow to take it does not hold up a copy.
  always_ff @(posedge clk) begin
    fetched_at_q <= at_q;
    address <= fetched_at_q;
    data <= fetched_q;
    if (s_axi_awready) s_axi_bresp <= exists ? OKAY : SLVERR;
    if (is_answering_q) s_axi_rresp <= exists ? OKAY : SLVERR;
    if (is_answering_q) s_axi_rdata <= exists ? fetched_q : '0;
  end

`ifdef KPNC_PROOF
  `include "register_bank_properties.svh"
`endif
endmodule
