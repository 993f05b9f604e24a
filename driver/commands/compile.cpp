// kpnc compile: writes the code of one target into a folder.
#include <fmt/format.h>

#include "driver/commands/commands.hpp"
#include "driver/commands/destinations.hpp"
#include "driver/errors.hpp"
#include "driver/targets/target.hpp"

namespace kpnc {
namespace {

// Notes the sizes and values that --input has built into the code. A user may expect software to take any
// size.
void note_what_data_fix(Compilation& compilation) {
  const Kernel& kernel = compilation.kernel();
  for (const Binding& argument : kernel.arguments) {
    const DataArray* data = find_named(compilation.data(), argument.name);
    const FrontendOptions& asked = compilation.options().frontend;
    if (data == nullptr || find_named(asked.arguments, data->name) != nullptr ||
        asked.parameters.contains(data->name))
      continue;
    const std::string kind = data->is_text ? "char" : (data->imaginary ? "complex_" : "") + data->type.name();
    std::vector<std::string> extents;
    for (const int64_t extent : data->shape) extents.emplace_back(extent == 1 ? "1" : ":");
    if (argument.fixed) {
      print_note({{},
                  fmt::format("the value of {} is built in, since it controls loops or shapes", data->name),
                  "built-in-value"});
    } else if (argument.array && count_of(data->shape) > 1) {
      print_note({{},
                  fmt::format("the size of {0}, {1}, is built in; --arg '{0}={2}[{3}]' leaves it open",
                              data->name, shape_text(data->shape), kind, fmt::join(extents, ",")),
                  "built-in-value"});
    }
  }
}

}  // namespace

int compile_command(const Options& options) {
  Options wanted = options;
  // A MEX file or a drop-in replaces the user's function, so it keeps the float interface. It must not fall
  // back on the original loops, which give other bits than fixed point.
  if (!options.types.empty() && (options.targets.at(0) == "mex" ||
                                 (options.targets.at(0) == "pthread" && ending_of(options.kernel) == ".c"))) {
    wanted.keeps_float_interface = true;
    wanted.allows_fallback = false;
  }
  Compilation compilation(wanted);
  compilation.print_notes();
  const bool is_software =
      options.targets.at(0) == "pthread" || options.targets.at(0) == "mex" || options.targets.at(0) == "mpi";
  if (is_software && compilation.kernel().notation == Notation::Matlab) note_what_data_fix(compilation);
  write_to_destination(options, target_named(options.targets.at(0)).generate(compilation));
  return 0;
}

}  // namespace kpnc
