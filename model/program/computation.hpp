// What a statement and a process have in common: a set of firings, and what each one computes. A firing is
// one execution, and is named by a point of the domain: the values of the loop counters.
#pragma once

#include <string>
#include <vector>

#include "model/program/kernel.hpp"
#include "model/scalar/expr.hpp"

namespace kpnc {

// A loop counter, which is one coordinate of a domain. For a loop that counts down, the coordinate is the
// counter negated.
struct Counter {
  std::string name;
  bool is_descending = false;
};

// The element that a firing touches. Outside the domain of `element` it touches none.
struct Access {
  size_t array;
  isl::pw_multi_aff element;
  Location location;
};

struct Computation {
  std::string name;  // Unique in the kernel, and an identifier.
  Location location;
  isl::set domain;  // Firings run in its lexicographic order.
  std::vector<Counter> counters;
  std::vector<isl::pw_aff> indices;  // Op::Index. Its value is not used where it is not defined.
  std::vector<isl::set> tests;       // Op::Test: whether the firing is in the set.
  std::vector<ExprPtr> calls;        // Calls of functions with state, in order. They run even if unused.
  std::vector<ExprPtr> values;       // What the firing yields.
  // How many of the innermost loops come from whole-array code such as `y = x + 1`, and so have no order that
  // the user chose.
  size_t implicit_rank = 0;
};

// The calls, then the values: the roots of the computation's expression graph.
std::vector<ExprPtr> roots_of(const Computation& computation);
void set_roots(Computation& computation, const std::vector<ExprPtr>& roots);

// Whether the graph calls any function, pure or not.
bool has_call(const Computation& computation);

// Applies kpnc::rewrite to the whole graph.
void rewrite_graph(Computation& computation, const std::function<ExprPtr(const ExprPtr&)>& replace);

// These return an Op::Index or Op::Test leaf, and add an entry to `indices` or `tests` unless an equal one
// exists. They return a constant if the value is the same over the whole domain.
ExprPtr add_index(Computation& computation, const isl::pw_aff& index);
ExprPtr add_test(Computation& computation, const isl::set& test);

// Drops the indices and tests that the graph does not use, and renumbers the operands that it does use from
// 0. Returns the former number of each of those operands.
std::vector<size_t> drop_unused_leaves(Computation& computation);

// The user's counters at a point of the domain: "i = 2, j = 3".
std::string firing_text(const Computation& computation, const std::vector<int64_t>& point);

}  // namespace kpnc
