// What kpnc is busy with, for the driver to show when a command takes long.
#pragma once

#include <atomic>
#include <optional>
#include <string>

namespace kpnc {

// While an Activity object lives, it names the work in hand. The newest living one is the current one.
class Activity {
 public:
  struct Report {
    std::string doing;
    std::optional<double> share_done;
  };

  explicit Activity(std::string doing);
  ~Activity();
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;

  void set_share_done(double share) { share_done_.store(share, std::memory_order_relaxed); }

  // Any thread may ask.
  static std::optional<Report> current();

 private:
  const std::string doing_;
  std::atomic<double> share_done_ = -1;
};

}  // namespace kpnc
