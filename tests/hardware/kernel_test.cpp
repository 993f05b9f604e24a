// Whole kernels as hardware, through the commands.
#include <cmath>
#include <nlohmann/json.hpp>

#include "driver/command_line.hpp"
#include "driver/hardware/hardware.hpp"
#include "tests/hardware/tools.hpp"

namespace kpnc {
namespace {

struct Case {
  std::string file;
  Words arguments;
  int64_t most_cycles = 0;  // Not checked if 0.
};

std::string path_of(const Case& kernel) { return kHardwareTests + "/kernels/" + kernel.file; }
std::string top_of(const Case& kernel) { return Path(kernel.file).stem(); }

Words command(const Words& start, const Case& kernel) {
  Words words = start + Words{path_of(kernel)};
  for (const std::string& argument : kernel.arguments)
    words = words + (argument.starts_with("--") ? Words{argument} : Words{"--arg", argument});
  return words;
}

Circuit circuit_for(const std::string& path, const Words& arguments, const NetworkOptions& network = {}) {
  Options options{.kernel = path, .network = network};
  for (const std::string& argument : arguments)
    options.frontend.arguments.push_back(parse_argument(argument));
  Compilation compilation(options);
  return circuit_of(compilation, {});
}

TEST_CASE("kernels pass their own test benches, at their rates and under stalls") {
  const Case kernel = GENERATE(values<Case>({
      {"sobel.m", {"img=uint8[12,20]"}, 240 + 20 + 15},
      {"sobel.m", {"img=uint8[5,6]", "--plain", "--clock=200"}},
      {"unsharp.m", {"img=uint8[12,20]"}, 240 + 20},
      {"fir.m", {"x=int16[1,40]", "h=int16[1,12]"}, 29 * 12 + 30},
      {"fir.m", {"x=int16[1,9]", "h=int16[1,4]", "--plain"}},
      {"matvec.m", {"a=int32[6,10]", "x=int32[10,1]"}, 60 + 20},
      {"matvec.m", {"a=int32[6,10]", "x=int32[10,1]", "--device=ice40-hx8k"}, 60 + 20},
      {"matvec.m", {"a=int32[6,10]", "x=int32[10,1]", "--device=xc7"}, 60 + 20},
      {"matmul.m", {"a=int32[4,5]", "b=int32[5,3]"}, 60 + 35},
      {"matmul.m", {"a=int32[3,2]", "b=int32[2,3]", "--plain", "--clock=20"}},
      {"symmetrize.m", {"a=int16[9,9]"}, 2 * 81 + 10},
      {"edit_distance.m", {"s=uint8[1,9]", "t=uint8[1,12]"}, 108 + 30},
      {"edit_distance.m", {"s=uint8[1,4]", "t=uint8[1,5]", "--plain"}},
      {"smooth.m", {"u=double[5,11]"}, 55 + 70},
      {"smooth.m", {"u=double[5,11]", "--device=ice40-hx8k"}, 55 + 70},
      {"box_mean.m", {"img=uint8[20,15]"}, 300 + 20},
      {"column_sums.m", {"a=single[6,3]"}, 6 * 12 + 10},
      {"bit_tricks.c", {}},
      {"resonator.m", {"x=int16[1,40]", "--delay=shr=0", "--deadline=120", "--stripe=1"}, 40 + 15},
      {"sobel.m", {"img=uint8[12,18]", "--stripe=4"}, 12 * 5 + 5 + 15},
      {"matmul.m", {"a=int32[4,8]", "b=int32[8,8]", "--stripe=8"}, 4 * 8 + 25},
      {"edit_distance.m", {"s=uint8[1,9]", "t=uint8[1,12]", "--stripe=3"}, 3 * 14 + 25},
  }));
  INFO(kernel.file << " " << Catch::Detail::stringify(kernel.arguments));
  const TemporaryFolder folder;
  REQUIRE(run_command_line(command({"compile", "--target", "verilog", "-o", folder.path()}, kernel)) == 0);
  check_with_all_tools(folder, top_of(kernel));
  if (kernel.most_cycles > 0) CHECK(run_in_icarus(folder, 0) <= kernel.most_cycles);
  CHECK(run_in_icarus(folder, 40) > 0);
}

TEST_CASE("a test bench fails on a wrong result") {
  const TemporaryFolder folder;
  const Case kernel{"symmetrize.m", {"a=int16[2,2]"}};
  REQUIRE(run_command_line(command({"compile", "--target", "verilog", "-o", folder.path()}, kernel)) == 0);
  write_file(folder / "m_axis_s.hex", "1\n2\n3\n4\n");
  check_with_all_tools(folder, "symmetrize");
  const Outcome outcome = run_tool({"vvp", "iverilog"}, {"bench"}, {.folder = folder.path()});
  CHECK(outcome.status != 0);
  CHECK(outcome.output.find("word 0 of frame 0") != std::string::npos);
}

TEST_CASE("three frames of a cyclic network in double precision pass through Verilator") {
  CHECK(run_command_line({"verify", kSources + "/examples/givens_qr.m", "--arg", "x=double[4,3]", "--target",
                          "verilog"}) == 0);
}

TEST_CASE("ranges narrow the channels, and keep whole doubles out of the floating-point operators") {
  for (const ChannelPart& channel :
       circuit_for(kHardwareTests + "/kernels/sobel.m", {"img=uint8[12,20]"}).channels)
    CHECK(channel.width == 8);
  for (const ProcessPart& process :
       circuit_for(kHardwareTests + "/kernels/box_mean.m", {"img=uint8[200,300]"}).processes) {
    for (const std::string& module : submodules_of(process.module))
      CHECK_FALSE(module.starts_with("kpnc_float"));
  }
}

TEST_CASE("retiming shortens the path through an integer recurrence") {
  const auto longest_delay = [](const NetworkOptions& options) {
    const Circuit circuit = circuit_for(kHardwareTests + "/kernels/resonator.m", {"x=int16[1,100]"}, options);
    return std::ranges::max(circuit.processes, {}, &ProcessPart::longest_delay).longest_delay;
  };
  CHECK(longest_delay({.delays = {{"shr", 0}}, .deadline = 300, .stripe = 1}) < 0.7 * longest_delay({}));
}

TEST_CASE("retiming does not make floating-point operators wait for each other") {
  const auto cycles = [](const std::string& deadline) {
    const TemporaryFolder folder;
    REQUIRE(run_command_line({"compile", kSources + "/examples/wave_filter.m", "--arg", "b=single[5,14]",
                              "--arg", "c=single[5,14]", "--delay=add=2,mul=1", "--deadline", deadline,
                              "--stripe=1", "--target", "verilog", "-o", folder.path()}) == 0);
    run_cleanly(folder, "iverilog", {"-g2012", "-o", "bench", "-f", "files.f", "-f", "bench.f"});
    return run_in_icarus(folder, 0);
  };
  CHECK(cycles("104") <= cycles("192") * 5 / 4);
}

TEST_CASE("what has no hardware is refused at its line") {
  const auto [body, line, cause] = GENERATE(table<std::string, int, std::string>({
      {"function y = k(x)\ny = x;\ny(2) = sin(x(1));\nend\n", 3, "sin of a double has no hardware"},
      {"function y = k(x)\npersistent s\nif isempty(s), s = 0; end\ns = s + 2 * erfc(x(1));\ny = s;\nend\n",
       4, "erfc of a double has no hardware"},
      {"function y = k(x)\ny = x(x > 0);\nend\n", 2, "the data decide the size of a result"},
  }));
  const TemporaryFolder folder;
  write_file(folder / "k.m", body);
  try {
    circuit_for(folder / "k.m", {"x=double[1,4]"});
    FAIL("not refused");
  } catch (const UserError& error) {
    CHECK(error.location.line == line);
    CHECK(error.cause.find(cause) != std::string::npos);
  }
}

TEST_CASE("a kernel may have the name of a keyword") {
  const TemporaryFolder folder;
  write_file(folder / "module.m", "function wire = module(input, reg)\nwire = input + reg;\nend\n");
  REQUIRE(run_command_line({"compile", folder / "module.m", "--arg", "input=int8[1,3]", "--arg", "reg=int8",
                            "--target", "verilog", "-o", folder.path()}) == 0);
  check_with_all_tools(folder, "module_top");
  CHECK(run_in_icarus(folder, 20) >= 3);
}

TEST_CASE("streams without loops are neither valid nor ready during a reset") {
  const TemporaryFolder folder;
  write_file(folder / "flat.m", "function [y, z] = flat(x)\ny = x + x;\nz = uint8(3);\nend\n");
  REQUIRE(run_command_line({"compile", folder / "flat.m", "--arg", "x=int8", "--target", "verilog", "-o",
                            folder.path()}) == 0);
  check_with_all_tools(folder, "flat");
  // The test bench checks the protocol.
  CHECK(run_in_icarus(folder, 0) >= 1);
}

TEST_CASE("the netlist of a bitstream passes the test bench") {
  const TemporaryFolder folder;
  const Case kernel{"sobel.m", {"img=uint8[6,40]", "--device=ice40-hx8k"}};
  REQUIRE(run_command_line(command({"compile", "--target", "verilog", "-o", folder.path()}, kernel)) == 0);
  REQUIRE(run_command_line(command({"synth", "-o", folder.path()}, kernel)) == 0);
  const auto report = nlohmann::json::parse(read_file(folder / "synthesis.json"));
  CHECK(report["cells"] <= 700);
  CHECK(report["ram"]["SB_RAM40_4K"] == 2);
  CHECK(report["resources"]["luts"] == report["luts"]);
  CHECK(std::abs(report["estimate"]["luts"].get<double>() / report["luts"].get<double>() - 1) <= 0.2);
  CHECK(report["estimate"]["ram"] == 2);
  CHECK(read_file(folder / "sobel.bin").size() > 100'000);
  // Yosys knows where its models of the cells are.
  run_cleanly(folder, "yosys", {"-q", "-p", "write_file cells.v +/ice40/cells_sim.v"});
  run_cleanly(folder, "iverilog",
              {"-g2012", "-DNO_ICE40_DEFAULT_ASSIGNMENTS", "-s", "sobel_bench", "-o", "bench", "cells.v",
               "sobel_netlist.v", "-f", "bench.f"});
  CHECK(run_in_icarus(folder, 20) >= 240);
}

TEST_CASE("a transposing channel is small, and lies in block RAM") {
  const TemporaryFolder folder;
  const Case kernel{"pairs/transposed.m", {"--param=N=32", "--plain", "--channels-only"}};
  REQUIRE(run_command_line(command({"synth", "--device", "ice40-hx8k", "-o", folder.path()}, kernel)) == 0);
  const auto channel = nlohmann::json::parse(read_file(folder / "synthesis.json"))["channels"][0];
  CHECK(channel["type"] == "OOM-");
  CHECK(channel["bits"] == 32);
  CHECK(channel["cells"] < 150);
  CHECK(channel["ram"]["SB_RAM40_4K"] == 8);
}

}  // namespace
}  // namespace kpnc
