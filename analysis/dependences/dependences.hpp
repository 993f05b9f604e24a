// What a new order must respect when values stay in the program's arrays.
#pragma once

#include <optional>
#include <vector>

#include "model/program/program.hpp"

namespace kpnc {

// Pairs of firings that touch one element, which at least one of them writes.
struct Dependence {
  size_t source;
  size_t target;
  isl::map pairs;               // Each firing of the source -> the later firings of the target.
  std::optional<size_t> array;  // None if the dependence is through the state of a function.
  bool is_flow = false;         // The source writes and the target reads.
  // Both ends are one statement with the same subscripts, as in `s(i) = s(i) + x`.
  bool is_same_access = false;
};

// Flow, anti and output dependences, within the kernel's context.
std::vector<Dependence> find_dependences(const Program& program);

// A read or a write of a statement.
struct Site {
  size_t statement;
  size_t access;
  auto operator<=>(const Site&) const = default;
};

// Exact dataflow through the memory of one array.
struct ArrayFlow {
  struct Edge {
    Site write;
    Site read;
    isl::map pairs;  // Each writing firing -> the firings that see its value.
  };
  struct LastWrite {
    Site write;
    isl::set firings;
  };

  std::vector<Edge> edges;
  std::vector<Site> initial_reads;     // The reads that may see what the array held at the start.
  std::vector<LastWrite> last_writes;  // For an output: the firings whose values remain at the end.
};

// Nothing if isl's budget runs out.
std::optional<ArrayFlow> find_array_flow(const Program& program, size_t array);

// How many loops lie around both statements, or both of their positions.
size_t common_loops(const std::vector<int>& a, const std::vector<int>& b);
inline size_t common_loops(const Statement& a, const Statement& b) {
  return common_loops(a.position, b.position);
}

}  // namespace kpnc
