#include "backend/report/cost_plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace kpnc {
namespace {

struct TechniqueStyle {
  std::string_view label;
  std::string_view colour;
  double radius;  // Designs that two techniques share show as rings.
};

// By Technique.
constexpr std::array<TechniqueStyle, 3> kStyles = {
    {{"retiming alone", "#d55e00", 5.5}, {"striping alone", "#56b4e9", 4}, {"both", "#1c2733", 2}}};

const TechniqueStyle& style_of(Technique technique) { return kStyles[static_cast<size_t>(technique)]; }

// A logarithmic axis from one coordinate of the picture to another.
struct Axis {
  int64_t least, most;
  double from, to;

  void include(int64_t value) {
    least = std::min(least, value);
    most = std::max(most, value);
  }

  double place(int64_t value) const {
    const auto logarithm = [](int64_t number) { return std::log(static_cast<double>(number)); };
    const double margin = 0.15;
    const double low = logarithm(least) - margin;
    return from + (to - from) * (logarithm(value) - low) / (logarithm(most) + margin - low);
  }

  std::vector<int64_t> ticks() const {
    std::vector<int64_t> found;
    for (int64_t decade = 1; decade <= most && decade < INT64_MAX / 10; decade *= 10) {
      for (const int64_t digit : {1, 2, 5}) {
        const bool is_wanted = digit == 1 || most / least < 500;
        if (is_wanted && digit * decade >= least && digit * decade <= most) found.push_back(digit * decade);
      }
    }
    return found.size() < 2 ? std::vector{least, most} : found;
  }
};

std::string tick_text(int64_t value) { return fmt::format("{:.6g}", static_cast<double>(value)); }

}  // namespace

std::string_view label_of(Technique technique) { return style_of(technique).label; }

std::string draw_costs(const DeadlinePlan& plan) {
  Axis x{plan.emitted.code_size, plan.emitted.code_size, 64, 450};
  Axis y{*plan.deadline, *plan.deadline, 196, 24};
  for (const Alternative& alternative : plan.alternatives) {
    for (const Cost& cost : alternative.designs) {
      x.include(cost.code_size);
      y.include(cost.time());
    }
  }
  std::string text =
      R"svg(<svg class="costs" viewBox="0 0 460 230" role="img" aria-label="Time against code size">)svg"
      R"svg(<text x="257" y="226">code size</text><text transform="translate(12 110) rotate(-90)">time</text>)svg";
  for (const int64_t tick : x.ticks()) {
    text += fmt::format(R"(<path class="grid" d="M{0:.1f} 24V196"/><text x="{0:.1f}" y="210">{1}</text>)",
                        x.place(tick), tick_text(tick));
  }
  for (const int64_t tick : y.ticks()) {
    text += fmt::format(R"(<path class="grid" d="M64 {0:.1f}H450"/>)"
                        R"(<text class="end" x="59" y="{0:.1f}" dy="4">{1}</text>)",
                        y.place(tick), tick_text(tick));
  }
  text += fmt::format(R"(<path class="deadline" d="M64 {0:.1f}H450"/>)"
                      R"(<text class="end" x="448" y="{0:.1f}" dy="-4">deadline</text>)",
                      y.place(*plan.deadline));
  int key = 70;
  for (const Alternative& alternative : plan.alternatives) {
    const TechniqueStyle& style = style_of(alternative.technique);
    std::string line;
    std::string dots = fmt::format(R"(<circle cx="{}" cy="10" r="{}"/>)", key, style.radius);
    for (const Cost& cost : alternative.designs) {
      const auto [across, down] = std::pair(x.place(cost.code_size), y.place(cost.time()));
      line += line.empty() ? fmt::format("M{:.1f} {:.1f}", across, down)
                           : fmt::format("H{:.1f}V{:.1f}", across, down);
      dots +=
          fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"><title>time {}, size {}</title></circle>)",
                      across, down, style.radius, cost.time(), cost.code_size);
    }
    text += fmt::format(R"(<path d="{0}" fill="none" stroke="{1}"/><g fill="{1}">{2}</g>)"
                        R"(<text class="start" x="{3}" y="14">{4}</text>)",
                        line, style.colour, dots, key + 10, style.label);
    key += 30 + 6 * static_cast<int>(style.label.size());
  }
  return text + fmt::format(R"(<circle class="emitted" cx="{:.1f}" cy="{:.1f}" r="8"/>)"
                            R"(<circle class="emitted" cx="{}" cy="10" r="7"/>)"
                            R"(<text class="start" x="{}" y="14">emitted</text></svg>)",
                            x.place(plan.emitted.code_size), y.place(plan.emitted.time()), key, key + 12);
}

}  // namespace kpnc
