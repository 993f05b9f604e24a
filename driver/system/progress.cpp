#include "driver/system/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <tuple>

#include "model/support/activity.hpp"

namespace kpnc {
namespace {

// An unchanged line comes again after so many intervals, as a sign of life.
constexpr int kMostSilentIntervals = 5;

std::string current_text() {
  const std::optional<Activity::Report> report = Activity::current();
  if (!report) return "working";
  if (!report->share_done) return report->doing;
  return fmt::format("{}, about {}% done", report->doing, static_cast<int>(100 * *report->share_done));
}

void print_lines(const std::stop_token& stop, int descriptor, std::chrono::milliseconds interval) {
  const auto start = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  std::string last;
  for (int silent = 0; !sleeper.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); });) {
    const std::string text = current_text();
    if (text == last && ++silent < kMostSilentIntervals) continue;
    const auto seconds = std::chrono::floor<std::chrono::seconds>(std::chrono::steady_clock::now() - start);
    const std::string line = fmt::format("kpnc: {} s: {}\n", seconds.count(), text);
    // Bypasses stdio, so that a failed write does not set the stream's error flag and fail the command.
    std::ignore = write(descriptor, line.data(), line.size());
    last = text;
    silent = 0;
  }
}

}  // namespace

ProgressLines::ProgressLines(std::FILE* to, std::chrono::milliseconds interval)
    : printer_(print_lines, fileno(to), interval) {}

}  // namespace kpnc
