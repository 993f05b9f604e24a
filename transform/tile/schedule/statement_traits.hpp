// How a statement walks through memory, and what one firing costs.
#pragma once

#include <vector>

#include "model/program/program.hpp"

namespace kpnc::tile {

// How far an access moves when one counter grows by one.
enum class Stride : uint8_t {
  None,
  Unit,  // To the next element.
  Near,  // By some other step along the contiguous dimension.
  Far,
};

// The access's stride for each counter.
std::vector<Stride> strides_of(const Kernel& kernel, const Statement& statement, const Access& access);

// How badly each counter would suit the innermost loop. The lowest is best.
std::vector<int> walking_costs(const Kernel& kernel, const Statement& statement);

// About the number of simple operations.
int64_t cost_of(const Kernel& kernel, const Statement& statement);
int64_t graph_cost(const Kernel& kernel, const std::vector<ExprPtr>& roots);

// The bytes of the narrowest number that the statement reads or writes.
int narrowest_bytes(const Statement& statement);

// From this cost on, a firing is worth passing its tokens to another thread.
constexpr int64_t kHeavyCost = 100;

// Whether every operation that depends on one of the marked reads exists on the C compiler's vector types.
bool has_vector_form(const Statement& statement, const std::vector<bool>& read_varies);

// The array's dimensions that may have `least_extent` elements or more, from the one whose subscript varies
// most slowly in memory.
std::vector<size_t> dimensions_slowest_first(const Kernel& kernel, size_t array, int64_t least_extent);

}  // namespace kpnc::tile
