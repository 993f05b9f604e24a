#include "driver/tools/octave.hpp"

#include <fmt/core.h>

#include "driver/data/binding.hpp"
#include "driver/data/formats.hpp"

namespace kpnc {
namespace {

DataArray scalar(std::string name, double number) {
  DataArray array{.name = std::move(name), .shape = {1, 1}};
  append_element(array.type, array.elements, Value::of_float(number));
  return array;
}

// As runtime/kpnc_octave_call.m reads them.
std::vector<DataArray> numbered_arguments(Compilation& compilation, const RunData& inputs) {
  const Kernel& kernel = compilation.kernel();
  std::vector<DataArray> arguments;
  size_t count = 0;  // Ignored arguments at the end are left out, as `nargin` expects.
  for (const Binding& argument : kernel.arguments) {
    const DataArray* given = find_named(compilation.data(), argument.name);
    const std::optional<DataArray> array = given != nullptr ? *given : data_of(kernel, argument, inputs);
    arguments.push_back(array.value_or(scalar("", 0)));
    arguments.back().name = fmt::format("v{}", arguments.size());
    if (array) count = arguments.size();
  }
  arguments.push_back(scalar("count", static_cast<double>(count)));
  return arguments;
}

}  // namespace

std::vector<DataArray> run_in_octave(Compilation& compilation, const RunData& inputs) {
  const Kernel& kernel = compilation.kernel();
  const Options& options = compilation.options();
  const Path file = std::filesystem::absolute(options.kernel);
  if (kernel.notation != Notation::Matlab || kernel.results.empty() || !options.links.empty() ||
      options.frontend.function.value_or(file.stem()) != file.stem()) {
    throw UserError(
        kernel.location,
        "Octave can run only the first function of a MATLAB file, with results and without linked C",
        "Leave out --against.");
  }
  const TemporaryFolder folder;
  write_file(folder / "kpnc_octave_call.m", embedded_file("runtime/kpnc_octave_call.m"));
  write_mat(folder / "arguments.mat", numbered_arguments(compilation, inputs));
  Words words = {"--no-init-file",     "--no-history", "--quiet",
                 "kpnc_octave_call.m", file.stem(),    std::to_string(kernel.results.size()),
                 "arguments.mat",      "results.mat"};
  // Through links, since addpath would split a name at a colon.
  for (const std::string& sources : Words{file.parent_path()} + options.frontend.include_folders) {
    words.push_back(fmt::format("sources_{}", words.size()));
    std::filesystem::create_directory_symlink(std::filesystem::absolute(sources), folder / words.back());
  }
  const Outcome outcome = run_tool({"octave-cli", "octave"}, words, inside(folder));
  if (outcome.status != 0)
    throw UserError(kernel.location, fmt::format("Octave cannot run {}", kernel.name), outcome.errors);

  const std::vector<DataArray> saved = read_mat(folder / "results.mat").arrays;
  std::vector<DataArray> results;
  for (const Binding& result : kernel.results) {
    const DataArray* array = find_named(saved, fmt::format("v{}", results.size() + 1));
    if (array == nullptr)
      throw UserError(kernel.location, fmt::format("in Octave, {} is not a full array", result.name));
    results.emplace_back(*array).name = result.name;
  }
  return results;
}

}  // namespace kpnc
