// Outside programs, started with argument lists and never through a shell.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace kpnc {

class TemporaryFolder;

using Words = std::vector<std::string>;

struct Tool {
  std::string program;
  std::string package;  // The Debian package that holds it, for the message when it is missing.
};

enum class Streams : uint8_t {
  Captured,  // The child has no input, and its output is returned.
  Shared,    // The child has our standard streams, as the user's own code should.
};

struct Launch {
  Streams streams = Streams::Captured;
  std::string folder;              // The working folder, if not ours.
  bool is_folder_scratch = false;  // If so, the tool's temporary files go there too.
};

// Runs a tool in that folder, with its temporary files there too. It then sees only relative paths, which
// matters since Yosys and Icarus hand the names of temporary files to a shell.
Launch inside(const TemporaryFolder& folder);

struct Outcome {
  int status = 0;  // The exit status, or 128 + signal.
  int signal = 0;  // The signal that ended it, or 0.
  std::string output;
  std::string errors;

  // "exit status 2", "Segmentation fault"
  std::string ending() const;
};

bool is_installed(const std::string& program);

// Throws UserError if the tool is not installed.
Outcome run_tool(const Tool& tool, const Words& arguments, const Launch& launch = {});

// Throws Shortage if the program failed for want of disk or memory. Call it before blaming any code.
void rule_out_shortage(const std::string& who, const Outcome& outcome);

// For a tool that works on what we generated: also throws InternalError, with its messages, if it fails.
Outcome run_tool_or_fail(const Tool& tool, const Words& arguments, const Launch& launch = {});

// Runs `work` in a forked child, so that its crashes and its changes to memory do not reach us. `work`
// returns the exit status.
Outcome run_forked(const std::function<int()>& work, const Launch& launch = {});

// Splits the text at white space.
Words words_of(const std::string& text);
// The words of an environment variable such as CC, or of `otherwise` if it has none.
Words words_of_variable(const char* variable, const std::string& otherwise = "");

Words operator+(Words first, const Words& second);

}  // namespace kpnc
