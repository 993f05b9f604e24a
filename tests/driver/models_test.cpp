// SystemC and HLS on kernels with state, tables, registers, video and run-time sizes, through the real
// program.
#include <nlohmann/json.hpp>

#include "tests/driver/workspace.hpp"

namespace kpnc {
namespace {

constexpr std::string_view kFilter = R"(function y = smooth(x, taps)
persistent past
if isempty(past), past = zeros(1, 3, 'int16'); end
line = [past, x];
y = zeros(size(x), 'int32');
for n = 1:numel(x)
  for k = 1:4
    y(n) = y(n) + int32(taps(k)) * int32(line(n + 4 - k));
  end
end
past = line(end - 2:end);
end
)";
const Words kFilterOptions = {"smooth.m", "--arg", "x=int16[1,16]", "--arg", "taps=int16[1,4]",
                              "--rate",   "x=2",   "--register",    "taps"};

// A loop on data, a table of constants, and a check.
constexpr std::string_view kSteered = R"(function y = steered(x)
squares = uint16((0:15) .^ 2);
steps = zeros(1, 40, 'uint16');
for k = 1:40
  v = x(k);
  while v > 15
    v = bitshift(v, -1);
  end
  steps(k) = squares(v + 1);
end
y = zeros(1, 40, 'uint16');
for k = 1:40
  if steps(41 - k) == 169, error('unlucky'); end
  y(k) = steps(41 - k) + 1;
end
end
)";

constexpr std::string_view kBlur = R"(function out = blur(img, gain)
p = double(img) / 4;
wide = p(:, 1:end - 1) - p(:, 2:end);
out = (wide(1:end - 1, :) .* wide(2:end, :)) * double(gain);
end
)";

constexpr std::string_view kCopy = "function out = copy(img)\nout = img + 1;\nend\n";

// Two frames of 2x3. The first comes after rubbish, and has a short line and then a long one. The second is
// cut off by a third.
constexpr std::string_view kBadVideo = R"(#include <cstdio>
#include "copy.cpp"
int main() {
  hls::stream<ap_axiu<8, 1, 0, 0>> in("in"), out("out");
  const int pixels[][3] = {{90, 0, 1}, {10, 1, 0}, {20, 0, 1}, {30, 0, 0}, {40, 0, 0}, {50, 0, 0},
                           {91, 0, 0}, {92, 0, 1}, {60, 1, 0}, {70, 0, 0}, {80, 1, 0}};
  for (const auto& pixel : pixels) {
    auto transfer = kpnc::transfer_of<ap_axiu<8, 1, 0, 0>>(uint8_t(pixel[0]), pixel[2]);
    transfer.user = pixel[1];
    in.write(transfer);
  }
  for (int frame = 0; frame < 2; ++frame) copy(in, out);
  while (!out.empty()) printf("%d ", int(out.read().data.to_int64()));
}
)";

struct Models : Workspace {
  Models() {
    write("smooth.m", kFilter);
    write("steered.m", kSteered);
    write("blur.m", kBlur);
    write("copy.m", kCopy);
  }

  void verify(const std::string& target, const Words& kernel) const {
    const std::string flags = "KPNC_CXXFLAGS=-Wall -Wextra -Werror -Wno-unknown-pragmas";
    CHECK(holds(output_of(Words{flags, KPNC_BINARY, "verify", "--target", target} + kernel),
                target + ": same as the reference"));
  }

  void compile(const std::string& target, const Words& kernel) const {
    succeed(Words{"compile", "--target", target, "-o", "out"} + kernel);
  }

  // Builds ./bench against the stand-ins.
  void build_hls(const Words& sources) const {
    output_of(Words{"c++", "-std=gnu++14", "-Iout", "-Iout/bounded", "-o", "bench"} + sources);
  }

  // 1, 2, ..., with one element changed.
  void write_row(const std::string& name, int count, int third) const {
    std::string text = "1,2," + std::to_string(third);
    for (int at = 3; at < count; ++at) text += "," + std::to_string(at % 12 + 1);
    write(name, text + "\n");
  }
};

}  // namespace

