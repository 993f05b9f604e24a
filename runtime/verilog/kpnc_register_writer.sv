// For test benches: makes the AXI4-Lite writes of settings.hex, and reads each back. A line holds the frame that
// it comes before, the address and the word. It waits until the frames before have been sent, but not for their
// results, so the design must hold the new words back by itself.
module kpnc_register_writer #(
    parameter int COUNT = 1
) (
    input  logic        clk,
    input  logic        rst_n,
    input  logic [31:0] frames_sent,
    output logic [31:0] frames_allowed,
    output logic [31:0] s_axi_awaddr,
    output logic        s_axi_awvalid,
    input  logic        s_axi_awready,
    output logic [31:0] s_axi_wdata,
    output logic [ 3:0] s_axi_wstrb,
    output logic        s_axi_wvalid,
    input  logic        s_axi_wready,
    input  logic [ 1:0] s_axi_bresp,
    input  logic        s_axi_bvalid,
    output logic        s_axi_bready,
    output logic [31:0] s_axi_araddr,
    output logic        s_axi_arvalid,
    input  logic        s_axi_arready,
    input  logic [31:0] s_axi_rdata,
    input  logic [ 1:0] s_axi_rresp,
    input  logic        s_axi_rvalid,
    output logic        s_axi_rready
);
  logic [95:0] settings[0:COUNT-1];
  int done;
  logic is_busy;

  initial $readmemh("settings.hex", settings);

  assign {frames_allowed, s_axi_awaddr, s_axi_wdata} = done < COUNT ? settings[done] : '1;
  assign s_axi_araddr = s_axi_awaddr;
  assign {s_axi_wstrb, s_axi_bready, s_axi_rready} = '1;

  always @(posedge clk) begin
    if (!is_busy && done < COUNT && frames_sent >= frames_allowed) {is_busy, s_axi_awvalid, s_axi_wvalid} <= '1;
    if (s_axi_awvalid && s_axi_awready) s_axi_awvalid <= 1'b0;
    if (s_axi_wvalid && s_axi_wready) s_axi_wvalid <= 1'b0;
    if (s_axi_arvalid && s_axi_arready) s_axi_arvalid <= 1'b0;
    if (s_axi_bvalid) s_axi_arvalid <= 1'b1;
    if (rst_n && s_axi_bvalid && s_axi_bresp != 0) $fatal(1, "the write to %h is refused", s_axi_awaddr);
    if (rst_n && s_axi_rvalid) begin
      if ({s_axi_rresp, s_axi_rdata} !== {2'b0, s_axi_wdata}) $fatal(1, "%h reads back as %h", s_axi_awaddr, s_axi_rdata);
      is_busy <= 1'b0;
      done <= done + 1;
    end
    if (!rst_n) {done, is_busy, s_axi_awvalid, s_axi_wvalid, s_axi_arvalid} <= '0;
  end
endmodule
