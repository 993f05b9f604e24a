#include "driver/system/cleanup.hpp"

#include <chrono>
#include <csignal>
#include <thread>
#include <tuple>

namespace kpnc {
namespace {

// A compiler that is asked to stop removes its own temporary files, so ask first.
void stop(pid_t child) {
  constexpr int kPatienceInMilliseconds = 500;
  for (const int number : {SIGTERM, SIGKILL}) {
    kill(child, number);
    for (int waited = 0; waited < kPatienceInMilliseconds; ++waited) {
      if (kill(child, 0) != 0) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
}

void await_interrupt(sigset_t signals) {
  int number = 0;
  sigwait(&signals, &number);
  // Let a replacement of output files finish, but not for ever: one of them may be a pipe that nobody reads.
  std::ignore = leftovers().replacing.try_lock_for(std::chrono::seconds(1));
  leftovers().mutex.lock();
  for (const pid_t child : leftovers().children) stop(child);
  for (const auto& [path, name] : leftovers().folders) {
    // The main thread may still be adding a file to the folder.
    std::error_code error;
    do {
      std::filesystem::remove_all(path, error);
    } while (error == std::errc::directory_not_empty);
  }
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  raise(number);
}

class BlockedSigpipe {
 public:
  BlockedSigpipe() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, &before_);
  }
  ~BlockedSigpipe() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_;
};

}  // namespace

Leftovers& leftovers() {
  // Never destroyed, since an interrupt can come while the process exits.
  static auto* const all = new Leftovers;
  return *all;
}

void clean_up_on_interrupt() {
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGQUIT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, number);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(await_interrupt, signals).detach();
}

int with_late_sigpipe(const std::function<int()>& work) {
  const BlockedSigpipe blocked;
  return work();
}

}  // namespace kpnc