TEST_CASE("HLS keeps state from call to call, and takes its settings from registers") {
  const Models space;
  space.verify("hls", kFilterOptions);
  space.compile("hls", kFilterOptions + Words{"--axis"});
  CHECK(
      holds(space.read("out/smooth.hpp"),
            "void smooth(hls::stream<kpnc::Lanes<int16_t, 2>>& s_axis_x, hls::stream<ap_axiu<64, 0, 0, 0>>& "
            "m_axis_y, const int16_t (&taps)[4]);"));
  const std::string design = space.read("out/smooth.cpp");
  CHECK(holds(design, "mode=s_axilite port=taps"));
  CHECK(holds(design, "mode=ap_ctrl_none port=return"));
  space.build_hls({"out/smooth.cpp", "out/smooth_testbench.cpp"});
  CHECK(holds(space.output_of({"./bench", "--data", "out/data"}), "m_axis_y is as expected"));
}

TEST_CASE("the SystemC module has the RTL's ports, results and cycles") {
  const Models space;
  space.write_row("x.csv", 48, 300);
  space.write("taps.csv", "3,-2,7,1\n");
  const auto cycles_on = [&](const std::string& target, const Words& more) {
    space.succeed(Words{"run", "--target", target, "--calls", "3", "--input", "x=x.csv", "--input",
                        "taps=taps.csv", "-o", target + ".csv", "--stats", "stats.json"} +
                  kFilterOptions + more);
    return nlohmann::json::parse(space.read("stats.json"))["cycles"].get<int>();
  };
  CHECK(cycles_on("systemc", {"--trace", "waves.vcd"}) == cycles_on("verilog", {}));
  CHECK(space.read("systemc.csv") == space.read("verilog.csv"));
  CHECK(holds(space.read("waves.vcd"), "s_axi_awaddr"));
  space.compile("systemc", kFilterOptions);
  const std::string module = space.read("out/smooth_module.hpp");
  CHECK(holds(module, "sc_core::sc_in<bool> rst_n"));
  CHECK(holds(module, "sc_core::sc_out<sc_dt::sc_uint<64>> m_axis_y_tdata"));
}

TEST_CASE("a failed check stops a simulation at its line, and sets its bit in hardware") {
  const Models space;
  const Words kernel = {"steered.m", "--arg", "x=uint8[1,40]", "--input", "x=x.csv"};
  space.write_row("x.csv", 40, 200);
  space.verify("hls", kernel);
  space.compile("hls", kernel);
  CHECK(holds(space.read("out/steered.cpp"), "static const uint16_t table"));
  space.write_row("x.csv", 40, 26);
  for (const char* target : {"hls", "systemc"})
    space.refuse(Words{"run", "--target", target, "-o", "y.csv"} + kernel, 1, "steered.m:13:");

  space.write("out/data/s_axis_x.in", std::string(40, 13));
  space.build_hls({"-DKPNC_GO_ON", "out/steered.cpp", "out/steered_testbench.cpp"});
  const Outcome outcome = space.run({"./bench", "--data", "out/data"});
  CHECK(outcome.status == 1);
  CHECK(holds(outcome.errors, "error bit"));
}

TEST_CASE("a frame that is read backwards lies in a ping-pong buffer in HLS") {
  const Models space;
  space.write("mirror.m", R"(function y = mirror(x)
persistent frames
if isempty(frames), frames = uint8(0); end
y = fliplr(x) + frames;
frames = frames + 1;
end
)");
  const Words kernel = {"mirror.m", "--arg", "x=uint8[1,64]", "--rate", "x=1", "--calls", "7"};
  space.verify("hls", kernel);
  space.compile("hls", {kernel.begin(), kernel.end() - 2});
  CHECK(holds(space.read("out/mirror.cpp"), "type=pipo depth=3"));
}

