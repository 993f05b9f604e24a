// The entry to the driver: parses the command line, and runs a command.
#pragma once

#include <string>
#include <vector>

namespace kpnc {

// Does what the words after the program's name ask for, and returns the exit status.
int run_command_line(std::vector<std::string> words);

}  // namespace kpnc
