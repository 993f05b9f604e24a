#include "driver/hardware/budget.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/resources/resources.hpp"
#include "driver/errors.hpp"
#include "model/circuit/ports.hpp"
#include "model/circuit/stored_arrays.hpp"
#include "transform/machine_circuit/frame_cycles.hpp"

namespace kpnc {
namespace {

// Unrolling to a rate traces every iteration, which is slow. If a systolic array fits, it is tried only up to
// so many iterations a frame.
constexpr int64_t kMostWorkToUnroll = 100'000;
// Nor is it tried if a design already moves a transfer in every cycle, unless there are at most so many
// iterations for each transfer. Then unrolling may be smaller.
constexpr int64_t kMostStepsForATransfer = 8;
constexpr int64_t kSlowestRate = 256, kFinestStep = 8;
constexpr size_t kMostNamedArrays = 4;

struct Limit {
  const char* name;
  const char* unit;
  std::optional<int64_t> Budget::*allowed;
  int64_t Resources::*used;
};

constexpr Limit kLimits[] = {{"dsp", "DSP blocks", &Budget::dsp, &Resources::dsp},
                             {"ram", "RAM blocks", &Budget::ram, &Resources::ram},
                             {"luts", "LUTs", &Budget::luts, &Resources::luts}};

struct Design {
  Circuit circuit;
  DesignPoint point;
  double slowness;  // Its critical path over the clock period, and at least 1.
};

Budget within_chip(Budget budget, const Device& device) {
  for (const Limit& limit : kLimits)
    budget.*limit.allowed =
        std::min((budget.*limit.allowed).value_or(INT64_MAX), device.capacity.*limit.used);
  return budget;
}

// The relative excess over the budget, summed over the resources. 0 if the design fits.
double excess_of(const Resources& used, const Budget& budget) {
  double excess = 0;
  for (const Limit& limit : kLimits) {
    const std::optional<int64_t>& allowed = budget.*limit.allowed;
    if (allowed && used.*limit.used > *allowed)
      excess += static_cast<double>(used.*limit.used - *allowed) / static_cast<double>(*allowed + 1);
  }
  return excess;
}

class BudgetSearch {
 public:
  BudgetSearch(const Budget& asked, const Device& device, const DesignSources& sources)
      : asked_(asked), budget_(within_chip(asked, device)), device_(device), sources_(sources) {}

  Circuit run() {
    const std::optional<UserError> no_plain = refusal_of([&] { add(sources_.plain()); });
    const std::optional<UserError> no_arrays = refusal_of([&] { try_arrays(); });
    if (designs_.empty()) throw UserError(*no_plain);
    if (sources_.at_rate && (best() == nullptr || work_ <= kMostWorkToUnroll)) try_rates();
    if (best() == nullptr) refuse();
    Design chosen = *best();
    chosen.circuit.budget = {chosen.point, alternatives()};
    if (no_arrays && chosen.point.cycles != longest_stream(designs_[0].circuit).transfers)
      chosen.circuit.notes.push_back({no_arrays->location,
                                      "there is no systolic array, because " + no_arrays->cause,
                                      "no-systolic-array"});
    return std::move(chosen.circuit);
  }

 private:
  const DesignPoint& add(Circuit circuit) {
    const DesignPoint point{frame_cycles(circuit), estimate(circuit, device_)};
    double slowness = 1;
    for (const ProcessPart& part : circuit.processes)
      slowness = std::max(slowness, part.longest_delay / sources_.longest_delay);
    return designs_.emplace_back(Design{std::move(circuit), point, slowness}).point;
  }

  void try_arrays() {
    const std::unique_ptr<ArrayDesigns> arrays = sources_.arrays(budget_);
    std::vector<Circuit> circuits = arrays->smallest();
    if (std::optional<Circuit> fastest = arrays->fastest()) circuits.push_back(*std::move(fastest));
    for (Circuit& circuit : circuits) {
      if (frame_cycles(circuit) <= sources_.most_cycles.value_or(INT64_MAX)) add(std::move(circuit));
    }
    foreseen_ = arrays->trade_offs();
    work_ = arrays->work();
  }

