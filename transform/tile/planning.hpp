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
  // The part that most of the time goes into.
  size_t leader_of(const Group& group) const;
  std::string counter_name(const Part& part, std::optional<size_t> counter) const;

  std::string new_variable(const std::string& stem);
  Cut new_cut(const std::string& stem, const Span& span, int64_t quantum);

  // A wished length, or what --tile leaves of it. Small tiles then take the same paths as large ones.
  int64_t at_most_tile(int64_t length) const;
  // Counters with fewer values are not worth a vector, a block or a thread.
  int64_t least_width() const;

  void explain(const Part& part, const std::string& text);

  // Shrinks each local array of the group to the elements that `length` values of the row touch, from
  // `variable` on. An array whose elements outlive those values is no longer local.
  void shrink_local_arrays(Group& group, const Direction& direction, const std::string& variable,
                           int64_t length, Sharing sharing);

  const Program& program;
  const TileOptions& options;
  std::vector<Note> explanation;
  std::map<size_t, std::map<size_t, Dimension>> windows;  // By array and dimension.
  std::map<size_t, size_t> rings;  // By array: the dimension whose subscripts wrap round in its window.
  size_t shrinkings = 0;
  std::set<size_t> private_arrays;
  std::set<size_t> serial_arrays;  // Written in loops that stay on one thread.
  bool uses_threads = false;
  bool leaves_heavy_calls_unshared = false;

 private:
  size_t variables_ = 0;
};

}  // namespace kpnc::tile
