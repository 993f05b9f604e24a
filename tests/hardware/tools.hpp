// The outside tools, as the hardware tests use them.
#pragma once

#include <algorithm>

#include "driver/system/files.hpp"
#include "driver/system/process.hpp"
#include "tests/support/catch.hpp"

namespace kpnc {

const std::string kSources = KPNC_SOURCE_DIR;
const std::string kHardwareTests = kSources + "/tests/hardware";

// Runs the tool in the folder, and returns its output. It must succeed, without a word on its error stream.
inline std::string run_cleanly(const TemporaryFolder& folder, const std::string& tool,
                               const Words& arguments) {
  const Outcome outcome = run_tool({tool, tool}, arguments, {.folder = folder.path()});
  INFO(tool << ":\n" << outcome.output << outcome.errors);
  REQUIRE(outcome.status == 0);
  REQUIRE(outcome.errors.empty());
  return outcome.output;
}

// The number that follows the text in a tool's output.
inline int64_t figure_after(const std::string& text, const std::string& output) {
  const size_t at = output.find(text);
  REQUIRE(at != std::string::npos);
  return std::stoll(output.substr(at + text.size()));
}

// For a design and its bench: Verilator finds no lint, Yosys no latch or loop, and Icarus builds
// FOLDER/bench.
inline void check_with_all_tools(const TemporaryFolder& folder, const std::string& top) {
  run_cleanly(folder, "verilator", {"--lint-only", "-Wall", "--top-module", top, "-f", "files.f"});
  std::string sources = read_file(folder / "files.f");
  std::replace(sources.begin(), sources.end(), '\n', ' ');
  run_cleanly(folder, "yosys",
              {"-q", "-p",
               "read_verilog -defer -sv " + sources + "; hierarchy -top " + top +
                   "; proc; check -assert; select -assert-none t:$*latch*"});
  run_cleanly(folder, "iverilog", {"-g2012", "-o", "bench", "-f", "files.f", "-f", "bench.f"});
}

// Runs that bench, which checks itself, and returns its cycles.
inline int64_t run_in_icarus(const TemporaryFolder& folder, int stall_percent) {
  return figure_after("cycles ",
                      run_cleanly(folder, "vvp", {"-n", "bench", "+stall=" + std::to_string(stall_percent)}));
}

}  // namespace kpnc
