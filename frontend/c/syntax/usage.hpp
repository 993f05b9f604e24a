// What the syntax alone tells about a kernel's variables and helper functions.
#pragma once

#include <map>

#include "frontend/c/syntax/syntax.hpp"

namespace kpnc::c_source {

// Of the kernel's function, around its #pragma scop.
struct Surroundings {
  Variables before;         // Mentioned or initialised where that may run before the region.
  Variables after;          // Mentioned where that may run after it.
  Variables changed;        // Assigned or pointed to outside the region.
  Variables escaped;        // Pointed to outside it.
  bool may_repeat = false;  // The region may run again in the same call.
};

struct Usage {
  Variables control;  // Integers and pointers on which a bound, a subscript or a shape depends.
  std::set<const Routine*> controlling_routines;  // Likewise, by their results.
  Variables pointed_to;                           // Scalars whose address the region takes.
  Variables plain_counters;  // Mentioned only within for loops that start by setting them.
  std::map<const Node*, Variables> loop_locals;  // By loop: the variables that mean nothing after it.
  Surroundings around;
};

Usage survey_usage(const Unit& unit);

// Whether the kernel may use the value that a scalar has when it starts.
bool is_read_before_set(const Declaration& variable, const Unit& unit);
// Whether C defines what happens when the loop steps the variable beyond its type.
bool may_wrap(const Declaration& variable, const Node& loop);

// For Routine::is_formula, which its callees already have.
bool has_formula_body(const Routine& routine);
// Whether it takes and returns numbers, and touches nothing but its own variables and constants.
bool is_self_contained(const Routine& routine);
// Whether evaluating it takes statements of its own.
bool has_effects(const Node& node);

}  // namespace kpnc::c_source
