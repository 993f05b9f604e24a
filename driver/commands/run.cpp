// kpnc run: runs the kernel on one target, and writes its results and statistics.
#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <nlohmann/json.hpp>
#include <set>

#include "driver/commands/commands.hpp"
#include "driver/commands/destinations.hpp"
#include "driver/commands/given_calls.hpp"
#include "driver/data/binding.hpp"
#include "driver/data/data_files.hpp"
#include "driver/data/memory.hpp"
#include "driver/data/packed.hpp"
#include "driver/errors.hpp"
#include "driver/targets/target.hpp"
#include "driver/types/applied_types.hpp"

namespace kpnc {
namespace {

using Overflows = std::optional<std::vector<OverflowCount>>;  // Nothing without --types.

void print_overflows(const std::vector<OverflowCount>& overflows) {
  for (const auto& [name, location, quantiser, count] : overflows) {
    const std::string cause = fmt::format(
        "{} overflowed {} {} time{}, and {}", name, quantiser.type.name(), count, count == 1 ? "" : "s",
        quantiser.overflow == fixed::Overflow::Wrap ? "wrapped" : "saturated");
    print_note({location, cause, "overflow"});
  }
}

std::string statistics_text(std::string_view target, const RunResult& result, const Overflows& overflows) {
  nlohmann::ordered_json json = {{"version", 1}, {"target", target}, {"seconds", result.seconds}};
  if (result.cycles) json["cycles"] = *result.cycles;
  if (result.cycles) json["left_out"] = result.left_out;
  if (result.threads) json["threads"] = *result.threads;
  if (const std::optional<RankTraffic>& traffic = result.between_ranks)
    json.update({{"ranks", traffic->ranks}, {"bytes", traffic->bytes}, {"messages", traffic->messages}});
  json["channels"] = nlohmann::ordered_json::array();
  for (const ChannelTraffic& channel : result.channels) {
    json["channels"].push_back({{"name", channel.name},
                                {"tokens", channel.tokens},
                                {"peak_fill", channel.peak_fill},
                                {"stalls", channel.stalls}});
  }
  for (const ProcessActivity& process : result.processes) {
    const auto cycles = static_cast<double>(std::max<int64_t>(result.cycles.value_or(1), 1));
    json["processes"].push_back({{"name", process.name},
                                 {"firings", process.firings},
                                 {"utilisation", static_cast<double>(process.firings) / cycles},
                                 {"starved_cycles", process.starved_cycles},
                                 {"blocked_cycles", process.blocked_cycles}});
  }
  if (!result.bottleneck.empty()) json["bottleneck"] = result.bottleneck;
  if (overflows) {
    json["overflows"] = nlohmann::ordered_json::array();
    for (const OverflowCount& it : *overflows)
      json["overflows"].push_back({{"name", it.name}, {"count", it.count}});
  }
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

// Refuses two outputs with one path, and an output that would replace a source.
void check_paths(const Options& options) {
  Words paths = {options.statistics, options.trace};
  for (const NamedFile& output : options.outputs) paths.push_back(output.path);
  std::set<Path> seen;
  for (const std::string& path : paths) {
    refuse_to_replace_source(options, path);
    if (path.empty() || is_stream(path) ||
        seen.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(path))).second)
      continue;
    throw UserError("output-clash", {}, fmt::format("{} is named for two outputs", path),
                    "Give each its own file. --output FILE.mat takes all results at once.");
  }
}

void check_outputs(const Kernel& kernel, const std::vector<NamedFile>& outputs) {
  if (outputs.empty() && !kernel.results.empty()) {
    throw UsageError(fmt::format("{} has results, so --output is required", kernel.name));
  }
  for (const NamedFile& output : outputs) {
    const bool holds_many = holds_many_arrays(output.path);
    const std::vector<Packing> variables = result_variables(kernel);
    const Packing* named = find_packing(variables, output.name);
    if (output.name.empty() ? holds_many || kernel.results.size() == 1
                            : named != nullptr && (holds_many || named->kind == Packing::Kind::Binding)) {
      continue;
    }
    throw UserError("output-clash", {},
                    output.name.empty() || named != nullptr
                        ? fmt::format("{} holds one result, and it is not clear which", output.path)
                        : fmt::format("{} has no result {}", kernel.name, output.name),
                    kernel.results.empty() ? ""
                                           : fmt::format("Write --output NAME=FILE, with one of: {}.",
                                                         names_of(kernel.results)));
  }
}

std::optional<int> first_sample_rate(const std::vector<DataArray>& inputs) {
  for (const DataArray& input : inputs) {
    if (input.sample_rate) return input.sample_rate;
  }
  return std::nullopt;
}

std::vector<DataArray> joined_results(Compilation& compilation, Calls calls, std::vector<RunData> outputs) {
  const Kernel& kernel = compilation.kernel();
  if (!compilation.blocks()) return results_of(kernel, calls[0], std::move(outputs[0]));
  std::vector<std::vector<DataArray>> parts(kernel.results.size());
  for (size_t call = 0; call < calls.size(); ++call) {
    auto next = parts.begin();
    for (DataArray& part : results_of(kernel, calls[call], std::move(outputs[call])))
      (next++)->push_back(std::move(part));
  }
  std::vector<DataArray> results;
  for (const std::vector<DataArray>& of_one : parts) {
    const auto is_wanted = [&](const NamedFile& output) {
      return output.name.empty() || is_within(of_one[0].name, output.name);
    };
    if (std::ranges::any_of(compilation.options().outputs, is_wanted))
      results.push_back(compilation.blocks()->joined(of_one));
  }
  return results;
}

// Structs and cell arrays are put together from their members, under names that a .mat file allows.
std::vector<DataArray> packed_results(const std::vector<Packing>& variables,
                                      const std::vector<DataArray>& results) {
  std::vector<DataArray> wholes;
  for (const Packing& variable : variables) {
    DataArray& whole = wholes.emplace_back(
        packed(variable, [&](const std::string& name) { return *find_named(results, name); }));
    whole.name = plain_name(whole.name);
  }
  return wholes;
}

// Writes the result that the output names, or all of them. Packing copies the arrays, so it is done only
// where the file needs it.
void write_results(const Kernel& kernel, const NamedFile& output, const PendingFile& file,
                   const std::vector<DataArray>& results) {
  std::vector<Packing> variables = result_variables(kernel);
  if (!output.name.empty()) variables = {*find_packing(variables, output.name)};
  const auto is_array = [](const Packing& packing) { return packing.kind == Packing::Kind::Binding; };
  const bool is_plain = std::ranges::all_of(variables, is_array) && plain_name(output.name) == output.name;
  if (!is_plain && holds_many_arrays(output.path)) {
    write_data(output.path, file, packed_results(variables, results));
  } else {
    write_data(output.path, file,
               output.name.empty() ? std::span(results) : std::span(find_named(results, output.name), 1));
  }
}

}  // namespace

