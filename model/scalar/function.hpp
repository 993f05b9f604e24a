// Functions that a firing calls: structured bodies that may loop on data, or C that is linked in.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/scalar/expr.hpp"

namespace kpnc {

// Variables start at zero.
struct Variable {
  std::string name;
  Type type;
  std::optional<size_t> length;      // Of an array.
  std::optional<size_t> state_slot;  // Set if this is State::variables[slot] of the function's state.
};

struct Step {
  enum class Kind : uint8_t {
    Assign,  // Evaluates all of `values`, then sets variables[k] to values[k]. Further values are calls.
    Store,   // Sets array variables[0] at I64 offset values[0] to values[1]; nothing outside the array.
    If,      // Runs `body` if values[0], and `tail` if not.
    Loop,    // Repeats `body`, then `tail`, until a Break.
    Break,   // Break and Continue belong in the `body` of a Loop. Continue jumps to the loop's `tail`.
    Continue,
    Return,
    Fail,  // Ends the run with `message`, as the user's fault.
    Warn,  // Tells the user `message` once the run is over. Hardware and its models leave it out.
  };

  Kind kind;
  Location location;
  std::vector<size_t> variables;
  std::vector<ExprPtr> values;
  std::vector<Step> body;
  std::vector<Step> tail;
  std::string message;
  bool is_software_only = false;  // A Fail that only reports bad data. Hardware leaves it out and carries on.
};

// What lasts from one call to the next. Calls that share a state run in the program's order, each once.
// A linked function keeps its state in C, so its State has no variables.
struct State {
  std::string name;
  std::vector<Variable> variables;
};

struct CustomOperator;

// A function calls only functions that come before it in Kernel::functions, and that are pure or share its
// state.
struct Function {
  std::string name;
  Location location;
  std::vector<Variable> variables;
  std::vector<size_t> arguments;  // Numbers in `variables`, all of scalars.
  std::vector<size_t> results;    // Likewise. A variable may be both an argument and a result.
  std::vector<Step> body;
  bool is_linked = false;  // No body: it is `void name(const In *..., Out *...)` in the user's C.
  bool is_math = false;    // It replaces a function of the C library, such as sin: see transform/portable/.
  std::optional<size_t> state;                   // In Kernel::states. A function without one is pure.
  std::shared_ptr<const CustomOperator> custom;  // Set if it comes from a library of operators.
};

}  // namespace kpnc
