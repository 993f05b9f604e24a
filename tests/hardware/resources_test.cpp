// The estimate of resources, beside Yosys. bench/resources/run has more designs.
#include "analysis/resources/resources.hpp"

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "backend/verilog/print_module.hpp"
#include "driver/command_line.hpp"
#include "driver/tools/synthesis.hpp"
#include "tests/hardware/tools.hpp"
#include "transform/circuit/netlist/module_builder.hpp"

namespace kpnc {
namespace {

Net add_ram(ModuleBuilder& builder, const std::string& name, Net data, int width, int64_t depth) {
  const int bits = Range{0, depth - 1}.bits();
  const auto input = [&](const std::string& port, int count) {
    return Port{port, builder.input(name + "_" + port, count), count};
  };
  const Net read = builder.wire(name, Range::of_bits(width));
  builder.module().instances.push_back({"kpnc_ram",
                                        name,
                                        {{"WIDTH", width}, {"DEPTH", depth}},
                                        {{"clk", kClock, 1},
                                         input("enable", 1),
                                         input("read_address", bits),
                                         input("write", 1),
                                         input("write_address", bits),
                                         {"write_data", data, width},
                                         {"read_data", read, width, true}}});
  return read;
}

Net add_delay(ModuleBuilder& builder, const std::string& name, Net data, int width, int64_t cycles,
              bool is_in_ram) {
  const Net late = builder.wire(name, Range::of_bits(width));
  builder.instantiate({"kpnc_delay",
                       name,
                       {{"WIDTH", width}, {"CYCLES", cycles}, {"IN_RAM", is_in_ram ? 1 : 0}},
                       {{"d", data, width}, {"q", late, width, true}}});
  return late;
}

// y = max(a * b + c, d), a cycle later.
Module multiply_add(int factor_bits) {
  ModuleBuilder builder("element");
  const Net a = builder.input("a", factor_bits), b = builder.input("b", factor_bits);
  const Net c = builder.input("c", 2 * factor_bits), d = builder.input("d", 2 * factor_bits);
  const Net sum = builder.add(builder.multiply(a, b), c);
  builder.output("y", builder.delayed(builder.mux(builder.less(sum, d), d, sum), builder.constant(1)),
                 2 * factor_bits);
  return builder.module();
}

TEST_CASE("the estimate is near Yosys in LUTs, and exact in blocks") {
  const Device& device = device_named(GENERATE("ice40-hx8k", "ecp5", "xc7"));
  INFO(device.name);
  ModuleBuilder builder("mixture");
  const Net a = builder.input("a", 20), b = builder.input("b", 6);
  const Net stored = add_ram(builder, "deep", builder.multiply(a, b), 26, 1500);
  const Net recent = add_ram(builder, "shallow", a, 20, 16);
  const Net chosen = builder.mux(builder.input("is_recent", 1), recent, stored);
  const Net late = add_delay(builder, "long_line", builder.add(chosen, a), 27, 300, true);
  builder.output("y", add_delay(builder, "short_line", late, 27, 5, false), 27);

  const TemporaryFolder folder;
  GeneratedFiles files;
  verilog::add_module(files, builder.module());
  write_files(folder.path(), files);
  const Resources measured = synthesize(folder, "mixture", device).resources;
  const Resources estimated = estimate(builder.module(), device);
  INFO(estimated.luts << " LUTs beside " << measured.luts);
  CHECK(std::abs(estimated.luts - measured.luts) <= measured.luts / 5);
  CHECK(estimated.dsp == measured.dsp);
  CHECK(estimated.ram == measured.ram);
  CHECK(measured.ram > 0);
}

TEST_CASE("the quick figures for a RAM and a delay agree with the estimate of a module") {
  const Device& device = device_named(GENERATE("ice40-hx8k", "ecp5", "xc7"));
  const int width = GENERATE(8, 37);
  const int64_t depth = GENERATE(20, 100, 512, 5000);
  INFO(device.name << ", " << depth << " x " << width);
  const auto check = [&](ModuleBuilder& builder, const Resources& quick) {
    const Resources whole = estimate(builder.module(), device);
    CHECK(quick.ram == whole.ram);
    CHECK(std::abs(quick.luts - whole.luts) <= whole.luts / 3 + 8);
  };
  ModuleBuilder ram, line;
  ram.output("y", add_ram(ram, "cells", ram.input("x", width), width, depth), width);
  check(ram, ram_resources(width, depth, device));
  const bool is_in_ram = depth > 20;
  line.output("y", add_delay(line, "line", line.input("x", width), width, depth, is_in_ram), width);
  check(line, delay_resources(width, depth, is_in_ram, device));
}

TEST_CASE("logic that nothing reads takes nothing") {
  Module module = multiply_add(16);
  CHECK(estimate(module, device_named("ecp5")).dsp == 1);
  module.ports.pop_back();
  CHECK(estimate(module, device_named("ecp5")) == Resources{});
}

TEST_CASE("each element of an array counts") {
  constexpr int kElements = 500;
  const Module element = multiply_add(16);
  ModuleBuilder row("row");
  const Net a = row.input("a", 16), b = row.input("b", 16), d = row.input("d", 32);
  Net sum = row.input("c", 32);
  for (int at = 0; at < kElements; ++at) {
    const Net next = row.wire("sum", Range::of_bits(32));
    row.instantiate({element.name,
                     "element" + std::to_string(at),
                     {},
                     {{"a", a, 16}, {"b", b, 16}, {"c", sum, 32}, {"d", d, 32}, {"y", next, 32, true}}});
    sum = next;
  }
  row.output("y", sum, 32);
  Circuit circuit{.top = row.module()};
  circuit.processes.push_back({.elements = {element}});
  const Device& device = device_named("ecp5");
  CHECK(estimate(circuit, device) == estimate(element, device) * kElements);
}

TEST_CASE("synth gives the estimate alone") {
  const TemporaryFolder folder;
  REQUIRE(run_command_line({"synth", kHardwareTests + "/kernels/sobel.m", "--arg", "img=uint8[480,640]",
                            "--device", "ice40-hx8k", "--estimate-only", "-o", folder.path()}) == 0);
  const auto report = nlohmann::json::parse(read_file(folder / "synthesis.json"));
  // Two lines of 640 bytes, in blocks of 512.
  CHECK(report["estimate"]["ram"] == 4);
  CHECK(report["estimate"]["dsp"] == 0);
  CHECK(report["estimate"]["luts"] > 0);
  CHECK_FALSE(report.contains("luts"));
}

}  // namespace
}  // namespace kpnc
