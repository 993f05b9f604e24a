#include "backend/report/figures/cost_plot.hpp"

#include <fmt/core.h>

#include <array>

#include "backend/report/figures/plot_frame.hpp"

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

}  // namespace

std::string_view label_of(Technique technique) { return style_of(technique).label; }

std::string draw_costs(const DeadlinePlan& plan) {
  LogAxis x = across("code size", plan.emitted.code_size), y = upwards("time", *plan.deadline);
  for (const Alternative& alternative : plan.alternatives) {
    for (const Cost& cost : alternative.designs) {
      x.include(cost.code_size);
      y.include(cost.time());
    }
  }
  std::string text = plot_frame("Time against code size", x, y) + level_line(y, *plan.deadline, "deadline");
  int key = 70;
  for (const Alternative& alternative : plan.alternatives) {
    const TechniqueStyle& style = style_of(alternative.technique);
    std::string line;
    std::string dots = fmt::format(R"(<circle cx="{}" cy="10" r="{}"/>)", key, style.radius);
    for (const Cost& cost : alternative.designs) {
      const auto [right, down] = std::pair(x.place(cost.code_size), y.place(cost.time()));
      line += line.empty() ? fmt::format("M{:.1f} {:.1f}", right, down)
                           : fmt::format("H{:.1f}V{:.1f}", right, down);
      dots +=
          fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"><title>time {}, size {}</title></circle>)",
                      right, down, style.radius, cost.time(), cost.code_size);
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