TEST_CASE("the tasks of a cyclic network get each frame's registers") {
  const Models space;
  space.write("swing.m", R"(function [y, z] = swing(x, error, frame)
y = zeros(6, 4, 'int16');
z = zeros(6, 4, 'int16');
for t = 2:6
  for i = 1:4
    y(t, i) = z(t - 1, 5 - i) / 3 + x(i) + error;
  end
  for i = 1:4
    z(t, i) = y(t, i) / 2 - frame(i);
  end
end
end
)");
  const Words kernel = {"swing.m",          "--arg",      "x=int16[1,4]", "--arg",  "error=int16", "--arg",
                        "frame=int16[1,4]", "--register", "error,frame",  "--plain"};
  space.verify("hls", kernel + Words{"--calls", "3"});
  space.compile("hls", kernel);
  CHECK(holds(space.read("out/swing.cpp"), "hls::stream<kpnc_settings>& go"));
}

TEST_CASE("both models take video whose sizes registers set") {
  const Models space;
  const Words kernel = {"blur.m", "--arg", "img=uint8[H,W]", "--arg", "gain=int8",  "--video",
                        "--max",  "H=20",  "--max",          "W=30",  "--register", "gain"};
  space.verify("hls", kernel);
  space.verify("systemc", kernel);
}

TEST_CASE("HLS finds the next frame of video after short and long lines") {
  const Models space;
  space.compile("hls", {"copy.m", "--arg", "img=uint8[2,3]", "--video"});
  space.write("main.cpp", kBadVideo);
  space.build_hls({"main.cpp"});
  CHECK(space.output_of({"./bench"}) == "11 21 1 31 41 51 61 71 1 1 1 1 ");
}

TEST_CASE("a static kernel keeps its signature in HLS, and gets narrow line buffers") {
  const Models space;
  const Words kernel = {"blur.m", "--arg", "img=uint8[12,16]", "--arg", "gain=int8"};
  space.compile("hls", kernel);
  CHECK(holds(space.read("out/blur.hpp"), "hls::stream<double>& m_axis_out);"));
  const std::string design = space.read("out/blur.cpp");
  CHECK(!holds(design, "Ring<double"));
  CHECK(holds(design, "kpnc::Narrow<double, ap_"));
  CHECK(holds(design, "#pragma HLS dependence"));
  CHECK(!holds(design, "for (int64_t"));
  CHECK(!holds(design, "ap_ctrl_none"));
  space.verify("hls", kernel + Words{"--calls", "3"});
}

TEST_CASE("a function's large array is not on the heap in HLS") {
  const Models space;
  space.write("sieve.c", R"(static int tally(int step) {
  char seen[9000] = {0};
  int count = 0;
  for (int at = 0; !seen[at]; at = (at + step) % 9000) seen[at] = 1, count++;
  return count;
}
void sieve(const unsigned char x[4], int y[4]) {
  for (int i = 0; i < 4; i++) y[i] = tally(x[i]);
}
)");
  space.verify("hls", {"sieve.c"});
  space.compile("hls", {"sieve.c"});
  CHECK(holds(space.read("out/sieve.cpp"), "KPNC_LARGE_ARRAY"));
  CHECK(!holds(space.read("out/sieve.cpp"), "free("));
}

TEST_CASE("a pragma is followed in HLS, or gets a note") {
  const Models space;
  space.write("twice.c", R"(void twice(const short x[8], int y[8]) {
  int i = 0;
  while (i < 8) {
#pragma HLS PIPELINE II=3
    y[i] = 2 * x[i];
    i++;
  }
}
)");
  const Outcome plain = space.kpnc({"compile", "twice.c", "--target", "hls", "-o", "out"});
  CHECK(holds(plain.errors, "twice.c:3:"));
  CHECK(holds(plain.errors, "not pipelined as asked"));
  space.compile("hls", {"twice.c", "--axis"});
  CHECK(holds(space.read("out/twice.cpp"), "pipeline II=3"));
}

}  // namespace kpnc
