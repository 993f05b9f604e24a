// What the syntax alone tells about a kernel's variables and helper functions.
#pragma once

#include <map>
#include <span>

#include "frontend/c/syntax/syntax.hpp"

namespace kpnc::c_source {

// What the rest of the function does, around the kernel's #pragma scop.
struct Surroundings {
  Variables before;         // Mentioned or initialised before the scop.
  Variables after;          // Mentioned after the scop.
  Variables changed;        // Assigned outside the scop, or escaped.
  Variables escaped;        // Their address is taken outside the scop.
  bool may_repeat = false;  // A loop or a goto may run the scop again in the same call.
};

struct Usage {
  Variables control;  // Integers and pointers on which a bound, a subscript or a shape depends.
  std::set<const Routine*> controlling_routines;  // Helpers whose result is such a value.
  Variables pointed_to;                           // Scalars whose address the kernel takes.
  Variables plain_counters;  // Mentioned only within for loops that start by setting them.
  std::map<const Node*, Variables> loop_locals;  // By loop: the variables that mean nothing after it.
  Surroundings around;
};

Usage survey_usage(const Unit& unit);

// Whether the kernel may use the value that a scalar has when it starts.
bool is_read_before_set(const Declaration& variable, const Unit& unit);
// Whether C defines what happens when the loop steps the variable beyond its type.
bool may_wrap(const Declaration& variable, const Node& loop);

// Computes Routine::is_formula, which must be set for the routine's callees.
bool has_formula_body(const Routine& routine);
// Whether it takes and returns numbers, and touches nothing but its own variables and constants.
bool is_self_contained(const Routine& routine);
// Whether it has an assignment, a comma, or a call other than of a formula or a function like sin.
bool has_effects(const Node& node);
bool any_has_effects(std::span<const NodePtr> nodes);

}  // namespace kpnc::c_source
