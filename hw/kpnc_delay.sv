// A delay line of CYCLES cycles. It has no enable, and its first CYCLES outputs are unspecified.
module kpnc_delay #(
    parameter int WIDTH  = 32,
    parameter int CYCLES = 4,
    parameter int IN_RAM = 0    // With 1, CYCLES is at least 3.
) (
    input  logic             clk,
    input  logic             rst_n,
    input  logic [WIDTH-1:0] d,
    output logic [WIDTH-1:0] q
);
  generate
    if (IN_RAM == 0) begin : registers
      logic unused;

      assign unused = rst_n;
      kpnc_stage #(WIDTH, 1, 1, CYCLES) line (clk, 1'b1, d, q);
    end else begin : ram
      localparam int BITS = $clog2(CYCLES - 1);

      // The read runs one cell ahead of the write, and so finds the oldest.
      logic [BITS-1:0] write_q, read_q;
      logic [WIDTH-1:0] oldest;

      always_ff @(posedge clk) begin
        read_q <= !rst_n || read_q == BITS'(CYCLES - 2) ? '0 : read_q + 1'b1;
        write_q <= read_q;
        q <= oldest;
      end
      kpnc_ram #(WIDTH, CYCLES - 1) cells (clk, 1'b1, read_q, 1'b1, write_q, d, oldest);
    end
  endgenerate
endmodule
