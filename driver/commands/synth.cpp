// `kpnc synth`: takes the hardware through Yosys and nextpnr, and reports its size and clock.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/resources/resources.hpp"
#include "backend/c/writer.hpp"
#include "backend/report/sections/hardware_report.hpp"
#include "backend/verilog/print_module.hpp"
#include "backend/verilog/verilog.hpp"
#include "driver/commands/commands.hpp"
#include "driver/commands/destinations.hpp"
#include "driver/errors.hpp"
#include "driver/hardware/hardware.hpp"
#include "driver/targets/target.hpp"
#include "driver/tools/graphviz.hpp"
#include "driver/tools/synthesis.hpp"
#include "model/support/table.hpp"
#include "transform/circuit/build_circuit.hpp"
#include "transform/circuit/process/channel_circuit.hpp"

namespace kpnc {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kSeeds = 3;

struct Result {
  Area area;
  std::optional<PackedCells> packing;
  std::optional<double> mhz;
};

void progress(const std::string& text) { fmt::print(stderr, "{}\n", text); }

Json json_of(Json fields, const Result& result) {
  fields.update({{"luts", result.area.luts},
                 {"flip_flops", result.area.flip_flops},
                 {"multipliers", result.area.multipliers},
                 {"ram", result.area.rams}});
  if (result.packing)
    fields.update({{"cells", result.packing->cells}, {"fits", result.packing->excess.empty()}});
  if (result.mhz) fields["mhz"] = *result.mhz;
  return fields;
}

TableRow area_row(const TableRow& start, const Area& area) {
  return start + TableRow{std::to_string(area.luts), std::to_string(area.flip_flops), area.ram_text()};
}

// Makes report.html around the section on synthesis, with the command line that it is to show.
using PageMaker = std::function<std::string(const ReportSection&, const std::string&)>;

PageMaker page_of(const Network& network) {
  return [&](const ReportSection& section, const std::string& command) {
    return html_report(network, drawing_of(network), {section}, command);
  };
}

PageMaker page_of(const Circuit& circuit) {
  return [&](const ReportSection& section, const std::string& command) {
    std::vector<ReportSection> sections = hardware_sections(circuit);
    sections.insert(sections.begin(), section);
    return circuit.network ? html_report(*circuit.network, drawing_of(*circuit.network), sections, command)
                           : html_report(circuit.kernel, "as state machines", sections, command);
  };
}

// Writes the files, with synthesis.json and report.html, and prints the section.
void finish(const Options& options, const PageMaker& page, GeneratedFiles files, Json json,
            ReportSection section) {
  section.title = "Synthesis for " + options.device;
  section.is_asked_for = true;
  const Device& device = device_named(options.device);
  if (chip_of(device) != nullptr && !is_placed(device) && !options.has_estimate_only) {
    section.lines.emplace_back(
        fmt::format("These are cell counts only: {} is not installed, so nothing was placed.",
                    chip_of(device)->nextpnr.program));
  }
  Json report = {{"version", 1}, {"device", options.device}};
  report.update(json);
  files["synthesis.json"] = report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
  try {
    if (page) files["report.html"] = page(section, options.command_line);
  } catch (const UserError& error) {
    progress(fmt::format("There is no report.html: {}. {}", error.cause, error.way_out));
  }
  write_to_destination(options, files);
  for (const std::string& line : plain_lines(section)) fmt::print("{}\n", line);
}

// The cells of the channel alone; its clock with a register on every port, as the median of the seeds.
Result measure_channel(const Module& module, const Device& device, double goal_mhz) {
  const TemporaryFolder folder;
  GeneratedFiles files;
  verilog::add_module(files, module);
  const Module timed = with_registered_ports(module);
  verilog::add_module(files, timed);
  write_files(folder.path(), files);
  Result result{synthesize(folder, module.name, device)};
  if (!is_placed(device)) return result;
  result.packing = pack(folder, module.name, *chip_of(device));
  if (!result.packing->excess.empty()) return result;
  synthesize(folder, timed.name, device);
  std::vector<std::optional<double>> clocks;
  for (int seed = 1; seed <= kSeeds; ++seed)
    clocks.push_back(place(folder, timed.name, *chip_of(device), seed, goal_mhz));
  std::sort(clocks.begin(), clocks.end());
  result.mhz = clocks[kSeeds / 2];
  return result;
}

int token_bits(Compilation& compilation, const Channel& channel) {
  if (channel.is_order_only) return 1;
  if (channel.token.kind != Kind::Opaque) return channel.token.bits();
  const LinkedCode sizes{.opaque_sizes = compilation.linked().opaque_sizes()};
  return std::max(8 * static_cast<int>(sizes.size_of(channel.token)), 1);
}

void synthesize_channels(Compilation& compilation, const Device& device) {
  const Network& network = compilation.network();
  const Timing timing = circuit_options(compilation.options(), {}).timing;
  GeneratedFiles files;
  Json channels = Json::array();
  std::vector<TableRow> table = {{"channel", "type", "size", "bits", "LUTs", "flip-flops", "RAM"}};
  if (is_placed(device)) table[0] = table[0] + TableRow{"cells", "MHz"};
  std::map<std::string, Result> known;  // By the module's text: many channels are alike.
  for (size_t number = 0; number < network.channels.size(); ++number) {
    const Channel& channel = network.channels[number];
    const std::string type = channel.classification.type_name();
    progress(fmt::format("[{}/{}] {} ({})", number + 1, network.channels.size(), channel.name, type));
    const int bits = token_bits(compilation, channel);
    ChannelCircuit circuit = channel_circuit(network, number, {}, {bits, evaluate(channel.size)}, timing);
    verilog::add_module(files, circuit.module);
    const std::string module = std::exchange(circuit.module.name, "channel");
    circuit.module.description.clear();
    const std::string text = verilog::print_module(circuit.module);
    if (!known.contains(text))
      known[text] = measure_channel(circuit.module, device, compilation.options().clock_mhz());

    const Result& result = known.at(text);
    channels.push_back(json_of({{"name", channel.name},
                                {"module", module},
                                {"type", type},
                                {"size", circuit.capacity},
                                {"bits", bits}},
                               result));
    table.push_back(
        area_row({channel.name, type, std::to_string(circuit.capacity), std::to_string(bits)}, result.area));
    if (!result.packing) continue;
    table.back().push_back(std::to_string(result.packing->cells));
    table.back().push_back(result.mhz ? fmt::format("{:.0f}", *result.mhz)
                                      : "does not fit: " + result.packing->excess);
  }
  finish(compilation.options(), page_of(network), std::move(files), {{"channels", channels}},
         {.lines = {ReportTable{table}},
          .legend = "Each channel is synthesized by itself. Its size counts values, of so many bits each."});
}

struct Part {
  std::string name;
  std::string kind;
  Area area;
  double utilisation = 0;         // Its firings or reads in a frame, over the firings of the busiest process.
  bool is_paced_by_data = false;  // If so, its firings cannot be counted beforehand.
};

std::vector<Part> parts_of(const Circuit& circuit, const std::map<std::string, Area>& areas) {
  const auto area_of = [&](const Module& module) {
    return areas.contains(module.name) ? areas.at(module.name) : Area{};
  };
  double most = 1;
  for (const ProcessPart& process : circuit.processes)
    most = std::max(most, static_cast<double>(process.firings));
  std::vector<Part> parts;
  for (const ProcessPart& process : circuit.processes)
    parts.push_back({process.name, "process", area_of(process.module),
                     static_cast<double>(process.firings) / most, !process.cycles});
  for (const ChannelPart& channel : circuit.channels) {
    if (channel.module)
      parts.push_back(
          {channel.name, "channel", area_of(*channel.module), static_cast<double>(channel.reads) / most});
  }
  return parts;
}

[[noreturn]] void fail_too_large(const Kernel& kernel, const Device& device, const PackedCells& packing,
                                 std::vector<Part> parts) {
  std::ranges::stable_sort(parts, std::greater{},
                           [&](const Part& part) { return share_of(part.area, *chip_of(device)); });
  parts.resize(std::min<size_t>(parts.size(), 3));
  std::vector<std::string> largest;
  for (const Part& part : parts) {
    const std::string multipliers =
        part.area.multipliers == 0 ? "" : fmt::format("{} multipliers, ", part.area.multipliers);
    largest.push_back(fmt::format("{} {} ({} LUTs, {} flip-flops, {}RAM: {})", part.kind, part.name,
                                  part.area.luts, part.area.flip_flops, multipliers, part.area.ram_text()));
  }
  throw UserError("does-not-fit", kernel.location,
                  fmt::format("{} does not fit on {}: it needs {}", kernel.name, device.name, packing.excess),
                  fmt::format("Its largest parts are {}. Try smaller sizes, narrower classes, a lower "
                              "--clock or another --device.",
                              c::join(largest, "; ")));
}

// Tries seeds until one meets the clock. Returns the bitstream of the best.
std::string place_design(const TemporaryFolder& folder, const std::string& top, const Chip& chip,
                         const Options& options, Result& result) {
  int best = 1;
  for (int seed = 1; seed <= kSeeds; ++seed) {
    progress(fmt::format("Placing and routing, with seed {}", seed));
    const std::optional<double> mhz = place(folder, top, chip, seed, options.clock_mhz(), options.pins);
    if (mhz > result.mhz) std::tie(best, result.mhz) = std::pair(seed, mhz);
    if (!mhz || *mhz >= options.clock_mhz()) break;
  }
  return bitstream(folder, top, chip, best);
}

void add_resources(const std::string& key, const std::string& label, const Resources& resources, Json& json,
                   std::vector<ReportLine>& lines) {
  const auto [luts, dsp, ram] = resources;
  json[key] = {{"luts", luts}, {"dsp", dsp}, {"ram", ram}};
  lines.emplace_back(fmt::format("{:<10} luts={},dsp={},ram={}", label, luts, dsp, ram));
}

void estimate_design(Compilation& compilation, const Device& device) {
  const Circuit circuit = circuit_of(compilation, {});
  Json json = {{"top", circuit.top.name}};
  std::vector<ReportLine> lines;
  add_resources("estimate", "Estimated:", estimate(circuit, device), json, lines);
  finish(compilation.options(), nullptr, verilog::print_design(circuit), json, {.lines = lines});
}

// Each column adds up to the whole: the parts, then the top module's own logic, then the change that comes of
// optimising across the parts. `unflattened` is the design's area before that optimisation.
ReportTable parts_table(const std::vector<Part>& parts, const Area& unflattened, const Area& whole,
                        const std::string& top, Json& json) {
  ReportTable table{{{"part", "kind", "LUTs", "flip-flops", "RAM", "multipliers", "activity"}}};
  const auto add_row = [&](const TableRow& start, const Area& area) {
    table.rows.push_back(area_row(start, area) + TableRow{std::to_string(area.multipliers)});
  };
  Area top_level = unflattened;
  for (const Part& part : parts) {
    json["parts"].push_back(
        json_of({{"name", part.name}, {"kind", part.kind}, {"utilisation", part.utilisation}}, {part.area}));
    add_row({part.name, part.kind}, part.area);
    table.rows.back().push_back(part.is_paced_by_data ? "by the data"
                                                      : fmt::format("{:.0f}%", 100 * part.utilisation));
    top_level -= part.area;
  }
  Area across_parts = whole;
  across_parts -= unflattened;
  json["top_level"] = json_of(Json::object(), {top_level});
  json["across_parts"] = json_of(Json::object(), {across_parts});
  add_row({"ports and registers", "top level"}, top_level);
  add_row({"optimised across parts", "change"}, across_parts);
  add_row({top, "whole"}, whole);
  return table;
}

// "Device utilisation: 5.5% of 7680 LUTs, 0.0% of 32 RAM blocks"
std::string device_share_text(const Resources& used, const Resources& capacity) {
  std::vector<std::string> shares;
  const auto add = [&](int64_t count, int64_t most, std::string_view what) {
    if (most > 0)
      shares.push_back(fmt::format(
          "{:.1f}% of {} {}", 100.0 * static_cast<double>(count) / static_cast<double>(most), most, what));
  };
  add(used.luts, capacity.luts, "LUTs");
  add(used.dsp, capacity.dsp, "DSP blocks");
  add(used.ram, capacity.ram, "RAM blocks");
  return fmt::format("Device utilisation: {}", c::join(shares));
}

void synthesize_design(Compilation& compilation, const Device& device) {
  const Options& options = compilation.options();
  const Circuit circuit = circuit_of(compilation, {});
  const std::string& top = circuit.top.name;
  GeneratedFiles files = verilog::print_design(circuit);
  const TemporaryFolder folder;
  write_files(folder.path(), files);
  progress("Synthesizing the parts");
  const std::map<std::string, Area> areas = synthesize_parts(folder, top, device);
  const std::vector<Part> parts = parts_of(circuit, areas);
  progress("Synthesizing the whole");
  Result whole{synthesize(folder, top, device)};
  files[top + "_netlist.v"] = read_file(folder / (top + "_netlist.v"));
  if (is_placed(device)) {
    whole.packing = pack(folder, top, *chip_of(device));
    if (!whole.packing->excess.empty()) fail_too_large(circuit.kernel, device, *whole.packing, parts);
    files[top + chip_of(device)->bitstream_ending] =
        place_design(folder, top, *chip_of(device), options, whole);
  }

  Json json = json_of({{"top", top}}, whole);
  std::vector<ReportLine> lines = {parts_table(parts, areas.at(top), whole.area, top, json)};
  add_resources("resources", "Measured:", whole.area.resources, json, lines);
  add_resources("estimate", "Estimated:", estimate(circuit, device), json, lines);
  lines.emplace_back(device_share_text(whole.area.resources, device.capacity));
  if (whole.packing) lines.emplace_back(fmt::format("{} logic cells", whole.packing->cells));
  if (whole.mhz) {
    std::get<std::string>(lines.back()) +=
        fmt::format(", at up to {:.1f} MHz{}", *whole.mhz,
                    *whole.mhz < options.clock_mhz()
                        ? fmt::format(", which is less than the {} MHz asked for", options.clock_mhz())
                        : "");
  }
  if (whole.packing && options.pins.empty())
    lines.emplace_back(fmt::format("The pins were chosen freely. For a board, give --pins FILE.{}.",
                                   chip_of(device)->pins_format));
  finish(
      options, page_of(circuit), std::move(files), json,
      {.lines = lines,
       .legend = "Each part is synthesized by itself, and the rows add up to the whole. A process includes "
                 "its line buffers. Activity is not area: it is a part's iterations or reads in a frame, as "
                 "a share of the iterations of the busiest process. Measured and Estimated count as --budget "
                 "does, which includes the LUTs that serve as RAM and leaves out inverters."});
}

}  // namespace

