#include "frontend/c/clang/trial_parse.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <ctime>
#include <thread>

#include "model/support/limits.hpp"

namespace kpnc::c_source {
namespace {

constexpr int kPastLimit = 64;  // The child's exit status.

size_t peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<size_t>(usage.ru_maxrss) << 10;
}

// setrlimit would count address space, most of which libraries and sanitizers only reserve.
[[noreturn]] void exit_at_limit(size_t bytes_before) {
  while (std::clock() / CLOCKS_PER_SEC < limits::kCParsingSeconds &&
         peak_bytes() - bytes_before < limits::kCParsingBytes)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  _exit(kPastLimit);
}

[[noreturn]] void be_child(const std::function<bool()>& parse) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A crash leaves neither a core file nor Clang's own report.
  prctl(PR_SET_DUMPABLE, 0);
  close(STDERR_FILENO);
  std::thread(exit_at_limit, peak_bytes()).detach();
  _exit(parse() ? 0 : 1);
}

}  // namespace

void try_parse_within_limits(const std::shared_ptr<const SourceFile>& file,
                             const std::function<bool()>& parse) {
  const pid_t child = fork();
  if (child < 0)
    throw UserError("no-memory", {}, fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0) be_child(parse);
  int state = 0;
  while (waitpid(child, &state, 0) < 0 && errno == EINTR) {
  }
  if (state == 0) return;
  throw UserError("too-long", {file},
                  WIFEXITED(state) && WEXITSTATUS(state) == kPastLimit
                      ? fmt::format("expanding and parsing this file pass the limit of {} s or {} MiB",
                                    limits::kCParsingSeconds, limits::kCParsingBytes >> 20)
                      : "with its macros expanded, this file is too deep or too large for Clang to parse",
                  "Write the macros that use other macros many times as functions or loops.");
}

}  // namespace kpnc::c_source
