#include "driver/tools/synthesis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "backend/c/writer.hpp"

namespace kpnc {
namespace {

using Json = nlohmann::json;

Resources capacity_of(std::string_view device) { return device_named(device).capacity; }

const Chip kIce40{
    .name = "iCE40 HX8K in the CT256 package",
    .nextpnr = {"nextpnr-ice40", "nextpnr-ice40"},
    .selection = {"--hx8k", "--package", "ct256"},
    .layout_option = "--asc",
    .packer = {"icepack", "fpga-icestorm"},
    .bitstream_ending = ".bin",
    .pins_format = "pcf",
    .pins_example = "set_io clk J3",
    .cells = {"ICESTORM_LC", "logic cells", capacity_of("ice40-hx8k").luts},
    .ram_blocks = {"ICESTORM_RAM", "RAM blocks", capacity_of("ice40-hx8k").ram},
    .others = {{"SB_IO", "pins", 206}},
};

const Chip kEcp5{
    .name = "LFE5U-85F in the CABGA756 package",
    .nextpnr = {"nextpnr-ecp5", "nextpnr-ecp5"},
    .is_nextpnr_optional = true,  // Debian 12 has none.
    .selection = {"--85k", "--package", "CABGA756", "--speed", "6"},
    .layout_option = "--textcfg",
    .packer = {"ecppack", "fpga-trellis"},
    .bitstream_ending = ".bit",
    .pins_format = "lpf",
    .pins_example = R"(LOCATE COMP "clk" SITE "C17";)",
    .cells = {"TRELLIS_COMB", "logic cells", capacity_of("ecp5").luts},
    .ram_blocks = {"DP16KD", "RAM blocks", capacity_of("ecp5").ram},
    .multipliers = Chip::Resource{"MULT18X18D", "multipliers", capacity_of("ecp5").dsp},
    .others = {{"TRELLIS_FF", "flip-flops", 83640},
               {"TRELLIS_RAMW", "RAMs of LUTs", 10455},
               {"TRELLIS_IO", "pins", 365}},
};

std::string_view yosys_command(const Device& device) {
  if (device.family == Family::Xilinx7) return "synth_xilinx -family xc7 -noiopad -flatten";
  return device.family == Family::Ecp5 ? "synth_ecp5" : "synth_ice40";
}

// Returns the modules of Yosys's `stat`. All names in the script are identifiers of our own making.
Json run_yosys(const TemporaryFolder& folder, const std::string& top, const std::string& commands) {
  const std::string script = fmt::format(
      "read_verilog -defer -sv *.sv; hierarchy -top {0}; proc; select -assert-none t:$*latch*; {1}; "
      "tee -q -o area.json stat -json",
      top, commands);
  run_tool_or_fail({"yosys", "yosys"}, {"-q", "-p", script}, inside(folder));
  return Json::parse(read_file(folder / "area.json")).at("modules");
}

// Inverters count nothing, since the vendor's tools merge them into the cells that they feed.
Resources resources_of(std::string_view cell) {
  // The first prefix that fits.
  constexpr std::pair<std::string_view, Resources> kCells[] = {
      {"SB_LUT", {.luts = 1}},   {"SB_RAM", {.ram = 1}},       {"LUT", {.luts = 1}},
      {"CCU2", {.luts = 2}},     {"TRELLIS_DPR", {.luts = 6}}, {"DP16", {.ram = 1}},
      {"PDPW16", {.ram = 1}},    {"MULT", {.dsp = 1}},         {"DSP", {.dsp = 1}},
      {"SRL", {.luts = 1}},      {"RAMB18", {.ram = 1}},       {"RAMB36", {.ram = 2}},
      {"RAM64X1S", {.luts = 1}}, {"RAM64X1D", {.luts = 2}},    {"RAM128X1S", {.luts = 2}},
      {"RAM", {.luts = 4}},
  };
  for (const auto& [prefix, resources] : kCells) {
    if (cell.starts_with(prefix)) return resources;
  }
  return {};
}

void add_cells(Area& area, const Json& modules, const std::string& module, int64_t copies) {
  for (const auto& [type, number] : modules.at(module).at("num_cells_by_type").items()) {
    const int64_t count = copies * number.get<int64_t>();
    const auto is = [&type = type](std::initializer_list<std::string_view> prefixes) {
      return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return type.starts_with(prefix); });
    };
    if (modules.contains(type) || modules.contains("\\" + type)) {
      add_cells(area, modules, modules.contains(type) ? type : "\\" + type, count);
      continue;
    }
    area.resources += resources_of(type) * count;
    if (is({"SB_LUT", "LUT", "INV", "CCU2"})) {
      area.luts += is({"CCU2"}) ? 2 * count : count;
    } else if (is({"SB_DFF", "TRELLIS_FF", "FD"})) {
      area.flip_flops += count;
    } else if (is({"MULT", "DSP"})) {
      area.multipliers += count;
    } else if (is({"SB_RAM", "DP16", "PDPW16", "TRELLIS_DPR", "RAM", "SRL"})) {
      area.rams[type] += count;
    }
  }
}

Words nextpnr_arguments(const std::string& top, const Chip& chip) {
  return chip.selection + Words{"--json", top + ".json", "--report", "placed.json", "--quiet"};
}

// The usual router of nextpnr-ice40 0.7 may never finish with an adder's bit that has one net on both inputs.
// In 0.4 it is the other router that does not.
bool is_nextpnr_0_7(const Chip& chip) {
  const Outcome outcome = run_tool(chip.nextpnr, {"--version"});
  return (outcome.output + outcome.errors).find("Version 0.7") != std::string::npos;
}