int synth_command(const Options& options) {
  if (options.device.empty()) throw UsageError("--device is required: " + c::join(device_names()));
  const Device& device = device_named(options.device);
  if (options.has_estimate_only && (options.has_channels_only || !options.pins.empty()))
    throw UsageError("--estimate-only takes neither --channels-only nor --pins");
  if (!options.pins.empty()) {
    if (chip_of(device) == nullptr || options.has_channels_only)
      throw UsageError("--pins is for a whole design on ice40-hx8k or ecp5");
    if (!is_placed(device)) {
      const Tool& nextpnr = chip_of(device)->nextpnr;
      throw UserError(
          "missing-tool", {},
          fmt::format("--pins needs {}, which is not installed, or not on the PATH", nextpnr.program),
          fmt::format("Install the package {}, or leave out --pins for cell counts.", nextpnr.package));
    }
    read_file(options.pins);  // So that a wrong path shows before the long steps.
  }
  Compilation compilation(options);
  if (options.has_channels_only) require_fixed_sizes(compilation.kernel(), "hardware");
  compilation.print_notes();
  if (options.has_channels_only) {
    synthesize_channels(compilation, device);
  } else if (options.has_estimate_only) {
    estimate_design(compilation, device);
  } else {
    synthesize_design(compilation, device);
  }
  return 0;
}

}  // namespace kpnc
