#include "frontend/matlab/lowering/variables/outlines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

constexpr std::string_view kPresence = "#has ";
// A flag's name has these in place of kMemberMarks, so that it does not count as a member of a struct.
constexpr std::string_view kFlagMarks = "<:[";

std::string translated(std::string name, std::string_view from, std::string_view to) {
  for (size_t at = 0; at < from.size(); ++at) std::ranges::replace(name, from[at], to[at]);
  return name;
}

}  // namespace

std::string set_flag_of(const std::string& name) { return name + "." + kIsSetField; }

std::string presence_flag(const std::string& member) {
  return std::string(kPresence) + translated(member, kMemberMarks, kFlagMarks);
}

std::optional<std::string> member_of_flag(const std::string& name) {
  if (!name.starts_with(kPresence)) return std::nullopt;
  return translated(name.substr(kPresence.size()), kFlagMarks, kMemberMarks);
}

std::string item_name(const Tensor& outline, const std::string& whole, int64_t position) {
  if (is_one_struct(outline)) return whole;
  return is_cell(outline) ? fmt::format("{}{{{}}}", whole, position) : fmt::format("{}({})", whole, position);
}

bool have_one_outline(const Tensor& a, const Tensor& b) {
  if (!a.container || !b.container) return a.closure && a.closure == b.closure;
  return a.container->kind == b.container->kind && holds(have_same_shape(a.shape, b.shape));
}

Local joined_outline(Local one, const Local& other) {
  Container outline = *one.value.container;
  outline.has_uncertain_order |=
      other.value.container->has_uncertain_order || outline.fields != other.value.container->fields;
  one.value = container_value(std::move(outline), one.value.shape);
  return one;
}

Names affected_names(const Names& names, const Locals& locals) {
  Names all = names;
  for (const std::string& name : names) {
    for (const std::string& member : names_inside(locals, name)) all.insert(member);
    for (const std::string& whole : ancestors_of(name)) {
      if (locals.contains(whole) && locals.at(whole).value.container) all.insert(whole);
      if (locals.contains(set_flag_of(whole))) all.insert(set_flag_of(whole));
    }
  }
  for (auto flag = locals.lower_bound(std::string(kPresence));
       flag != locals.end() && member_of_flag(flag->first); ++flag) {
    if (touches(names, *member_of_flag(flag->first))) all.insert(flag->first);
  }
  return all;
}

}  // namespace kpnc::matlab
