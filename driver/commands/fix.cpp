// `kpnc fix`: chooses fixed-point types for a kernel in floating point, or assesses given ones.
#include <fmt/core.h>

#include <cmath>
#include <list>

#include "backend/report/types_report.hpp"
#include "driver/commands/commands.hpp"
#include "driver/commands/destinations.hpp"
#include "driver/commands/given_calls.hpp"
#include "driver/errors.hpp"
#include "driver/types/hardware_cost.hpp"
#include "driver/types/types_file.hpp"
#include "transform/fix/accuracy.hpp"
#include "transform/fix/choose_types.hpp"

namespace kpnc {
namespace {

void check_usage(const Options& options) {
  if (std::isnan(options.snr.value_or(0)) || std::isnan(options.max_error.value_or(0)))
    throw UsageError("--snr and --max-error take numbers");
  if (options.types.empty() && !options.snr && !options.max_error)
    throw UsageError("fix needs a goal: --snr DB, --max-error E or both");
  if (options.types.empty() && options.destination.empty()) throw UsageError("-o is required");
  for (const std::string& path : {options.destination, options.page}) {
    refuse_to_replace_source(options, path);
    std::error_code is_missing;
    for (const NamedFile& input : options.inputs) {
      if (std::filesystem::equivalent(path, input.path, is_missing))
        throw UserError("output-clash", {}, fmt::format("the output would replace {}", input.path),
                        "Write it somewhere else.");
    }
  }
  const auto resolved = [](const Path& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  if (!options.page.empty() && !options.destination.empty() &&
      resolved(options.page) == resolved(options.destination))
    throw UserError("output-clash", {}, fmt::format("{} is named for two outputs", options.page),
                    "Give each its own file.");
}

}  // namespace

int fix_command(const Options& options) {
  check_usage(options);
  Options in_floats = options;
  in_floats.types.clear();
  in_floats.chooses_types = true;
  Compilation compilation(in_floats);
  const Kernel& kernel = compilation.kernel();
  const std::vector<RunData> calls = given_calls(compilation);
  compilation.print_notes();
  // Before the search, so that a path which cannot be written is found at once.
  std::list<PendingFile> files;
  for (const std::string& path : {options.destination, options.page}) {
    if (!path.empty()) files.emplace_back(path);
  }

  const fix::Survey survey = fix::survey_of(compilation.lowered());
  const fix::Goal goal{options.snr, options.max_error};
  const fix::TypeChoice choice =
      options.types.empty() ? fix::choose_types(survey, calls, goal)
                            : fix::assess_types(survey, calls, goal,
                                                parse_types_file(read_source(options.types), survey).types);
  for (const Note& note : choice.notes) print_note(note);

  const std::string types = types_file_text(kernel.name, choice);
  if (!options.destination.empty()) write_file(files.front().path(), types);
  if (!options.page.empty())
    write_file(files.back().path(),
               types_page(kernel, choice, hardware_costs(options, types, calls[0].parameters),
                          options.command_line));
  PendingFile::commit_all(files);
  fmt::print("{}", types_text(kernel, choice));
  if (fix::meets(choice.accuracy, goal)) return 0;
  throw UserError("accuracy-goal", {}, fmt::format("the types of {} miss the goal", options.types),
                  "Lengthen some words, or leave out --types.");
}

}  // namespace kpnc
