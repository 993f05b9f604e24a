// The ways to retime and then stripe one nest, each with its cost.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "model/network/deadline_plan.hpp"
#include "model/polyhedra/loop_nest.hpp"
#include "transform/deadline/retime.hpp"

namespace kpnc {

struct Design {
  size_t retiming = 0;  // The number in DesignSpace::retimings(). Number 0 moves nothing.
  Striping striping;
  Cost cost;
  int64_t steps = 1;  // Shift::steps of the retiming: one iteration, or one whole stripe.

  bool is_as_written() const { return retiming == 0 && striping.factor == 1; }
};

class DesignSpace {
 public:
  // The loops must have unit steps, and those before `first_free_loop` stay as they are. With a `factor`,
  // every striped design has that many lanes, or as many as its loop has iterations.
  DesignSpace(NestGraph nest, const isl::set& domain, const Cost& as_written, size_t first_free_loop,
              std::optional<int64_t> factor);

  const NestGraph& nest() const { return nest_; }
  size_t first_free_loop() const { return first_free_loop_; }
  // The iterations of every retimed or striped design: a convex superset of the nest's domain.
  const isl::set& iterations() const { return iterations_; }
  // Grouped by loop, and within a loop by falling period.
  const std::vector<Retiming>& retimings() const { return retimings_; }
  Retiming retiming_of(const Design& design) const;
  int64_t period_of(size_t retiming) const { return periods_[retiming]; }
  // In rising order.
  const std::vector<int64_t>& factors() const { return factors_; }
  // The designs with retiming `number` and this factor: one for each loop, shift and offset worth having.
  // There may be none.
  const std::vector<Design>& designs(size_t number, int64_t factor);
  // About how many steps it takes to find all the designs.
  int64_t effort() const;

 private:
  bool is_too_large(const Retiming& retiming, int64_t factor) const;
  void add_striped(std::vector<Design>& designs, Design design) const;
  Cost cost_of(const Retiming& retiming, const Striping& striping, int64_t period) const;

  NestGraph nest_;
  isl::set iterations_;
  LoopNest loops_;
  Cost as_written_;
  size_t first_free_loop_;
  bool has_given_factor_;
  std::vector<int64_t> lowest_, extents_;  // By loop.
  std::vector<Retiming> retimings_;
  std::vector<int64_t> periods_;
  std::vector<int64_t> factors_;
  std::map<std::pair<size_t, int64_t>, std::vector<Design>> designs_;
};

}  // namespace kpnc
