module both_precisions (
    input  logic [63:0] single_a,
    input  logic [31:0] single_b,
    output logic [63:0] single_results[13],
    input  logic [63:0] double_a,
    input  logic [63:0] double_b,
    output logic [63:0] double_results[13]
);
  all_operators #(8, 23) in_single (single_a, single_b, single_results);
  all_operators #(11, 52) in_double (double_a, double_b, double_results);
endmodule
