// The access pattern of some regions on each array, found by running them without data.
#pragma once

#include "transform/machine/partial_run.hpp"

namespace kpnc::machine_plan {

// A sliding window: iteration k of a loop touches only the offsets from stride * k + lowest to stride * k +
// highest. For x(k) + x(k + 2), the stride is 1 and the width is 3. Iterations are counted through the whole
// frame. Code before the outermost loop counts as part of its first iteration, and code after it as part of
// its last.
struct Slide {
  int64_t width() const { return highest - lowest + 1; }

  size_t depth = 0;          // The loop's nesting depth: 0 for the outermost.
  std::vector<size_t> path;  // The way to the loop from the outermost one: an index into each body.
  int64_t iterations = 0;
  int64_t stride = 1;
  int64_t lowest = 0, highest = 0;
  int64_t lowest_written = 0;
  bool is_even = true;  // Whether the window moves by exactly `stride` in each iteration, borders aside.
};

// The offsets that one load or store in the code reaches.
struct SiteUse {
  std::set<int64_t> offsets;  // Empty if data decide them, or if there are too many to list.
  // For each loop counter that alone decides the offset: the offset at each of its values.
  std::map<size_t, std::map<int64_t, int64_t>> by_counter;
  bool is_write = false;
};

struct ArrayUse {
  bool is_written() const { return writes > 0; }

  int64_t reads = 0, writes = 0;  // Upper bounds, per frame.
  bool reads_old = false;         // The regions may read an element before writing it.
  bool reads_own = false;         // They may read an element after writing it.
  bool covers = false;            // They are sure to write every element.
  int64_t least_distance = 1;     // The shortest dependence distance from a write to a read, in firings.
  std::vector<Slide> slides;      // From the innermost loop outwards.
  std::map<Site, SiteUse> sites;
};

struct Uses {
  std::map<size_t, ArrayUse> arrays;
  SectionCounts counts;
};

// Looks for slides along the loop regions[*loop], and along the loops inside it that have constant bounds and
// run unconditionally.
Uses find_uses(const Draft& draft, RegionSpan regions, std::optional<size_t> loop = {});

}  // namespace kpnc::machine_plan
