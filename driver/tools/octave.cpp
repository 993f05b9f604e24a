#include "driver/tools/octave.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "driver/data/binding.hpp"
#include "driver/data/data_files.hpp"
#include "driver/data/packed.hpp"

namespace kpnc {
namespace {

DataArray scalar(std::string name, double number) {
  DataArray array{.name = std::move(name), .shape = {1, 1}};
  append_element(array.type, array.elements, Value::of_float(number));
  return array;
}

// The arguments of all calls, under the names that runtime/kpnc_octave_call.m expects: v2_1 is the first of
// call 2.
std::vector<DataArray> numbered_arguments(Compilation& compilation, Calls calls) {
  const Kernel& kernel = compilation.kernel();
  std::vector<DataArray> arguments;
  size_t count = 0;
  for (int64_t call = 0; call < std::ssize(calls); ++call) {
    const std::vector<DataArray> data =
        compilation.blocks() ? compilation.blocks()->of_call(call) : compilation.data();
    size_t number = 0;
    const auto array_named = [&](const std::string& name) {
      const DataArray* given = find_named(data, name);
      return given != nullptr ? *given
                              : data_of(kernel, *find_named(kernel.arguments, name), calls[call])
                                    .value_or(scalar(name, 0));
    };
    for (const Packing& argument : kernel.packed_arguments) {
      const bool is_global = argument.name == "global";
      if (is_global && call > 0) continue;
      arguments.emplace_back(packed(argument, array_named)).name =
          is_global ? "globals" : fmt::format("v{}_{}", call + 1, ++number);
    }
    count = number;
  }
  arguments.push_back(scalar("count", static_cast<double>(count)));
  arguments.push_back(scalar("calls", static_cast<double>(calls.size())));
  return arguments;
}

}  // namespace

std::vector<DataArray> run_in_octave(Compilation& compilation, Calls calls) {
  const Kernel& kernel = compilation.kernel();
  const Options& options = compilation.options();
  const Path file = std::filesystem::absolute(options.kernel);
  if (kernel.notation != Notation::Matlab || kernel.results.empty() || !options.links.empty() ||
      options.frontend.function.value_or(file.stem()) != file.stem()) {
    throw UserError(
        "octave-failed", kernel.location,
        "Octave can run only the first function of a MATLAB file, with results and without linked C",
        "Leave out --against.");
  }
  const TemporaryFolder folder;
  write_file(folder / "kpnc_octave_call.m", embedded_file("runtime/kpnc_octave_call.m"));
  const PendingFile arguments(folder / "arguments.mat");
  write_data("arguments.mat", arguments, numbered_arguments(compilation, calls));
  arguments.commit();
  Words words = {"--no-init-file",     "--no-history", "--quiet",
                 "kpnc_octave_call.m", file.stem(),    std::to_string(kernel.packed_results.size()),
                 "arguments.mat",      "results.mat"};
  // Through links, since addpath would split a name at a colon.
  for (const std::string& sources : Words{file.parent_path()} + options.frontend.include_folders) {
    words.push_back(fmt::format("sources_{}", words.size()));
    std::filesystem::create_directory_symlink(std::filesystem::absolute(sources), folder / words.back());
  }
  const Outcome outcome = run_tool({"octave-cli", "octave"}, words, inside(folder));
  rule_out_shortage("Octave", outcome);
  if (outcome.status != 0)
    throw UserError("octave-failed", kernel.location, fmt::format("Octave cannot run {}", kernel.name),
                    outcome.errors);

  const std::vector<DataArray> saved = read_inputs({{"", folder / "results.mat"}}, {});
  std::vector<DataArray> results;
  while (results.size() < calls.size() * kernel.results.size()) {
    const size_t call = results.size() / kernel.results.size();
    const Binding& result = kernel.results[results.size() % kernel.results.size()];
    const auto whole = std::ranges::find_if(
        kernel.packed_results, [&](const Packing& it) { return is_within(result.name, it.name); });
    const DataArray* array =
        find_named(saved, fmt::format("v{}_{}{}", call + 1, whole - kernel.packed_results.begin() + 1,
                                      result.name.substr(whole->name.size())));
    if (array == nullptr || array->holds != ArgumentSpec::Holds::Elements)
      throw UserError("octave-failed", kernel.location,
                      fmt::format("in Octave, {} is not a full array", result.name));
    results.emplace_back(*array).name = result.name;
  }
  return results;
}

}  // namespace kpnc
