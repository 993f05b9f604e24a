#include "backend/report/sections/budget_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backend/report/figures/array_figure.hpp"
#include "backend/report/figures/plot_frame.hpp"
#include "model/circuit/ports.hpp"
#include "model/circuit/stored_arrays.hpp"
#include "model/machine/machine.hpp"

namespace kpnc {
namespace {

// A larger budget is worth naming if it saves a tenth of the cycles.
constexpr double kWorthwhile = 0.9;
constexpr size_t kMostSteps = 3;

std::string text_of(const Resources& used) {
  return fmt::format("{} DSP blocks, {} RAM blocks and about {} LUTs", used.dsp, used.ram, used.luts);
}

void add_fields(const std::string& place, const DesignPoint& point, ReportSection& section) {
  section.fields.insert(section.fields.end(), {{place + "dsp", point.resources.dsp},
                                               {place + "ram", point.resources.ram},
                                               {place + "luts", point.resources.luts}});
  if (point.cycles) section.fields.push_back({place + "cycles", *point.cycles});
}

double use_of(int64_t products, int64_t multipliers, int64_t cycles) {
  return static_cast<double>(products) / static_cast<double>(multipliers) / static_cast<double>(cycles);
}

void add_arrays(const Circuit& circuit, ReportSection& section) {
  const int64_t cycles = circuit.budget->chosen.cycles.value_or(1);
  int64_t products = 0, multipliers = 0, count = 0;
  for (const Section& part : circuit.machine->sections) {
    if (!part.array) continue;
    const ProcessorArray& array = *part.array;
    const std::string place = fmt::format("/budget/arrays/{}/", count++);
    section.lines.emplace_back(fmt::format("{} has {}.", part.name, shape_text(array)));
    section.fields.insert(section.fields.end(), {{place + "name", part.name},
                                                 {place + "rows", array.mapping.axes[0].size},
                                                 {place + "columns", array.mapping.axes[1].size},
                                                 {place + "elements", std::ssize(array.elements)},
                                                 {place + "multipliers", array.multipliers},
                                                 {place + "products", array.products}});
    section.figure += draw_array(array, part.name);
    if (array.multipliers == 0) continue;
    std::get<std::string>(section.lines.back()) +=
        fmt::format(" Its {} multipliers are busy in {:.0f}% of the cycles.", array.multipliers,
                    100 * use_of(array.products, array.multipliers, cycles));
    products += array.products;
    multipliers += array.multipliers;
  }
  if (multipliers > 0)
    section.fields.push_back({"/budget/multiplier_use", use_of(products, multipliers, cycles)});
}

void add_outlook(const BudgetOutcome& outcome, int64_t transfers, ReportSection& section) {
  if (!outcome.chosen.cycles) return;
  int64_t cycles = *outcome.chosen.cycles;
  std::vector<std::string> steps;
  for (const DesignPoint& point : outcome.alternatives) {
    if (steps.size() == kMostSteps ||
        static_cast<double>(*point.cycles) > kWorthwhile * static_cast<double>(cycles))
      continue;
    cycles = *point.cycles;
    steps.push_back(fmt::format("With {}, a frame would take {} cycles.", text_of(point.resources), cycles));
  }
  if (steps.empty()) {
    const bool is_streams = static_cast<double>(transfers) > kWorthwhile * static_cast<double>(cycles);
    steps.push_back(
        is_streams
            ? fmt::format("More budget would buy little: the longest stream has {} transfers.", transfers)
            : "More budget would buy little: no design that was tried is a tenth faster.");
  }
  section.lines.insert(section.lines.end(), steps.begin(), steps.end());
}

// The axes are logarithmic, so a design without DSP blocks is drawn as if it had one.
std::string draw_trade_offs(const BudgetOutcome& outcome, int64_t transfers) {
  const auto blocks = [](const DesignPoint& point) { return std::max<int64_t>(point.resources.dsp, 1); };
  const auto cycles = [](const DesignPoint& point) { return std::max<int64_t>(*point.cycles, 1); };
  LogAxis x = across("DSP blocks", blocks(outcome.chosen)),
          y = upwards("cycles a frame", cycles(outcome.chosen));
  y.include(transfers);
  for (const DesignPoint& point : outcome.alternatives) {
    x.include(blocks(point));
    y.include(cycles(point));
  }
  std::string line, dots;
  for (const DesignPoint& point : outcome.alternatives) {
    const auto [right, down] = std::pair(x.place(blocks(point)), y.place(cycles(point)));
    line += line.empty() ? fmt::format("M{:.1f} {:.1f}", right, down)
                         : fmt::format("H{:.1f}V{:.1f}", right, down);
    dots +=
        fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5"><title>{} cycles with {}</title></circle>)",
                    right, down, *point.cycles, text_of(point.resources));
  }
  return plot_frame("Cycles against DSP blocks", x, y) + level_line(y, transfers, "longest stream") +
         fmt::format(R"(<path d="{}" fill="none" stroke="#0072b2"/><g fill="#0072b2">{}</g>)"
                     R"(<circle class="emitted" cx="{:.1f}" cy="{:.1f}" r="7"/>)"
                     R"(<circle class="emitted" cx="70" cy="10" r="7"/>)"
                     R"(<text class="start" x="82" y="14">chosen</text></svg>)",
                     line, dots, x.place(blocks(outcome.chosen)), y.place(cycles(outcome.chosen)));
}

}  // namespace

ReportSection budget_section(const Circuit& circuit) {
  const BudgetOutcome& outcome = *circuit.budget;
  ReportSection section{.title = "Budget", .is_asked_for = true};
  section.lines.emplace_back(
      fmt::format("The design takes {}{}.", text_of(outcome.chosen.resources),
                  outcome.chosen.cycles
                      ? fmt::format(", and {} cycles from one frame to the next", *outcome.chosen.cycles)
                      : ""));
  add_fields("/budget/", outcome.chosen, section);
  if (circuit.machine) add_arrays(circuit, section);
  std::vector<std::string> stored;
  for (const StoredArray& array : stored_arrays(circuit)) stored.push_back(to_text(array));
  if (circuit.machine && !stored.empty())
    section.lines.emplace_back(fmt::format("It stores {}.", fmt::join(stored, "; ")));
  const int64_t transfers = std::max<int64_t>(longest_stream(circuit).transfers, 1);
  add_outlook(outcome, transfers, section);
  for (size_t at = 0; at < outcome.alternatives.size(); ++at)
    add_fields(fmt::format("/budget/alternatives/{}/", at), outcome.alternatives[at], section);
  if (outcome.chosen.cycles) section.figure += draw_trade_offs(outcome, transfers);
  return section;
}

}  // namespace kpnc
