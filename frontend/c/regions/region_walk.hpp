// The state of lowering a kernel to a tree of regions. The functions of this folder take it along as they
// walk the C in the order of execution, with every call lowered in place.
#pragma once

#include "frontend/c/boundary.hpp"
#include "frontend/c/regions/state/instances.hpp"
#include "frontend/c/regions/state/loop_versions.hpp"

namespace kpnc::c_source {

// The value of an expression: a number or a pointer. For a struct it is a pointer to the struct.
struct Operand {
  ExprPtr number;
  std::optional<Pointer> pointer;
};

// What a variable stands for: an object in memory, or only a value if it never changes.
struct Meaning {
  Operand value;
  std::optional<size_t> object;
};

// The call whose body is being lowered.
struct CallFrame {
  size_t number = 0;             // From Instances::frame_for. It is 0 for the kernel itself.
  std::optional<size_t> result;  // The object that gets the returned value.
  CType result_type;
  // The labels that return, break and continue jump to; then those of gotos and of cases.
  size_t end = 0;
  size_t on_break = 0, on_continue = 0;
  std::map<std::string, size_t> labels;
  std::map<const Node*, size_t> cases;
};

// What the kernel takes for granted about the caller's objects, and the code that relies on it.
struct Assumptions {
  std::map<size_t, Location> not_null;
  std::map<std::pair<size_t, size_t>, Location> distinct;  // Two objects whose addresses are compared.
};

struct RegionWalk {
  const Unit& unit;
  const Usage& usage;
  const Boundary& boundary;
  Code& code;
  Objects& objects;
  const Variables changed;  // Those that the kernel assigns, or takes the address of.

  Instances instances{code, objects};
  LoopVersions versions{code, objects};
  Assumptions assumptions;
  std::map<const Declaration*, Meaning> names;

  CallFrame frame;
  size_t loop_depth = 0;
  bool is_in_formula = false;  // Then nothing may be stored. See Routine::is_formula.
};

inline void bind_name(RegionWalk& walk, const Declaration& variable, const Operand& value) {
  walk.names[&variable] = {value};
}

inline void bind_name(RegionWalk& walk, const Declaration& variable, size_t object) {
  walk.names[&variable] = {.object = object};
}

}  // namespace kpnc::c_source
