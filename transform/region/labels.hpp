// Makes two versions of a region. The copy gets new labels, since labels must be unique in the tree.
#pragma once

#include <map>

#include "model/region/region_tree.hpp"

namespace kpnc::region_plan {

class Labels {
 public:
  explicit Labels(const RegionTree& tree);

  // Runs `fast` if the guard holds, and otherwise `plain`. Both are forms of one region.
  Region choice(const ExprPtr& guard, Region fast, Region plain);

 private:
  void renew(Region& region, std::map<size_t, size_t> renamed);

  size_t next_ = 0;
};

}  // namespace kpnc::region_plan
