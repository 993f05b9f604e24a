// Hardware with state, tables, loops on data, rates, registers and video ports, through the commands.
#include "tests/hardware/design.hpp"

namespace kpnc {
namespace {

const std::string kFilter = R"(function y = k(x, h, every)
persistent past
if isempty(past), past = zeros(1, numel(h) - 1, 'int16'); end
line = [past, x];
y = zeros(1, numel(x) / every, 'int32');
for m = 1:numel(y)
  y(m) = floor(sum(double(line(every * m + numel(h) - (1:numel(h)))) .* double(h)) / 256);
end
past = line(numel(x) + 1:end);
end
)";

const std::string kBlur =
    "function out = k(img)\nout = uint8(conv2(double(img), ones(3), 'valid') / 9);\nend\n";

TEST_CASE("a filter has the multipliers that its rate needs") {
  const auto [rate, every, multipliers, cycles] = GENERATE(table<std::string, int, int, int>(
      {{"1", 1, 8, 32}, {"1/2", 1, 4, 64}, {"1", 4, 2, 32}, {"2", 1, 16, 16}}));
  CAPTURE(rate, every);
  const Design design(kFilter,
                      {"--arg=x=int16[1,32]", "--arg=h=int16[1,8]", "--param=every=" + std::to_string(every),
                       "--register=h", "--rate=x=" + rate});
  design.check();
  CHECK(design.total("multipliers") == multipliers);
  CHECK(design.hardware().at("cycles") == cycles);
}

TEST_CASE("state has the bits for all frames") {
  const Design design(
      "function y = k(x)\npersistent s\nif isempty(s), s = int32(0); end\ns = s + int32(x) * 4194304;\ny = "
      "s;\nend\n",
      {"--arg=x=uint8"});
  CHECK(design.attempt({"verify", "--target", "verilog", "--calls", "40"}).status == 0);
  CHECK(design.hardware().at("cycles") == 1);
}

TEST_CASE("kernels that data steer pass their benches") {
  const auto [source, arguments] = GENERATE(table<std::string, Words>({
      {"function n = k(x)\nn = zeros(1, 32, 'uint16');\nfor i = 1:numel(x)\nb = mod(double(x(i)), 4) * 8 + "
       "1;\n"
       "n(b) = n(b) + 1;\nend\nend\n",
       {"--arg=x=uint8[1,50]"}},
      {"function y = k(x, t)\ny = t(double(x) + 1);\nend\n",
       {"--arg=x=uint8[3,5]", "--arg=t=int16[1,256]", "--register=t"}},
      {"function y = k(x)\ny = x;\nfor i = 1:numel(x)\nwhile y(i) > 9\ny(i) = bitshift(y(i), "
       "-1);\nend\nend\nend\n",
       {"--arg=x=uint16[1,6]"}},
      {"function y = k(x)\ny = fft(x);\nend\n", {"--arg=x=single[1,32]", "--rate=x=1"}},
      {"function y = k(x, at)\npersistent m\nif isempty(m), m = zeros(1, 256, 'int8'); end\ny = m(at + "
       "1);\nm(at + 1) = x;\nend\n",
       {"--arg=x=int8", "--arg=at=uint8"}},
      {"function y = k(x)\ny = exp(x);\nend\n", {"--arg=x=single[1,3]", "--math=portable"}},
      {"void k(const short x[5], int y[5]) {\n  static int ring[20], at;\n  for (int i = 0; i < 5; i++) {\n"
       "    y[i] = ring[at] + x[i];\n    ring[at] = x[i];\n    at = (at + 3) % 20;\n  }\n}\n",
       {}},
  }));
  INFO(source);
  Design(source, arguments).check();
}

TEST_CASE("a sample that picks an entry of a table has a port") {
  const std::string source = "function y = k(x, t)\ny = t(double(x) + 1);\nend\n";
  const Design design(source, {"--arg=x=uint8", "--arg=t=int8[1,256]", "--register=t"});
  design.check();
  CHECK(design.manifest()["streams"][0]["variable"] == "x");

  const Design from_data(source, {"--input=x=x.csv", "--arg=t=int8[1,20]"});
  write_file(from_data.folder() / "x.csv", "3\n");
  from_data.check();
  CHECK(from_data.manifest()["streams"].size() == 3);

  const Design column("function y = k(n, a)\ny = a(:, n);\nend\n", {"--input=n=n.csv", "--arg=a=int8[4,4]"});
  write_file(column.folder() / "n.csv", "3\n");
  CHECK(holds(column.compile().errors, "the given value of n is built in"));
}

TEST_CASE("a rate that a recurrence forbids is refused with the best one") {
  const std::string source =
      "function y = k(x)\npersistent s\nif isempty(s), s = single(0); end\ny = x;\nfor n = 1:numel(x)\n"
      "s = s * 0.3 + x(n);\ny(n) = s;\nend\nend\n";
  const Outcome refusal = Design(source, {"--arg=x=single[1,8]", "--rate=x=1"}).compile();
  CHECK(refusal.status == 1);
  CHECK(holds(refusal.errors, "k.m:6:"));
  const int64_t cycles = figure_after("The best rate is x=1/", refusal.errors);
  Design(source, {"--arg=x=single[1,8]", "--rate=x=1/" + std::to_string(cycles)}).check();
}

TEST_CASE("a pragma is met, or has a note") {
  const auto products = [](const std::string& outer, const std::string& inner) {
    return "void k(const short a[6][4], const short b[6][4], int y[6]) {\n  for (int i = 0; i < 6; i++) {\n" +
           outer + "\n    int s = 0;\n    for (int j = 0; j < 4; j++) {\n" + inner +
           "\n      s += a[i][j] / 4 * b[i][j];\n    }\n    y[i] = s;\n  }\n}\n";
  };
  CHECK(Design(products("", ""), {}).total("multipliers") == 1);
  CHECK(Design(products("", "#pragma HLS UNROLL factor=2"), {}).total("multipliers") == 2);
  CHECK(Design(products("#pragma HLS PIPELINE II=1", ""), {}).total("multipliers") == 4);
  CHECK(Design(products("", "#pragma HLS UNROLL"), {}).check().empty());
  CHECK(Design("function y = k(a, b)\ny = 0;\nfor j = coder.unroll(1:3)\ny = y + double(a(j)) * "
               "double(b(j));\nend\nend\n",
               {"--arg=a=int16[1,3]", "--arg=b=int16[1,3]"})
            .total("multipliers") == 3);
  CHECK(holds(Design("int k(unsigned x) {\n  int n = 0;\n  while (x > 1) {\n#pragma HLS UNROLL\n"
                     "    x = x & 1 ? 3 * x + 1 : x / 2;\n    n++;\n  }\n  return n;\n}\n",
                     {})
                  .compile()
                  .errors,
              "this loop is not unrolled"));
  CHECK(holds(Design("float k(const float x[9]) {\n  float s = 0;\n  for (int i = 0; i < 9; i++) {\n"
                     "#pragma HLS PIPELINE II=1\n    s += x[i];\n  }\n  return s;\n}\n",
                     {})
                  .compile()
                  .errors,
              "the initiation interval here is up to"));
}

TEST_CASE("a window stores lines, and a frame in memory has a note") {
  for (const char* order : {"--order=img=rows", "--order=img=columns"}) {
    const Design blur(kBlur, {"--arg=img=uint8[40,40]", "--rate=img=1", order});
    CHECK(blur.compile().errors.empty());
    CHECK(blur.total("memory_bits") + blur.hardware().at("channel_memory_bits").get<int>() <= 3 * 40 * 8);
  }
  const Design mirror("function y = k(x)\ny = x(end:-1:1);\nend\n", {"--arg=x=uint8[1,300]"});
  CHECK(holds(mirror.compile().errors, "values, of a frame of 300: x(1,299) is written before"));
}

TEST_CASE("a video core takes its sizes from registers") {
  const Design design(kBlur, {"--arg=img=uint8[H,W]", "--max=H=12", "--max=W=20", "--video", "--rate=img=1"});
  design.check();
  const Json manifest = design.manifest();
  CHECK(manifest["streams"][0]["video"] == true);
  CHECK(manifest["registers"][1]["variable"] == "W");
  CHECK(manifest["registers"][1]["max"] == 20);
  CHECK(design.attempt({"verify", "--target", "verilog", "--param=H=5", "--param=W=7"}).status == 0);

  write_file(design.folder() / "use.c", "#include \"k_registers.h\"\n_Static_assert(K_W_ADDRESS == " +
                                            manifest["registers"][1]["address"].dump() + ", \"\");\n");
  run_cleanly(design.folder(), "gcc", {"-Wall", "-Wextra", "-fsyntax-only", "use.c"});
  run_cleanly(design.folder(), "verilator",
              {"--lint-only", "-Wall", "+1364-2001ext+v", "--top-module", "k_wrapper", "k_wrapper.v", "-f",
               "files.f"});
  CHECK(holds(read_file(design.folder() / "k.sdc"), "-period 10.000"));
  CHECK(holds(read_file(design.folder() / "k.core"), "k_wrapper.v"));
}

TEST_CASE("an array in registers may be smaller than its --max") {
  const Design design("function y = k(x, h)\ny = x - h;\nend\n",
                      {"--arg=x=int16[H,W]", "--arg=h=int16[H,W]", "--max=H=4", "--max=W=3", "--register=h"});
  write_file(design.folder() / "x.csv", "10,20\n30,40\n");
  write_file(design.folder() / "h.csv", "1,2\n3,4\n");
  REQUIRE(design
              .attempt({"compile", "--target", "verilog", "--input=x=x.csv", "--input=h=h.csv", "-o",
                        design.folder().path()})
              .status == 0);
  check_with_all_tools(design.folder(), "k");
  CHECK(run_in_icarus(design.folder(), 0) > 0);
}

TEST_CASE("a refusal promises no hardware for a result whose size the data decide") {
  const Design design("function y = k(x)\ny = x(x > 0);\nend\n", {"--arg=x=int16[1,8]"});
  CHECK(holds(design.attempt({"analyze", "--plain"}).errors, "runs on threads, but not in hardware"));
  CHECK(holds(design.compile().errors, "the data decide the size of a result"));
}

TEST_CASE("what stops a run in software raises a bit of the port error") {
  const Design design("function y = k(x)\ny = sqrt(x - 300);\nend\n", {"--arg=x=single[1,2]"});
  write_file(design.folder() / "x.csv", "400,500\n");
  REQUIRE(design.attempt({"compile", "--target", "verilog", "--input=x=x.csv", "-o", design.folder().path()})
              .status == 0);
  CHECK(design.manifest()["errors"][0]["line"] == 2);
  check_with_all_tools(design.folder(), "k");
  CHECK(run_in_icarus(design.folder(), 0) > 0);
  write_file(design.folder() / "x.csv", "400,5\n");
  const Outcome outcome = design.attempt({"run", "--target", "verilog", "--input=x=x.csv", "-o", "y.csv"});
  CHECK(outcome.status == 1);
  CHECK(holds(outcome.errors, "k.m:2:"));
}

}  // namespace
}  // namespace kpnc
