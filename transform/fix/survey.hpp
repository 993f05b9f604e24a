// Finds the values of a kernel in floating point that need a fixed-point type, and names them.
//
// Each such value is a Row, after its row in the table of types that `kpnc fix` writes. These get one: every
// variable; the constants that go into one variable, together; every quotient, root and elementary function;
// and a factor or a divisor that holds a product itself, as a * b in a * b * c. All other arithmetic is at
// full precision.
#pragma once

#include <optional>
#include <unordered_map>

#include "transform/fix/graphs.hpp"
#include "transform/region/tree_of_program.hpp"

namespace kpnc::fix {

struct Row {
  std::string name;
  Location location;
  bool is_argument = false;       // It is an input of the kernel.
  bool is_constant = false;       // It holds `constants` and nothing else.
  bool is_whole = true;           // It holds only whole numbers, for any data.
  bool follows_data = false;      // Its values depend on the inputs.
  size_t original = 0;            // The row whose values it only copies, or its own number.
  std::vector<double> constants;  // The constants that it must hold, such as initial values.
};

// Where one node of a graph is rounded.
struct NodePlan {
  bool is_operand = false;          // Some operation uses its value, so it is not just stored.
  std::optional<size_t> stored_in;  // The row of a variable that it reaches through selections alone.
  size_t root = 0;                  // The first root of the graph that uses it.
  std::optional<size_t> row;        // The row to whose type its value is rounded, if any.
  // For a constant, or a division by one: the row to whose type the constant, or its reciprocal, is rounded.
  std::optional<size_t> constants;
};

// A node that is not listed is folded into its user, as the 4 in x / 4 is.
using GraphPlan = std::unordered_map<const Expr*, NodePlan>;

struct Survey {
  // `form` as a tree that the interpreter can run. It may differ from `original` only in types and graphs.
  // Memory k of the tree is storage k.
  RegionTree as_tree(LoweredKernel form) const;
  std::optional<size_t> row_of_array(size_t array) const;

  LoweredKernel original;
  std::vector<Row> rows;
  std::vector<Memory> storages;
  std::vector<std::optional<size_t>> row_of_storage;  // Set for floats.
  std::vector<GraphPlan> plans;                       // In the order of edit_graphs.
  std::optional<TreeOfProgram> tree_plan;
};

// Throws UserError for what `prepare` refuses.
Survey survey_of(LoweredKernel form);

}  // namespace kpnc::fix
