// Design-space exploration for --budget: builds a kernel as a pipeline of systolic arrays, and chooses their
// sizes.
#pragma once

#include "transform/array/mappings.hpp"
#include "transform/stream_wishes.hpp"

namespace kpnc {

class ArrayDesigns {
 public:
  // Throws UserError, with the line and the cause, if the kernel has no such design.
  ArrayDesigns(array_plan::StageGraph graph, const StreamWishes& wishes, CircuitOptions options,
               const Device& device, const Budget& budget);
  ArrayDesigns(const ArrayDesigns&) = delete;
  ArrayDesigns& operator=(const ArrayDesigns&) = delete;

  // The fastest design that fits the budget. Among those within 1% of its cycles, the smallest.
  std::optional<Circuit> fastest();
  // The designs with the fewest DSP blocks, RAM blocks or LUTs, whatever the budget.
  const std::vector<Circuit>& smallest() const { return smallest_; }
  // The predicted fastest design for each number of DSP blocks, up to a few times the budget. These are not
  // built.
  std::vector<DesignPoint> trade_offs() const;
  // The iterations of all arrays in a frame.
  int64_t work() const;

 private:
  using Weights = std::array<double, 3>;  // The cost of a LUT, a DSP block and a RAM block.

  struct Choice {
    bool operator==(const Choice&) const = default;

    std::map<size_t, const array_plan::Option*> options;  // By stage.
    array_plan::Buffering buffering;
    int64_t cycles = 0;
    Resources resources;  // Without the streaming stages and the ports.
  };

  Choice choice_of(std::map<size_t, const array_plan::Option*> options,
                   array_plan::Buffering buffering) const;
  // The Pareto front by these weights, from the fastest choice to the cheapest. In each, every stage has the
  // cheapest array that keeps up with the slowest stage.
  std::vector<Choice> balanced(const Weights& weights, array_plan::Buffering buffering) const;
  void find_options(int64_t limit);
  Circuit build(const Choice& choice) const;

  const array_plan::StageGraph graph_;
  const CircuitOptions options_;
  const Device& device_;
  const Budget budget_;
  std::set<size_t> registers_;
  std::map<size_t, array_plan::Mappings> mappings_;  // By stage.
  std::map<size_t, std::vector<array_plan::Option>> found_;
  std::vector<Circuit> smallest_;
  Resources besides_;  // The resources outside the arrays, as measured on the last design that was built.
};

}  // namespace kpnc
