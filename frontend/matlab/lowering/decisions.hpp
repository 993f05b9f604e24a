// What earlier attempts at a kernel have learnt. The first attempt leaves as much as possible to run time.
// When something has to be known at compile time and is not, lowering records one more decision here and
// throws Restart. For zeros(n, 1), say, it decides that the argument n is a size and not data.
#pragma once

#include <map>
#include <set>

#include "frontend/matlab/targets/target.hpp"

namespace kpnc::matlab {

// The arguments, variables and loop counters that a value is computed from.
struct Origin {
  void add(const Origin& other);

  Names arguments;
  Names variables;                                    // Also the functions that were called as firings.
  std::set<std::pair<size_t, const Command*>> loops;  // Each with its nesting depth.
};

// A persistent variable: its function and its name.
using PersistentKey = std::pair<const Routine*, std::string>;

// Storage that fits what a persistent variable holds at the end of every call.
struct PersistentType {
  Layout layout;
  bool has_uncertain_class = false;
  std::vector<std::optional<int64_t>> extents;  // Set for each dimension whose extent never changes.
  std::optional<double> first_value;            // Set if the first call leaves all elements at this constant.
};

// The structs of one function that need the run-time flags of variables/outlines.hpp.
struct StructFlags {
  Names optional_structs;  // Each is a struct on some paths and [] on others.
  Names members;           // Each is missing on some paths, and the code asks whether it is there.
};

struct Decisions {
  // Throws Restart if a new decision may make a value of this origin static.
  void revise_for(const Origin& origin);
  // Adds the arguments to `fixed` and throws Restart, if all are fixable and one is not fixed yet.
  void fix(const Names& arguments);

  // These come from the command line.
  Names fixable;  // The arguments that may be put in `fixed`.
  Names given;    // The fixable arguments whose values are known.
  // A function on large arrays may be one firing. That is slow, but a network has no other way to hold it.
  bool fires_on_arrays = false;
  bool prefers_routines = false;  // Long sorts and FFTs call the runtime: as static code they are quadratic.
  bool looks_up_tables = false;   // As in FrontendOptions.
  bool is_for_host = false;       // The code stands in for the function in Octave, MATLAB or Python.
  Names spare_names;              // Described on the command line, but not parameters: globals, or typos.

  // These are learnt.
  Names fixed;  // Arguments that are constants or symbolic sizes, rather than data.
  // A traced variable is not stored. Its value is kept as a formula in the loop counters, so that it can be a
  // subscript: p = p + 2 in a loop over k becomes 2 * k. A traced function is inlined for the same reason.
  Names traced;
  bool affine_tables = false;  // See Space::wants_affine_tables.
  std::set<const Command*> unrolled;
  // Short loops after which a variable has either of two classes. Unrolling them may show which.
  std::set<const Command*> class_hiding;
  bool is_too_long_to_unroll = false;
  bool is_one_firing = false;  // The whole kernel is a single firing.
  std::map<PersistentKey, PersistentType> persistent;
  // The outlines of persistent structs, and [] for their members that are empty.
  std::map<PersistentKey, Tensor> persistent_outlines;
  std::map<std::string, StructFlags> struct_flags;  // By the name of the function.
  Names given_globals;                              // The global variables that the caller supplies.
  bool takes_single_rows = false;                   // Whether calls/single_rows.hpp is in use.
  bool has_single_rows = false;                     // Whether it has emitted anything.
};

// Thrown to start the kernel over, once Decisions has changed.
struct Restart {};

}  // namespace kpnc::matlab
