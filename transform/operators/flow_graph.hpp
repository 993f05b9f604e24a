// Basic blocks as numbered dataflow graphs. Both the patterns and the code that they are matched in take this
// form.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/scalar/expr.hpp"

namespace kpnc {

enum class Overflow : uint8_t { Never, Wraps, Saturates };

struct Vertex {
  ExprPtr expr;
  Op op;  // Without saturation: Add for AddSat, Convert for an integer's Saturate.
  Overflow overflow = Overflow::Never;
  size_t block = 0;
  int64_t cycles = 0;
  // All are lower than the vertex's own number. A call with state also lists the call that must run before
  // it.
  std::vector<size_t> operands;
  std::vector<size_t> users;
  bool is_root = false;
  // For a leaf whose origins are all known: the vertices, in any block, that its value may come from.
  std::optional<std::vector<size_t>> sources;
  bool is_whole = true;  // Whether it never has a fraction.

  bool is_operation() const { return op >= Op::Select; }
};

// A root whose value comes back to a leaf of the same block, `distance` firings later.
struct Recurrence {
  size_t leaf;
  size_t root;
  int64_t distance;
};

struct FlowBlock {
  size_t begin, end;  // Its vertices are begin to end - 1.
  std::vector<size_t> roots;
  std::vector<Recurrence> recurrences;
};

struct FlowGraph {
  // The roots must be in normal form. Those that are calls run in their order. An operation takes the cycles
  // that `latencies` gives it, or else one; a change of class that cannot overflow takes none.
  const FlowBlock& add_block(const std::vector<ExprPtr>& roots,
                             const std::map<std::string, int64_t>& latencies = {});
  // Sets is_whole, once the sources are set.
  void find_fractions();

  std::vector<Vertex> vertices;
  std::vector<FlowBlock> blocks;
};

}  // namespace kpnc
