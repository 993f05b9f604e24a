#include "frontend/matlab/lowering/variables/outlines.hpp"

#include <fmt/core.h>

#include <utility>

#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {

std::string set_flag_of(const std::string& name) { return name + "." + kIsSetField; }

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
  for (auto flag = locals.lower_bound(presence_flag("")); flag != locals.end() && member_of_flag(flag->first);
       ++flag) {
    if (touches(names, *member_of_flag(flag->first))) all.insert(flag->first);
  }
  return all;
}

}  // namespace kpnc::matlab
