#include "analysis/resources/mapping/lut_mapper.hpp"

#include <algorithm>
#include <climits>
#include <tuple>
#include <utility>

namespace kpnc::logic {
namespace {

constexpr size_t kCutsKept = 8;
constexpr float kPriceOfAWire = 1.0F / 256;  // It only breaks ties.

// The LUT costs that Yosys gives ABC, by number of inputs. A LUT that is wider than the device's is several
// LUTs and a multiplexer.
std::vector<float> prices_for(Family family) {
  if (family == Family::Xilinx7) return {0, 2, 2, 3, 5, 5, 5, 10, 20};
  if (family == Family::Ecp5) return {0, 1, 1, 1, 1, 2, 4, 8};
  return {0, 1, 1, 1, 1};
}

int64_t luts_for(uint32_t inputs, Family family) {
  const uint32_t native = family == Family::Xilinx7 ? 6 : 4;
  return int64_t{1} << (std::max(inputs, native) - native);
}

}  // namespace

LutMapper::LutMapper(Graph balanced_gates)
    : gates_(std::move(balanced_gates)),
      choices_(gates_.nodes().size()),
      prices_(prices_for(gates_.family())) {
  for (size_t inputs = 0; inputs < prices_.size(); ++inputs)
    prices_[inputs] += kPriceOfAWire * static_cast<float>(inputs);
  for (const Node& node : gates_.nodes()) {
    for (const Bit input : node.inputs) ++choices_[input.node()].likely_readers;
  }
  for (const Bit output : gates_.outputs) ++choices_[output.node()].likely_readers;
  // Narrow cuts give the fewest levels, but are a local minimum for area recovery. So a second pass prefers
  // area.
  choose_cuts(Goal::LevelsThenInputs);
  choose_cuts(Goal::LevelsThenArea);
  for (const Bit output : gates_.outputs)
    least_levels_ = std::max(least_levels_, choices_[output.node()].best.level);
}

bool LutMapper::merge(const Cut& a, const Cut& b, Cut& both) const {
  const size_t most = prices_.size() - 1;
  both.signature = a.signature | b.signature;
  both.size = 0;
  for (uint32_t in_a = 0, in_b = 0; in_a < a.size || in_b < b.size;) {
    if (both.size == most) return false;
    const uint32_t next_a = in_a < a.size ? a.leaves[in_a] : UINT32_MAX,
                   next_b = in_b < b.size ? b.leaves[in_b] : UINT32_MAX;
    both.leaves[both.size++] = std::min(next_a, next_b);
    if (next_a <= next_b) ++in_a;
    if (next_b <= next_a) ++in_b;
  }
  return true;
}

// Returns the price of the LUTs that this brings into the cover, or takes out of it.
float LutMapper::add_readers(const Cut& cut, int change) {
  float price = prices_[cut.size];
  for (uint32_t at = 0; at < cut.size; ++at) {
    Choice& leaf = choices_[cut.leaves[at]];
    const bool was_unread = leaf.readers == 0;
    leaf.readers += change;
    if ((was_unread || leaf.readers == 0) && leaf.best.size > 0) price += add_readers(leaf.best, change);
  }
  return price;
}

void LutMapper::rate(Cut& cut, Goal goal) {
  cut.level = 0;
  cut.area = prices_[cut.size];
  for (uint32_t at = 0; at < cut.size; ++at) {
    const Choice& leaf = choices_[cut.leaves[at]];
    cut.level = std::max(cut.level, leaf.best.level + 1);
    cut.area += leaf.best.area / std::max(leaf.likely_readers, 1.0F);
  }
  if (goal != Goal::OwnArea) return;
  cut.area = add_readers(cut, 1);
  add_readers(cut, -1);
}

void LutMapper::choose_cut(uint32_t gate, Goal goal, std::vector<std::vector<Cut>>& cuts) {
  Choice& choice = choices_[gate];
  std::vector<Cut>& kept = cuts[gate];
  const auto is_better = [&](const Cut& a, const Cut& b) {
    if (goal == Goal::LevelsThenInputs)
      return std::tie(a.level, a.size, a.area) < std::tie(b.level, b.size, b.area);
    if (goal == Goal::LevelsThenArea)
      return std::tie(a.level, a.area, a.size) < std::tie(b.level, b.area, b.size);
    return std::tie(a.area, a.size, a.level) < std::tie(b.area, b.size, b.level);
  };
  const auto is_within = [](const Cut& inner, const Cut& outer) {
    return (inner.signature & ~outer.signature) == 0 &&
           std::includes(outer.leaves.begin(), outer.leaves.begin() + outer.size, inner.leaves.begin(),
                         inner.leaves.begin() + inner.size);
  };
  const bool is_in_cover = goal == Goal::OwnArea && choice.readers > 0;
  if (is_in_cover) add_readers(choice.best, -1);
  kept.reserve(kCutsKept + 1);
  if (choice.best.size > 0) rate(kept.emplace_back(choice.best), goal);
  const Node& node = gates_.nodes()[gate];
  Cut cut;
  for (const Cut& a : cuts[node.inputs[0].node()]) {
    for (const Cut& b : cuts[node.inputs[1].node()]) {
      if (!merge(a, b, cut) ||
          std::ranges::any_of(kept, [&](const Cut& other) { return is_within(other, cut); }))
        continue;
      rate(cut, goal);
      if (cut.level > choice.required_level) continue;
      std::erase_if(kept, [&](const Cut& other) { return is_within(cut, other); });
      kept.insert(std::ranges::upper_bound(kept, cut, is_better), cut);
      if (kept.size() > kCutsKept) kept.pop_back();
    }
  }
  choice.best = kept[0];
  if (is_in_cover) add_readers(choice.best, 1);
}

void LutMapper::choose_cuts(Goal goal) {
  std::vector<std::vector<Cut>> cuts(choices_.size());
  for (uint32_t number = 0; number < choices_.size(); ++number) {
    if (gates_.nodes()[number].is_gate()) choose_cut(number, goal, cuts);
    cuts[number].push_back({{number}, uint64_t{1} << number % 64, 1});
  }
}

// Finds the gates that the chosen cuts need, and how late each may be.
void LutMapper::cover(int levels) {
  for (Choice& choice : choices_) {
    choice.readers = 0;
    choice.required_level = INT_MAX;
  }
  for (const Bit output : gates_.outputs) {
    ++choices_[output.node()].readers;
    choices_[output.node()].required_level = levels;
  }
  for (size_t number = choices_.size(); number-- > 0;) {
    Choice& choice = choices_[number];
    choice.likely_readers = (2 * choice.likely_readers + static_cast<float>(choice.readers)) / 3;
    for (uint32_t at = 0; choice.readers > 0 && at < choice.best.size; ++at) {
      Choice& leaf = choices_[choice.best.leaves[at]];
      ++leaf.readers;
      leaf.required_level = std::min(leaf.required_level, choice.required_level - 1);
    }
  }
}

int64_t LutMapper::luts_within(int levels) {
  for (const Goal goal : {Goal::SharedArea, Goal::OwnArea}) {
    cover(levels);
    choose_cuts(goal);
  }
  cover(levels);

  const Family family = gates_.family();
  int64_t luts = 0;
  for (const Choice& choice : choices_) {
    if (choice.readers > 0 && choice.best.size > 0) luts += luts_for(choice.best.size, family);
  }
  std::vector<bool> is_taken(choices_.size());
  for (const Bit output : gates_.outputs) {
    const Cut& cut = choices_[output.node()].best;
    // ABC gives each output a LUT of its own, and merges the copies only if there is a level to spare.
    if (cut.size > 0 && is_taken[output.node()] && cut.level >= levels) luts += luts_for(cut.size, family);
    // An inverter of the 7 series is no LUT to Yosys.
    if (cut.size == 0 && output.is_inverted() && !output.is_constant() && family != Family::Xilinx7) ++luts;
    is_taken[output.node()] = true;
  }
  return luts;
}

}  // namespace kpnc::logic
