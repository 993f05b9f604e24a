#include "driver/commands/commands.hpp"
#include "driver/commands/destinations.hpp"
#include "driver/target.hpp"

namespace kpnc {

int compile_command(const Options& options) {
  Compilation compilation(options);
  compilation.print_notes();
  write_to_destination(options, target_named(options.targets.at(0)).generate(compilation));
  return 0;
}

}  // namespace kpnc
