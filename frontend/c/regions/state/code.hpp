// A RegionBuilder for C, with assignments, counted loops and run-time checks.
#pragma once

#include "frontend/c/regions/state/ranges.hpp"
#include "frontend/region_builder.hpp"

namespace kpnc::c_source {

class Code : public RegionBuilder {
 public:
  using RegionBuilder::RegionBuilder;

  Ranges& ranges() { return ranges_; }
  ExprPtr index(const ExprPtr& integer) const { return ranges_.index(integer); }
  // Whether it is a function of the symbolic sizes alone.
  bool is_fixed(const ExprPtr& value);
  // The value as it is now, whatever is assigned later.
  ExprPtr kept(const ExprPtr& value, const Location& location);
  size_t temporary(const Type& type, const Location& location) { return add_memory({"", type, location}); }

  void assign(std::vector<Store> stores, const Location& location);
  void add_all(Regions regions);
  // Counts from `first` to `last`, which `step` leads towards.
  void count(const ExprPtr& first, const ExprPtr& last, int64_t step, const Location& location,
             const std::function<void(const ExprPtr&)>& body);

  // The right side of `p && *p` is lowered `where` p holds, with no branch. Its loads and checks then happen
  // only if the guard is true. Stores ignore the guard, and need a real branch.
  const ExprPtr& guard() const { return guard_; }
  void where(const ExprPtr& condition, const Action& action);
  void fail_if(const ExprPtr& condition, const Location& location, std::string message,
               std::vector<ExprPtr> values = {});

 private:
  Ranges ranges_;
  ExprPtr guard_ = make_bool(true);
};

}  // namespace kpnc::c_source
