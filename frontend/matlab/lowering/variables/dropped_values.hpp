// The variables that have no value because the statement that assigns them was dropped, as t after t = toc.
// statements/dropped_calls.hpp decides what is dropped.
#pragma once

#include <map>

#include "frontend/matlab/syntax/syntax.hpp"

namespace kpnc::matlab {

class DroppedValues {
 public:
  const Names& names() const { return names_; }
  // Whether the variable is dropped, or is a member of one that is.
  bool includes(const std::string& name) const;
  // Whether a branch or a loop dropped the variable, so that other paths may have left it a real value.
  bool depends_on_path(const std::string& name) const { return path_dependent_.contains(name); }

  void add(const std::string& name, const Location& location);
  // The variable gets a real value, and so do its members.
  void remove(const std::string& name);
  // For the start of a branch, or another attempt at a loop.
  void reset_to(const Names& names) { names_ = names; }
  // For the end of a branch or a loop: what it added to `before` depends on the path taken.
  void note_path_dependent(const Names& before);

  // Refuses the use of a dropped variable.
  void check_is_kept(const std::string& variable, const Location& use) const;
  // Refuses a function's result if any part of it is dropped, at the statement that dropped that part.
  void check_result(const std::string& name) const;

 private:
  Names names_;
  Names path_dependent_;
  std::map<std::string, Location> dropped_at_;  // The last statement that dropped each.
};

}  // namespace kpnc::matlab