int run_command(const Options& options) {
  const Target& target = target_named(options.targets.empty() ? "pthread" : options.targets[0]);
  if (!options.trace.empty() && target.name != "systemc") throw UsageError("--trace needs --target systemc");
  check_paths(options);
  Compilation compilation(options);
  const Kernel& kernel = compilation.kernel();
  check_outputs(kernel, options.outputs);
  const std::vector<RunData> calls = given_calls(compilation);
  compilation.print_notes();
  // Before the run, so that a path which cannot be written is found at once.
  std::list<PendingFile> files;
  for (const NamedFile& output : options.outputs) files.emplace_back(output.path);
  if (!options.statistics.empty()) files.emplace_back(options.statistics);

  const auto largest = [&] { return largest_array(kernel, calls[0].parameters); };
  RunResult result = with_memory_for(largest, [&] { return target.run(compilation, calls); });
  print_warning(result.outputs);
  const AppliedTypes* types = compilation.applied_types();
  const Overflows overflows = types != nullptr ? Overflows(types->overflows(calls)) : std::nullopt;
  if (overflows) print_overflows(*overflows);

  std::vector<DataArray> results =
      with_memory_for(largest, [&] { return joined_results(compilation, calls, std::move(result.outputs)); });
  for (DataArray& array : results) {
    if (types != nullptr) array = types->real_values(std::move(array));
    array.sample_rate = first_sample_rate(compilation.data());
  }
  auto file = files.begin();
  for (const NamedFile& output : options.outputs) write_results(kernel, output, *file++, results);
  if (!options.statistics.empty()) write_file(file->path(), statistics_text(target.name, result, overflows));
  files.splice(files.end(), result.files);
  PendingFile::commit_all(files);
  fmt::print("{}", result.report);
  return 0;
}

}  // namespace kpnc