bool adds_net_to_itself(const Path& netlist, const std::string& top) {
  const Json design = Json::parse(read_file(netlist));
  const Json& cells = design.at("modules").at(top).at("cells");
  return std::any_of(cells.begin(), cells.end(), [](const Json& cell) {
    const Json& pins = cell.at("connections");
    return cell.at("type") == "SB_LUT4" && pins.at("I1").at(0).is_number() && pins.at("I1") == pins.at("I2");
  });
}

std::string placed_file(const std::string& top, int seed) { return fmt::format("{}_{}.layout", top, seed); }

}  // namespace

const Chip* chip_of(const Device& device) {
  if (device.family == Family::Xilinx7) return nullptr;
  return device.family == Family::Ecp5 ? &kEcp5 : &kIce40;
}

bool is_placed(const Device& device) {
  const Chip* chip = chip_of(device);
  return chip != nullptr && (!chip->is_nextpnr_optional || is_installed(chip->nextpnr.program));
}

Area& Area::operator-=(const Area& other) {
  luts -= other.luts;
  flip_flops -= other.flip_flops;
  multipliers -= other.multipliers;
  resources += other.resources * -1;
  for (const auto& [type, count] : other.rams) rams[type] -= count;
  std::erase_if(rams, [](const auto& entry) { return entry.second == 0; });
  return *this;
}

std::string Area::ram_text() const {
  std::vector<std::string> parts;
  for (const auto& [type, count] : rams) parts.push_back(fmt::format("{} {}", count, type));
  return parts.empty() ? "none" : c::join(parts, " + ");
}

Area synthesize(const TemporaryFolder& folder, const std::string& top, const Device& device) {
  const std::string commands = fmt::format(
      "{0} -top {1}; write_json {1}.json; write_verilog -noattr {1}_netlist.v", yosys_command(device), top);
  Area area;
  add_cells(area, run_yosys(folder, top, commands), "\\" + top, 1);
  return area;
}

std::map<std::string, Area> synthesize_parts(const TemporaryFolder& folder, const std::string& top,
                                             const Device& device) {
  // Flattens everything but the top module, whose instances are the parts.
  const std::string commands =
      fmt::format("setattr -set keep_hierarchy 1 {1}/t:{1}_*; {0} -top {1}", yosys_command(device), top);
  const Json modules = run_yosys(folder, top, commands);
  std::map<std::string, Area> parts;
  for (const auto& [name, module] : modules.items()) add_cells(parts[name.substr(1)], modules, name, 1);
  return parts;
}

double share_of(const Area& area, const Chip& chip) {
  const auto [luts, multipliers, blocks] = area.resources;
  const auto share = [](int64_t used, const Chip::Resource& resource) {
    return static_cast<double>(used) / static_cast<double>(resource.count);
  };
  return std::max({share(std::max(luts, area.flip_flops), chip.cells), share(blocks, chip.ram_blocks),
                   chip.multipliers ? share(multipliers, *chip.multipliers) : 0});
}

PackedCells pack(const TemporaryFolder& folder, const std::string& top, const Chip& chip) {
  run_tool_or_fail(chip.nextpnr, nextpnr_arguments(top, chip) + Words{"--pack-only"}, inside(folder));
  const Json use = Json::parse(read_file(folder / "placed.json")).at("utilization");
  std::vector<std::string> excess;
  const auto check = [&](const Chip::Resource& resource) {
    const int64_t used = use.at(resource.key).at("used");
    if (used > resource.count)
      excess.push_back(fmt::format("{} {}, of {}", used, resource.name, resource.count));
  };
  check(chip.cells);
  check(chip.ram_blocks);
  if (chip.multipliers) check(*chip.multipliers);
  std::ranges::for_each(chip.others, check);
  return {use.at(chip.cells.key).at("used"), c::join(excess, ", and ")};
}

std::optional<double> place(const TemporaryFolder& folder, const std::string& top, const Chip& chip, int seed,
                            double goal_mhz, const std::string& pins) {
  Words arguments =
      nextpnr_arguments(top, chip) + Words{chip.layout_option, placed_file(top, seed)} +
      Words{"--seed", std::to_string(seed), "--freq", fmt::format("{}", goal_mhz), "--timing-allow-fail"};
  if (adds_net_to_itself(folder / (top + ".json"), top) && is_nextpnr_0_7(chip))
    arguments = arguments + Words{"--router", "router2"};
  if (!pins.empty()) arguments = arguments + Words{"--" + chip.pins_format, std::filesystem::absolute(pins)};
  const Outcome outcome = run_tool(chip.nextpnr, arguments, inside(folder));
  rule_out_shortage(chip.nextpnr.program, outcome);
  if (outcome.status != 0) {
    const size_t start = outcome.errors.find("ERROR: ");
    if (start == std::string::npos) throw InternalError(chip.nextpnr.program + " failed: " + outcome.errors);
    const std::string cause = outcome.errors.substr(start + 7, outcome.errors.find('\n', start) - start - 7);
    throw UserError("tool-failed", {}, fmt::format("nextpnr cannot place {}: {}", top, cause),
                    pins.empty() ? "The device may be too full."
                                 : fmt::format("{} must give each port a pin of the {}: {}", pins, chip.name,
                                               chip.pins_example));
  }
  const Json clocks = Json::parse(read_file(folder / "placed.json")).at("fmax");
  return clocks.empty() ? std::nullopt : std::optional(clocks.front().at("achieved").get<double>());
}

std::string bitstream(const TemporaryFolder& folder, const std::string& top, const Chip& chip, int seed) {
  run_tool_or_fail(chip.packer, {placed_file(top, seed), "bitstream.bin"}, inside(folder));
  return read_file(folder / "bitstream.bin");
}

}  // namespace kpnc
