// An in-order channel whose tokens are read once (IOM-).
//
// in_ready and out_valid depend on the state alone, so a cycle of channels holds no combinational loop.
// From DEPTH 2 it passes one token a cycle. In registers a token takes one cycle to get through. In RAM it
// takes two, and the RAM's output register holds one token more than DEPTH.
module kpnc_fifo #(
    parameter int WIDTH  = 32,
    parameter int DEPTH  = 2,
    parameter bit IN_RAM = DEPTH > 8
) (
    input  logic             clk,
    input  logic             rst_n,
    input  logic [WIDTH-1:0] in_data,
    input  logic             in_valid,
    output logic             in_ready,
    output logic [WIDTH-1:0] out_data,
    output logic             out_valid,
    input  logic             out_ready
);
  logic push;
  assign push = in_valid && in_ready;

  genvar k;
  generate
    if (!IN_RAM) begin : registers
      // Tokens queue up behind slot 0. A free slot copies the input whether or not a token comes.
      logic [DEPTH*WIDTH-1:0] slots_q;
      logic [DEPTH-1:0] free_q;
      logic pop;

      assign pop = out_valid && out_ready;
      assign in_ready = free_q[DEPTH-1];
      assign out_valid = !free_q[0];
      assign out_data = slots_q[WIDTH-1:0];

      always_ff @(posedge clk) begin
        if (!rst_n) free_q <= '1;
        else if (push && !pop) free_q <= free_q << 1;
        else if (pop && !push) free_q <= ~(~free_q >> 1);
      end

      // free_q[k + 1] alone would select the same. Testing both flags stops synthesis from sharing the select
      // with the last slot's enable, which would keep the multiplexer out of the register's own logic cell.
      for (k = 0; k < DEPTH - 1; k++) begin : slot
        always_ff @(posedge clk) begin
          if (free_q[k] || out_ready)
            slots_q[k*WIDTH+:WIDTH] <= free_q[k] || free_q[k+1] ? in_data : slots_q[(k+1)*WIDTH+:WIDTH];
        end
      end
      always_ff @(posedge clk) if (in_ready) slots_q[(DEPTH-1)*WIDTH+:WIDTH] <= in_data;

`ifdef KPNC_PROOF
      `include "fifo_properties.svh"
      `include "fifo_register_invariants.svh"
`endif
    end else begin : ram
      localparam int BITS = DEPTH > 1 ? $clog2(DEPTH) : 1;

      // An address, and above it a bit that changes with every lap and so tells full from empty.
      function automatic logic [BITS:0] following(input logic [BITS:0] pointer);
        if (DEPTH != 2 ** BITS && pointer[BITS-1:0] == BITS'(DEPTH - 1)) following = {!pointer[BITS], BITS'(0)};
        else following = pointer + 1'b1;
      endfunction

      // A cell that is read while it is written is never marked valid, so no logic has to settle the race.
      (* no_rw_check, ramstyle = "no_rw_check", rw_addr_collision = "no" *)
      logic [WIDTH-1:0] cells_q[DEPTH];
      logic [BITS:0] write_q, read_q;
      logic is_empty, can_load;

      assign is_empty = write_q == read_q;
      assign in_ready = write_q != {!read_q[BITS], read_q[BITS-1:0]};
      assign can_load = !out_valid || out_ready;

      always_ff @(posedge clk) begin
        if (in_ready) cells_q[write_q[BITS-1:0]] <= in_data;
        if (can_load) out_data <= cells_q[read_q[BITS-1:0]];
      end

      always_ff @(posedge clk) begin
        if (!rst_n) begin
          write_q   <= '0;
          read_q    <= '0;
          out_valid <= 1'b0;
        end else begin
          if (push) write_q <= following(write_q);
          if (can_load && !is_empty) read_q <= following(read_q);
          if (can_load) out_valid <= !is_empty;
        end
      end

`ifdef KPNC_PROOF
      `include "fifo_properties.svh"
      `include "fifo_ram_invariants.svh"
`endif
    end
  endgenerate
endmodule