  // Searches for the fastest rate that fits. It triples the rate from a slow one, so that no huge design is
  // built, and then bisects the last step.
  void try_rates() {
    const StreamPort stream = longest_stream(designs_[0].circuit);
    if (stream.transfers == 0) return;
    const int64_t pace =
        best() != nullptr ? best()->point.cycles.value_or(INT64_MAX) / stream.transfers : INT64_MAX;
    if (pace == 1 && (work_ == 0 || work_ > kMostStepsForATransfer * stream.transfers)) return;
    const auto fits_at = [&](int64_t cycles) {
      bool fits = false;
      refusal_of([&] { fits = budget_.holds(add(sources_.at_rate(stream.variable, cycles)).resources); });
      return fits;
    };
    int64_t fitting = std::min(pace, kSlowestRate), failing = 0;
    if (!fits_at(fitting)) return;
    while (fitting - failing > std::max<int64_t>(fitting / kFinestStep, 1)) {
      const int64_t cycles = failing == 0 ? (fitting + 2) / 3 : (fitting + failing) / 2;
      (fits_at(cycles) ? fitting : failing) = cycles;
    }
  }

  const Design* best() const {
    const auto rank = [](const Design& design) {
      const DesignPoint& point = design.point;
      return std::tuple(static_cast<double>(point.cycles.value_or(INT64_MAX)) * design.slowness,
                        point.resources.dsp, point.resources.ram, point.resources.luts);
    };
    const Design* found = nullptr;
    for (const Design& design : designs_) {
      if (budget_.holds(design.point.resources) && (found == nullptr || rank(design) < rank(*found)))
        found = &design;
    }
    return found;
  }

  std::vector<DesignPoint> alternatives() const {
    std::vector<DesignPoint> all, kept;
    for (const Design& design : designs_) {
      if (design.slowness <= best()->slowness) all.push_back(design.point);
    }
    // Add the predicted designs, except for the one that was built and has a real estimate.
    std::ranges::copy_if(foreseen_, std::back_inserter(all), [&](const DesignPoint& point) {
      return point.resources.dsp != best()->point.resources.dsp || !budget_.holds(point.resources);
    });
    std::ranges::stable_sort(
        all, {}, [](const DesignPoint& point) { return std::pair(point.resources.dsp, point.cycles); });
    for (const DesignPoint& point : all) {
      if (point.cycles && (kept.empty() || point.cycles < kept.back().cycles)) kept.push_back(point);
    }
    return kept;
  }

  [[noreturn]] void refuse() const {
    const Budget chip = within_chip({}, device_);
    const Design& nearest = *std::ranges::min_element(designs_, {}, [&](const Design& design) {
      return std::pair(excess_of(design.point.resources, chip), excess_of(design.point.resources, budget_));
    });
    const Resources& used = nearest.point.resources;
    const bool fits_chip = chip.holds(used);
    std::vector<std::string> needs, least;
    for (const Limit& limit : kLimits) {
      const std::optional<int64_t>& allowed = (fits_chip ? budget_ : chip).*limit.allowed;
      if (used.*limit.used > allowed.value_or(INT64_MAX))
        needs.push_back(fmt::format("{} {}, of {}", used.*limit.used, limit.unit, *allowed));
      if (asked_.*limit.allowed)
        least.push_back(
            fmt::format("{}={}", limit.name, std::max(*(asked_.*limit.allowed), used.*limit.used)));
    }
    std::string cause = fmt::format(
        "no design of {} fits {}: the nearest needs {}", nearest.circuit.kernel.name,
        fits_chip ? "the budget" : fmt::format("on {}", device_.name), fmt::join(needs, ", and "));
    std::vector<std::string> arrays;
    for (const StoredArray& array : stored_arrays(nearest.circuit)) {
      if (arrays.size() < kMostNamedArrays) arrays.push_back(to_text(array));
    }
    if (used.ram > budget_.ram.value_or(INT64_MAX) && !arrays.empty())
      cause += fmt::format(". It stores {}", fmt::join(arrays, "; "));
    throw UserError("does-not-fit", nearest.circuit.kernel.location, cause,
                    fits_chip
                        ? fmt::format("The least budget is --budget {}.", fmt::join(least, ","))
                        : "Call the kernel on smaller blocks of its arrays, or choose a larger --device.");
  }

  const Budget asked_, budget_;
  const Device& device_;
  const DesignSources& sources_;
  std::vector<Design> designs_;
  std::vector<DesignPoint> foreseen_;
  int64_t work_ = 0;
};

}  // namespace

Circuit fastest_within(Budget budget, const Device& device, const DesignSources& sources) {
  return BudgetSearch(budget, device, sources).run();
}

}  // namespace kpnc
