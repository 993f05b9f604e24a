#include "driver/system/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <iterator>
#include <sstream>

#include "driver/errors.hpp"
#include "driver/system/cleanup.hpp"
#include "driver/system/files.hpp"
#include "model/support/activity.hpp"
#include "model/support/diagnostic.hpp"

namespace kpnc {
namespace {

constexpr int kCannotStart = 127;

[[noreturn]] void fail_to_start() {
  throw Shortage("no-memory", {}, fmt::format("cannot start a process: {}", std::strerror(errno)));
}

// What a child prints. It is kept in memory, since it may be that the disk is full.
class Capture {
 public:
  Capture() {
    if (descriptor_ < 0) fail_to_start();
  }
  ~Capture() { close(descriptor_); }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;

  int descriptor() const { return descriptor_; }

  std::string text() const {
    std::string text;
    std::array<char, 1 << 16> block;
    while (true) {
      const ssize_t count = pread(descriptor_, block.data(), block.size(), std::ssize(text));
      if (count <= 0) break;
      text.append(block.data(), static_cast<size_t>(count));
    }
    // `ulimit -f` also cuts off a file in memory.
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && text.size() == limit.rlim_cur)
      fail_to_write_temporary_files(EFBIG);
    return text;
  }

 private:
  const int descriptor_ = memfd_create("kpnc", MFD_CLOEXEC);
};

void redirect(int descriptor, int to) {
  if (to < 0 || dup2(to, descriptor) < 0 || fcntl(descriptor, F_SETFD, 0) < 0) _exit(kCannotStart);
}

[[noreturn]] void be_child(const std::function<int()>& work, const Launch& launch,
                           const TemporaryFolder& scratch, const Capture& output,
                           const Capture& errors) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (launch.streams == Streams::Captured) {
    // In a group of its own, so that an interrupt reaches the programs that it starts.
    setpgid(0, 0);
    // TMPDIR is a folder of ours, since not every tool removes its temporary files when it is stopped. The
    // working folder goes by its name in /proc: Yosys would expand "." to a path, and then fail on a blank or
    // a quote in that.
    setenv("TMPDIR", launch.is_folder_scratch ? "/proc/self/cwd" : scratch.path().c_str(), 1);
    redirect(STDIN_FILENO, open("/dev/null", O_RDONLY | O_CLOEXEC));
    redirect(STDOUT_FILENO, output.descriptor());
    redirect(STDERR_FILENO, errors.descriptor());
  }
  if (!launch.folder.empty() && chdir(launch.folder.c_str()) != 0) _exit(kCannotStart);
  const int status = work();
  std::fflush(nullptr);
  _exit(status);
}

}  // namespace

Launch inside(const TemporaryFolder& folder) { return {.folder = folder.path(), .is_folder_scratch = true}; }

bool is_installed(const std::string& program) {
  if (program.find('/') != std::string::npos) return access(program.c_str(), X_OK) == 0;
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "/bin:/usr/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((Path(folder) / program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

std::string Outcome::ending() const {
  return signal != 0 ? strsignal(signal) : fmt::format("exit status {}", status);
}

Outcome run_forked(const std::function<int()>& work, const Launch& launch) {
  const TemporaryFolder scratch;
  const Capture output, errors;
  std::fflush(nullptr);

  std::unique_lock lock(leftovers().mutex);
  const pid_t child = fork();
  if (child < 0) fail_to_start();
  if (child == 0) {
    lock.unlock();
    be_child(work, launch, scratch, output, errors);
  }
  if (launch.streams == Streams::Captured) setpgid(child, child);
  const pid_t target = launch.streams == Streams::Captured ? -child : child;
  leftovers().children.insert(target);
  lock.unlock();

  int state = 0;
  while (waitpid(child, &state, 0) < 0 && errno == EINTR) {
  }
  lock.lock();
  leftovers().children.erase(target);
  lock.unlock();

  const int signal = WIFSIGNALED(state) ? WTERMSIG(state) : 0;
  // The terminal interrupts the child and us at once. Give our own clean-up its turn before any message.
  if (signal == SIGINT || signal == SIGQUIT) sleep(1);
  require_whole_files();
  return {signal != 0 ? 128 + signal : WEXITSTATUS(state), signal, output.text(), errors.text()};
}

void rule_out_shortage(const std::string& who, const Outcome& outcome) {
  if (outcome.status == 0) return;
  const auto says = [&](std::string_view words) { return outcome.errors.find(words) != std::string::npos; };
  // A compiler deletes a file that it could not finish, so only its message shows that the disk was full.
  for (const int error : {ENOSPC, EDQUOT, EFBIG}) {
    if (says(std::strerror(error))) fail_to_write_temporary_files(error);
  }
  if (outcome.signal == SIGXFSZ || says(strsignal(SIGXFSZ))) fail_to_write_temporary_files(EFBIG);
  for (const char* words : {"Cannot allocate memory", "memory exhausted", "out of memory", "Out of memory",
                            "std::bad_alloc", "failed to map segment"}) {
    if (says(words))
      throw Shortage("no-memory", {}, fmt::format("there is not enough memory for {}", who), outcome.errors);
  }
  if (outcome.signal == SIGKILL || says("Killed signal"))
    throw Shortage("no-memory", {}, fmt::format("{} was killed", who), "It may have run out of memory.");
}

Outcome run_tool(const Tool& tool, const Words& arguments, const Launch& launch) {
  if (!is_installed(tool.program)) {
    throw UserError("missing-tool", {}, fmt::format("{} is not installed, or not on the PATH", tool.program),
                    tool.package.empty() ? "" : fmt::format("Install the package {}.", tool.package));
  }
  const Activity activity("running " + Path(tool.program).filename().string());
  Words words = Words{tool.program} + arguments;
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return run_forked(
      [&] {
        execvp(pointers[0], pointers.data());
        std::perror(pointers[0]);
        return kCannotStart;
      },
      launch);
}

Outcome run_tool_or_fail(const Tool& tool, const Words& arguments, const Launch& launch) {
  Outcome outcome = run_tool(tool, arguments, launch);
  if (outcome.status == 0) return outcome;
  rule_out_shortage(tool.program, outcome);
  throw InternalError(
      fmt::format("{} failed ({}):\n{}{}", tool.program, outcome.ending(), outcome.errors, outcome.output));
}

Words words_of(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

Words words_of_variable(const char* variable, const std::string& otherwise) {
  const char* value = std::getenv(variable);
  const Words words = words_of(value != nullptr ? value : "");
  return words.empty() && !otherwise.empty() ? Words{otherwise} : words;
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace kpnc
