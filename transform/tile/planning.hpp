// What the steps of one attempt at a tile plan share.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "transform/tile/plan_tiles.hpp"
#include "transform/tile/schedule/group.hpp"

namespace kpnc::tile {

class Planning {
 public:
  Planning(const Program& program, const TileOptions& options) : program(program), options(options) {}

  const Statement& statement(const Part& part) const { return program.statements[part.statement]; }
  // The group's leader: the part that takes most of the time, by depth and then by cost.
  size_t leader_of(const Group& group) const;
  std::string counter_name(const Part& part, std::optional<size_t> counter) const;

  std::string new_variable(const std::string& stem);
  Cut new_cut(const std::string& stem, const Span& span, int64_t quantum);

  // The wished length, or the value of --tile in its place. Small tiles then take the same code paths as
  // large ones.
  int64_t at_most_tile(int64_t length) const;
  // A loop with fewer iterations than this is not worth vectors, a block or threads.
  int64_t least_width() const;

  void explain(const Part& part, const std::string& text);

  // Shrinks each local array of the group to the elements that one strip touches: `length` values of the
  // direction, from `variable` on. An array whose subscripts do not follow the direction stops being local.
  void shrink_local_arrays(Group& group, const Direction& direction, const std::string& variable,
                           int64_t length, Sharing sharing);

  const Program& program;
  const TileOptions& options;
  std::vector<Note> explanation;
  // By array and dimension: the shrunk range of subscripts.
  std::map<size_t, std::map<size_t, Dimension>> windows;
  // By array: the dimension that is a ring buffer, whose subscripts are taken modulo its window.
  std::map<size_t, size_t> rings;
  size_t shrinkings = 0;
  std::set<size_t> private_arrays;
  std::set<size_t> serial_arrays;  // The arrays that are written in loops that stay on one thread.
  bool uses_threads = false;
  bool leaves_heavy_calls_unshared = false;

 private:
  size_t variables_ = 0;
};

}  // namespace kpnc::tile
