// Each member of a struct or a cell array is a variable of its own, named by its path: "opts.gain",
// "bands{2}" or "peaks(3).at". So reading or assigning "opts" involves every name that starts with "opts.".
#pragma once

#include <optional>
#include <string_view>

#include "frontend/matlab/syntax/syntax.hpp"

namespace kpnc::matlab {

// The characters that can start a member's part of a path.
constexpr std::string_view kMemberMarks = "(.{";

// "a.b" for "a.b.c". Nothing for a plain name.
std::optional<std::string> parent_of(const std::string& name);
std::string root_of(const std::string& name);
// "a.b" and then "a", for "a.b.c".
std::vector<std::string> ancestors_of(const std::string& name);

// The names in a set or map that are members of `whole`, at any depth.
template <typename Sorted>
std::vector<std::string> names_inside(const Sorted& names, const std::string& whole) {
  std::vector<std::string> inside;
  for (const char mark : kMemberMarks) {
    const std::string start = whole + mark;
    for (auto entry = names.lower_bound(start); entry != names.end(); ++entry) {
      const std::string* name = nullptr;
      if constexpr (requires { entry->first; }) {
        name = &entry->first;
      } else {
        name = &*entry;
      }
      if (!name->starts_with(start)) break;
      inside.push_back(*name);
    }
  }
  return inside;
}

// Whether `names` has the name or one of its ancestors: {"s"} covers "s.x".
template <typename Sorted>
bool covers(const Sorted& names, const std::string& name) {
  const std::optional<std::string> parent = parent_of(name);
  return names.contains(name) || (parent && covers(names, *parent));
}

// Whether `names` has the name, an ancestor or a member: {"s.x"} touches "s".
template <typename Sorted>
bool touches(const Sorted& names, const std::string& name) {
  return covers(names, name) || !names_inside(names, name).empty();
}

// Erases the name and its members.
template <typename Sorted>
void erase_whole(Sorted& names, const std::string& whole) {
  for (const std::string& name : names_inside(names, whole)) names.erase(name);
  names.erase(whole);
}

}  // namespace kpnc::matlab
