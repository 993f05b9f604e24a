// How some regions go over each array, as a run without data shows it.
#pragma once

#include "transform/machine/partial_run.hpp"

namespace kpnc::machine_plan {

// Iteration k of a loop touches only offsets from stride * k + lowest to stride * k + highest. Iterations are
// counted through the whole frame. What comes before an outermost loop counts for its first iteration, and
// what comes after it for its last.
struct Slide {
  int64_t width() const { return highest - lowest + 1; }

  size_t depth = 0;          // Of the loop, among those that `path` leads to.
  std::vector<size_t> path;  // From the outermost loop: the position of each in the body of the one before.
  int64_t iterations = 0;
  int64_t stride = 1;
  int64_t lowest = 0, highest = 0;
  int64_t lowest_written = 0;
  bool is_even = true;  // Away from the ends, all iterations span the same offsets.
};

struct SiteUse {
  std::set<int64_t> offsets;  // Empty if data decide them, or if they are many.
  // By the counter of a loop around it that alone decides the offset: the offset at each of its values.
  std::map<size_t, std::map<int64_t, int64_t>> by_counter;
  bool is_write = false;
};

struct ArrayUse {
  bool is_written() const { return writes > 0; }

  int64_t reads = 0, writes = 0;  // At most, in a frame.
  bool reads_old = false;         // It may read an element that it has not written.
  bool reads_own = false;         // It may read one that it has.
  bool covers = false;            // It is sure to write every element.
  int64_t least_distance = 1;     // In firings, from a write to a read in a later one.
  std::vector<Slide> slides;      // From the innermost loop outwards.
  std::map<Site, SiteUse> sites;
};

struct Uses {
  std::map<size_t, ArrayUse> arrays;
  SectionCounts counts;
};

// Slides are found along the loop regions[*loop], and those in it that run alike in each of its iterations.
Uses find_uses(const Draft& draft, RegionSpan regions, std::optional<size_t> loop = {});

}  // namespace kpnc::machine_plan
