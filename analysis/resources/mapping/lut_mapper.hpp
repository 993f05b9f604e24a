// Covers gates with LUTs in the way of ABC's `if`: first for the fewest levels, then for the least area
// within them.
#pragma once

#include <array>
#include <climits>
#include <vector>

#include "analysis/resources/logic/graph.hpp"

namespace kpnc::logic {

class LutMapper {
 public:
  explicit LutMapper(Graph balanced_gates);

  int least_levels() const { return least_levels_; }
  // The LUTs needed within so many levels. That may be more than least_levels, if other logic of the design
  // is deeper.
  int64_t luts_within(int levels);

 private:
  static constexpr size_t kMostLeaves = 8;

  // The inputs of a LUT that could make a gate.
  struct Cut {
    std::array<uint32_t, kMostLeaves> leaves{};  // Sorted.
    uint64_t signature = 0;                      // A Bloom filter of the leaves.
    uint32_t size = 0;
    int level = 0;
    float area = 0;
  };

  struct Choice {
    Cut best;
    int required_level = INT_MAX;
    int readers = 0;  // In the current cover.
    float likely_readers = 0;
  };

  enum class Goal : uint8_t { LevelsThenInputs, LevelsThenArea, SharedArea, OwnArea };

  void choose_cuts(Goal goal);
  void choose_cut(uint32_t gate, Goal goal, std::vector<std::vector<Cut>>& cuts);
  bool merge(const Cut& a, const Cut& b, Cut& both) const;
  void rate(Cut& cut, Goal goal);
  float add_readers(const Cut& cut, int change);
  void cover(int levels);

  Graph gates_;
  std::vector<Choice> choices_;
  std::vector<float> prices_;  // By the number of inputs.
  int least_levels_ = 0;
};

}  // namespace kpnc::logic
