#include "driver/commands/commands.hpp"
#include "driver/target.hpp"

namespace kpnc {

int compile_command(const Options& options) {
  Compilation compilation(options);
  const GeneratedFiles files = target_named(options.targets.at(0)).generate(compilation);
  compilation.print_notes();
  write_files(options.destination, files);
  return 0;
}

}  // namespace kpnc
