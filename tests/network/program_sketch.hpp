// Programs that tests write directly, with domains and subscripts in isl's notation:
//
//   ProgramSketch p({{"N", 8}});
//   p.input("x", "N");
//   p.output("y", "N - 1");
//   p.loops("i", "1 <= i < N", [&] { p.set("y[i]", p("x[i+1]") - p("x[i]")); });
//   const Program program = p.finish();
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/program/program_builder.hpp"
#include "tests/support/term.hpp"

namespace kpnc::test {

using sketch::Term;

// A size has its value, or is kSymbolic: a parameter of the kernel that is never negative.
using Sizes = std::map<std::string, std::optional<int64_t>>;
constexpr std::optional<int64_t> kSymbolic;

// Arrays count from 1 and are column-major, as in MATLAB. Statement k, from 1, stands on line k of "sketch".
class ProgramSketch {
 public:
  using Body = std::function<void()>;

  // All arrays have the `element` type.
  explicit ProgramSketch(const Sizes& sizes = {}, const Type& element = Kind::I32);

  // `extents` is a list such as "H, W + 1", or empty for a scalar.
  void input(const std::string& name, const std::string& extents);
  void output(const std::string& name, const std::string& extents);
  void input_and_output(const std::string& name, const std::string& extents);
  void local(const std::string& name, const std::string& extents);

  // Nested loops over `counters`, such as "i, j", on the points that meet `condition`.
  void loops(const std::string& counters, const std::string& condition, const Body& body,
             LoopOrigin origin = LoopOrigin::User);
  // Whole-array code: loops in no set order over the elements [i], [i, j] or [i, j, k] of the array.
  void over_elements(const std::string& array, const Body& body);

  // The value of "x[i-1, j]". With a condition, as in "x[i] : i > 3", it is zero and unread elsewhere.
  Term operator()(const std::string& element);
  void set(const std::string& element, const Term& value);

  // `array(:) = value` and `to = from`
  void fill(const std::string& array, const Term& value);
  void copy(const std::string& to, const std::string& from);

  Program finish() const;

 private:
  struct Element {
    size_t array;
    std::vector<isl::pw_aff> subscripts;
    isl::set where;
  };

  size_t array_named(const std::string& name) const;
  std::string whole_element(const std::string& array) const;
  isl::map from_counters(const std::string& range) const;
  Element parse(const std::string& element) const;

  ProgramBuilder builder_;
  Type element_;
  ParameterValues fixed_;
  std::vector<std::string> size_names_;
  std::vector<std::string> counters_;  // Of the open loops.
  Location line_;                      // Of the next statement.
};

}  // namespace kpnc::test
