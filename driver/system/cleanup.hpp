// What must not outlive an interrupted kpnc: child processes and temporary files.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>

namespace kpnc {

struct Leftovers {
  // Hold this while adding or removing a child or a folder. The interrupt handler never releases it.
  std::mutex mutex;
  // Hold this, and take it before `mutex`, while replacing files that belong together.
  std::timed_mutex replacing;
  std::set<pid_t> children;  // As kill() takes them: negative for a group.
  // Each with the name that messages use for its files.
  std::map<std::filesystem::path, std::string> folders;
};

Leftovers& leftovers();

// From now on SIGINT, SIGQUIT, SIGTERM and SIGHUP end the children, remove the folders, and then end
// this process. A write past `ulimit -f` fails as on a full disk, and raises no SIGXFSZ.
void clean_up_on_interrupt();

// Runs `work` with SIGPIPE blocked, so that it can clean up even if the reader of our output goes away.
int with_late_sigpipe(const std::function<int()>& work);

}  // namespace kpnc
