#include "model/support/activity.hpp"

#include <pthread.h>

#include <mutex>
#include <vector>

namespace kpnc {
namespace {

std::mutex mutex;
std::vector<const Activity*> living;
// Holds the mutex across fork(), or the child could inherit it locked by a thread that the child lacks.
[[maybe_unused]] const int fork_handlers =
    pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });

}  // namespace

Activity::Activity(std::string doing) : doing_(std::move(doing)) {
  const std::lock_guard lock(mutex);
  living.push_back(this);
}

Activity::~Activity() {
  const std::lock_guard lock(mutex);
  std::erase(living, this);
}

std::optional<Activity::Report> Activity::current() {
  const std::lock_guard lock(mutex);
  if (living.empty()) return std::nullopt;
  const double share = living.back()->share_done_.load(std::memory_order_relaxed);
  return Report{living.back()->doing_, share < 0 ? std::nullopt : std::optional(share)};
}

}  // namespace kpnc
