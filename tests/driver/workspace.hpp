// A scratch folder in which tests run the real kpnc, as a user would.
#pragma once

#include "driver/system/files.hpp"
#include "driver/system/process.hpp"
#include "tests/support/catch.hpp"

namespace kpnc {

inline const std::string kExamples = KPNC_SOURCE_DIR "/examples/";

inline bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

class Workspace {
 public:
  // Its name would trip up a shell.
  Workspace() { std::filesystem::create_directory(path("")); }

  std::string path(const std::string& name) const { return folder_ / ("it's \"here\" $x/" + name); }
  void write(const std::string& name, std::string_view text) const { write_file(path(name), text); }
  std::string read(const std::string& name) const { return read_file(path(name)); }
  bool has(const std::string& name) const { return std::filesystem::exists(path(name)); }

  // Words of the form NAME=VALUE before the program set its environment.
  Outcome run(const Words& command) const {
    return run_tool({"env", "coreutils"}, command, {.folder = path("")});
  }

  // Generated C is built without optimisation, which is quicker, and must be free of warnings.
  Outcome kpnc(const Words& arguments, const std::string& c_flags = "") const {
    return run(Words{"TMPDIR=" + path(""), "KPNC_CFLAGS=-O0 -Wall -Wextra -Werror " + c_flags, KPNC_BINARY} +
               arguments);
  }

  std::string output_of(const Words& command) const { return checked(run(command)); }
  std::string succeed(const Words& arguments, const std::string& c_flags = "") const {
    return checked(kpnc(arguments, c_flags));
  }
  std::string octave(const std::string& program) const {
    return output_of({"octave-cli", "--no-init-file", "--quiet", "--eval", program});
  }

  void refuse(const Words& arguments, int status, std::string_view message) const {
    const Outcome outcome = kpnc(arguments);
    INFO(outcome.errors);
    CAPTURE(message);
    CHECK(outcome.status == status);
    CHECK(holds(outcome.errors, message));
  }

 private:
  static std::string checked(const Outcome& outcome) {
    INFO(outcome.errors + outcome.output);
    REQUIRE(outcome.status == 0);
    return outcome.output;
  }

  TemporaryFolder folder_;
};

}  // namespace kpnc
