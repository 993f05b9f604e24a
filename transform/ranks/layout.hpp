// Decides how arrays are cut and which line each firing runs on (see model/ranks/split_plan.hpp), so that a
// firing runs on the rank that owns what it writes, and finds most of what it reads on nearby lines.
#pragma once

#include "model/ranks/split_plan.hpp"
#include "transform/ranks/survey.hpp"

namespace kpnc::ranks {

// Where the firings of a statement run: `function` gives each firing's line on the axis.
struct Lines {
  size_t axis;
  isl::aff function;
  // For each read: the element's line less the firing's line. Nothing for a far read, which gets a copy in
  // place of a halo.
  std::vector<std::optional<Range>> reaches;
  // It writes a small array that is not cut, such as a sum, which must then pass from rank to rank.
  bool needs_relay = false;
};

struct Layout {
  std::vector<Span> axes;
  std::vector<int64_t> widest_reaches;  // For each axis: up to how many lines away a read counts as near.
  std::vector<std::optional<Cutting>> cuttings;  // For each array.
  // Temporaries whose values never leave their line, such as the sum of a dot product. Each rank has its own.
  std::set<size_t> private_arrays;
  // For each statement. A statement without Lines can only run on rank 0.
  std::vector<std::optional<Lines>> lines;
};

// A layout for each loop along which the heaviest statement could be split, with the most promising first.
std::vector<Layout> layouts_of(const Survey& survey);

}  // namespace kpnc::ranks
