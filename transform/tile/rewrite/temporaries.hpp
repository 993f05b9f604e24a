// Passes that remove the reuse of memory which stands in the way of a better order. None changes a result.
#pragma once

#include <set>
#include <vector>

#include "model/program/program.hpp"

namespace kpnc::tile {

// Joins neighbouring statements that pass values through scalars, so that those values stay in registers.
void merge_statements(Program& program);

// Joins neighbouring single-statement nests that compute temporaries from the same window, or from each
// other.
void merge_siblings(Program& program);

// Computes the elements of a temporary array where they are read, if that is cheap or happens once.
void inline_temporaries(Program& program, std::vector<Note>& explanation);

// Drops writes to temporaries that nothing reads, and the part of a fill or a copy that is overwritten
// unread.
void drop_dead_writes(Program& program);

// Names one web of a variable: the array, and the first statement that writes values of that web.
using Lifetime = std::pair<size_t, std::string>;

struct Expansion {
  Lifetime lifetime;
  size_t expanded;
  Location location;
};

// Gives each iteration its own copy of a variable that carries no value from one iteration to the next. The
// lifetimes in `except` get no copies, though a scalar is still renamed.
std::vector<Expansion> expand_temporaries(Program& program, const std::set<Lifetime>& except);

// How many dimensions of the array may be longer than 1; and the most that any array has, or 1 if that is
// more.
size_t long_dimensions(const Array& array);
size_t highest_rank(const Kernel& kernel);

}  // namespace kpnc::tile
