// Trees of regions that tests write directly, and the comparison of a tree with its plan.
#pragma once

#include <functional>

#include "model/run/region_interpreter.hpp"
#include "tests/support/term.hpp"

namespace kpnc::sketch {

// Like a front end, it puts a check before each access. Every region has a line of its own.
class Sketch {
 public:
  using Action = std::function<void()>;

  explicit Sketch(Notation notation = Notation::C);

  // An input and output of the kernel. Its extents are functions of n and m.
  size_t argument(const std::string& name, const Type& type, const std::vector<Term>& extents = {});
  size_t local(const std::string& name, const Type& type, const std::vector<Term>& extents = {});
  size_t resizable(const std::string& name, size_t rank);

  Term get(size_t memory, const std::vector<Term>& subscripts = {}, const Term& guard = make_bool(true));
  void set(size_t memory, const std::vector<Term>& subscripts, const Term& value);
  // Accesses to a resizable memory are then checked against `extents`.
  void discard(size_t memory, const std::vector<Term>& extents = {});
  void loop(const Term& first, const Term& last, const std::function<void(Term)>& body, int64_t step = 1);
  void branch(const Term& condition, const Action& then, const Action& otherwise = {});
  // A Repeat or a Block. Its body gets the action that leaves it.
  void labelled(Region::Kind kind, const std::function<void(const Action&)>& body);

  RegionTree finish() &&;

  RegionTree written;  // So far.
  const Term n, m;

 private:
  size_t add_memory(Memory memory);
  Term add_size(const std::string& name);
  void add(Region region) { written.body.push_back(std::move(region)); }
  Regions block_of(const Action& action);
  Location next_line() { return {nullptr, ++lines_}; }
  std::vector<ExprPtr> checked(size_t memory, const std::vector<Term>& subscripts, const Term& guard);

  std::map<size_t, std::vector<ExprPtr>> shapes_;
  int lines_ = 0;
  size_t labels_ = 0;
};

// Floats lie between 0 and 4, and integers between 0 and the smaller size, less one.
RunData random_data(const RegionTree& tree, int64_t n, int64_t m, unsigned seed);

struct Comparison {
  PlanCounts counts;
  std::string error;  // Of both.
};

// Checks that the plan gives the results of the tree, or its error.
Comparison compare(const RegionTree& tree, const RegionTree& plan, const RunData& data);

}  // namespace kpnc::sketch
