// The memory of a channel from a process to itself, such as a line buffer. It needs no handshake, because the
// process's own order of firings puts each read after its write.
module kpnc_local_memory #(
    parameter int WIDTH = 32,
    parameter int DEPTH = 2,
    parameter int READ_CYCLES = 1,  // 1 suits block RAM; 0 reads through a multiplexer.
    parameter int FORWARD = 0  // With 1, a read that takes a cycle sees the write of the same cycle.
) (
    input  logic                     clk,
    input  logic                     enable,
    input  logic                     write,
    input  logic [$clog2(DEPTH)-1:0] write_address,
    input  logic [        WIDTH-1:0] write_data,
    input  logic [$clog2(DEPTH)-1:0] read_address,
    output logic [        WIDTH-1:0] read_data
);
  generate
    if (READ_CYCLES == 0) begin : at_once
      // Synthesis may move the address's register into a RAM. A read must still see the write of the cycle before.
      (* no_rw_check, rw_addr_collision = "yes" *)
      logic [WIDTH-1:0] cells_q[DEPTH];

      always_ff @(posedge clk) if (enable && write) cells_q[write_address] <= write_data;
      assign read_data = cells_q[read_address];
    end else begin : registered
      kpnc_ram #(WIDTH, DEPTH, FORWARD) cells (
          clk, enable, read_address, enable && write, write_address, write_data, read_data
      );
    end
  endgenerate
endmodule
