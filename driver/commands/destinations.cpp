#include "driver/commands/destinations.hpp"

#include <fmt/core.h>

namespace kpnc {

void refuse_to_replace_source(const Options& options, const Path& path) {
  std::vector<std::string> sources = options.links;
  sources.insert(sources.end(), {options.kernel, options.operators, options.pins, options.types});
  for (const std::string& source : sources) {
    std::error_code is_missing;
    if (std::filesystem::equivalent(path, source, is_missing))
      throw UserError("output-clash", {}, fmt::format("the output would replace {}", source),
                      "Write it somewhere else.");
  }
}

void write_to_destination(const Options& options, const GeneratedFiles& files) {
  for (const auto& [name, text] : files) refuse_to_replace_source(options, Path(options.destination) / name);
  write_files(options.destination, files);
}

}  // namespace kpnc
