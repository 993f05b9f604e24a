// The modules of hw/ that stand between a design and its ports: the register bank and the two for video.
#include <fmt/core.h>

#include "driver/tools/verilator.hpp"
#include "tests/hardware/tools.hpp"

namespace kpnc {
namespace {

const std::string kModules = kSources + "/hw";

void require_proof(const Words& arguments) {
  const TemporaryFolder folder;
  run_cleanly(folder, kModules + "/proofs/prove.sh", arguments);
}

void check_module(const std::string& module, const std::string& parameter, int value) {
  const TemporaryFolder folder;
  const std::string file = module + ".sv";
  const std::string setting = fmt::format("{}={}", parameter, value);
  INFO(module << " " << setting);
  write_file(folder / file, read_file(Path(kModules) / file));
  run_cleanly(folder, "verilator", {"--lint-only", "-Wall", "-G" + setting, file});
  run_cleanly(folder, "iverilog", {"-g2012", fmt::format("-P{}.{}", module, setting), file});
  run_cleanly(folder, "yosys",
              {"-q", "-p",
               fmt::format("read_verilog -sv {}; chparam -set {} {} {}; proc; check -assert; "
                           "select -assert-none t:$*latch*",
                           file, parameter, value, module)});
}

TEST_CASE("the modules of the ports are clean in all three tools") {
  for (const int words : {1, 5, 256}) check_module("kpnc_register_bank", "WORDS", words);
  for (const int bits : {1, 12}) {
    check_module("kpnc_video_in", "BITS", bits);
    check_module("kpnc_video_out", "BITS", bits);
  }
}

TEST_CASE("the register bank is proved") {
  for (const char* words : {"WORDS=1", "WORDS=3", "WORDS=256"}) require_proof({"kpnc_register_bank", words});
}

TEST_CASE("the register bank's proof finds seeded bugs") {
  struct Bug {
    std::string name;
    std::string right;
    std::string wrong;
  };
  const std::vector<Bug> bugs = {
      {"a response is lost", "(s_axi_rvalid && !s_axi_rready)", "1'b0"},
      {"two writes share a response", " && !s_axi_bvalid", " && 1'b1"},
      {"a word that does not exist is read", "s_axi_rresp <= exists", "s_axi_rresp <= 1'b1"},
      {"strobes are ignored", "strobes_q <= s_axi_wstrb", "strobes_q <= '1"},
      {"a word is not copied", "at_q <= lowest_q", "at_q <= highest_q"},
      {"a copy starts with a frame", " && !was_settled_q", " && 1'b1"},
      {"a copy ends early", "ends_copy = write && !has_fetched_q", "ends_copy = write"},
      {"writes leave no time for a frame", "REST = 12", "REST = 11"},
  };
  for (const Bug& bug : bugs) {
    INFO(bug.name);
    require_proof({"--bug", bug.right, bug.wrong, "kpnc_register_bank", "WORDS=3"});
  }
}

TEST_CASE("video comes out in whole frames, whatever goes in") {
  const TemporaryFolder folder;
  GeneratedFiles files;
  add_embedded(files, "runtime/verilog/verilator_main.cpp");
  write_files(folder.path(), files);
  build_verilog_bench(folder, {"-Wall", "-y", kModules, kHardwareTests + "/video_checker.sv"}, "-O0");
  const std::string log = run_cleanly(folder, folder / "bench", {});
  CHECK(figure_after("whole frames ", log) == 3000);
  for (const char* fault : {"short lines ", "long lines ", "short frames ", "long frames "})
    CHECK(figure_after(fault, log) > 100);
}

}  // namespace
}  // namespace kpnc
