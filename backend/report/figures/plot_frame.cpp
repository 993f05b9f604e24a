#include "backend/report/figures/plot_frame.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace kpnc {
namespace {

std::string tick_text(int64_t value) { return fmt::format("{:.6g}", static_cast<double>(value)); }

}  // namespace

void LogAxis::include(int64_t value) {
  least = std::min(least, value);
  most = std::max(most, value);
}

double LogAxis::place(int64_t value) const {
  const auto logarithm = [](int64_t number) { return std::log(static_cast<double>(number)); };
  const double margin = 0.15;
  const double low = logarithm(least) - margin;
  return from + (to - from) * (logarithm(value) - low) / (logarithm(most) + margin - low);
}

std::vector<int64_t> LogAxis::ticks() const {
  std::vector<int64_t> found;
  for (int64_t decade = 1; decade <= most && decade < INT64_MAX / 10; decade *= 10) {
    for (const int64_t digit : {1, 2, 5}) {
      const bool is_wanted = digit == 1 || most / least < 500;
      if (is_wanted && digit * decade >= least && digit * decade <= most) found.push_back(digit * decade);
    }
  }
  return found.size() < 2 ? std::vector{least, most} : found;
}

std::string plot_frame(std::string_view title, const LogAxis& x, const LogAxis& y) {
  std::string text = fmt::format(
      R"svg(<svg class="costs" viewBox="0 0 460 230" role="img" aria-label="{}">)svg"
      R"svg(<text x="257" y="226">{}</text><text transform="translate(12 110) rotate(-90)">{}</text>)svg",
      title, x.label, y.label);
  for (const int64_t tick : x.ticks()) {
    text += fmt::format(R"(<path class="grid" d="M{0:.1f} 24V196"/><text x="{0:.1f}" y="210">{1}</text>)",
                        x.place(tick), tick_text(tick));
  }
  for (const int64_t tick : y.ticks()) {
    text += fmt::format(R"(<path class="grid" d="M64 {0:.1f}H450"/>)"
                        R"(<text class="end" x="59" y="{0:.1f}" dy="4">{1}</text>)",
                        y.place(tick), tick_text(tick));
  }
  return text;
}

std::string level_line(const LogAxis& y, int64_t value, std::string_view label) {
  return fmt::format(R"(<path class="deadline" d="M64 {0:.1f}H450"/>)"
                     R"(<text class="start" x="66" y="{0:.1f}" dy="-4">{1}</text>)",
                     y.place(value), label);
}

}  // namespace kpnc
