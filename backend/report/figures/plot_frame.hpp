// The logarithmic axes of a page's plots.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kpnc {

// From one coordinate of the picture to another. Its values are at least 1.
struct LogAxis {
  void include(int64_t value);
  double place(int64_t value) const;
  std::vector<int64_t> ticks() const;

  std::string_view label;
  int64_t least, most;
  double from, to;
};

inline LogAxis across(std::string_view label, int64_t value) { return {label, value, value, 64, 450}; }
inline LogAxis upwards(std::string_view label, int64_t value) { return {label, value, value, 196, 24}; }

// Opens an <svg> element, and draws the grid with its numbers.
std::string plot_frame(std::string_view title, const LogAxis& x, const LogAxis& y);

// A dashed line across the plot.
std::string level_line(const LogAxis& y, int64_t value, std::string_view label);

}  // namespace kpnc
