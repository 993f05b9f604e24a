// The members of Scope that deal with structs and cell arrays.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/matlab/lowering/variables/outlines.hpp"
#include "frontend/matlab/lowering/variables/scope.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

// The fields that the struct has now, with those of its outline first. A branch or a loop may have added or
// removed some since the outline was made.
std::vector<std::string> fields_in(const Locals& locals, const std::string& name) {
  std::vector<std::string> fields = locals.at(name).value.container->fields;
  for (const std::string& member : names_inside(locals, name)) {
    const std::string field = member.substr(name.size() + 1);
    if (parent_of(member) == name && std::ranges::count(fields, field) == 0) fields.push_back(field);
  }
  std::erase_if(fields, [&](const std::string& field) {
    return field == kIsSetField || !locals.contains(name + "." + field);
  });
  return fields;
}

}  // namespace

void Scope::mark_maybe_missing(const std::string& member) {
  if (parent_of(member) && !member.ends_with(kIsSetField)) maybe_missing_.insert(member);
}

Condition Scope::is_present(const std::string& member) {
  if (!find(member)) return false;
  if (!maybe_missing_.contains(member)) return true;
  if (const Local* flag = find(presence_flag(member))) return is_nonzero(value_of(*flag).at({})).simplified();
  ensure(!flags_.members.contains(member), "a member's flag has a value");
  for (const std::string& other : names_inside(maybe_missing_, root_of(member))) flags_.members.insert(other);
  throw Restart{};
}

void Scope::note_presence(const std::string& name) {
  for (const std::string& member : flags_.members) {
    if (!name.empty() && !covers(Names{name}, member)) continue;
    const bool is_there = find(member) && is_set(*parent_of(member)).constant() != false;
    locals[presence_flag(member)] = {Scalar::logical(is_there)};
  }
}

Condition Scope::is_set(const std::string& name) {
  const Local* flag = find(set_flag_of(name));
  return flag ? is_nonzero(value_of(*flag).at({})).simplified() : true;
}

Tensor Scope::gather(const std::string& name, Members checks) {
  const Tensor outline = locals.at(name).value;
  const Condition is_struct_here = is_set(name);
  if (is_struct_here.constant() == false) return {};
  // On the paths where an optional struct is [], its members have no values, and that is no fault.
  const bool is_checked = checks == Members::Checked && is_struct_here.constant();
  const auto member = [&](const std::string& path) {
    if (!find(path)) refuse("no-value", fmt::format("'{}' has no value here", path));
    const Tensor value = is_checked                    ? read(path)
                         : find(path)->value.container ? gather(path, Members::Unchecked)
                                                       : value_of(*find(path));
    if (const std::optional<Storage>& home = find(path)->home) last_read_[path] = {value, home};
    return value;
  };
  Values members;
  if (!is_one_struct(outline)) {
    for (int64_t at = 1; at <= outline.count().most(); ++at)
      members.push_back(member(item_name(outline, name, at)));
    return with_items(outline, outline.shape, std::move(members));
  }
  std::vector<std::string> fields = fields_in(locals, name);
  if (!is_struct_here.constant()) fields.emplace_back(kIsSetField);
  for (const std::string& field : fields) members.push_back(member(name + "." + field));
  return container_value({Container::Kind::Struct, std::move(fields), std::move(members),
                          outline.container->has_uncertain_order},
                         {1, 1});
}

void Scope::add_outline(const std::string& name, const Tensor& value) {
  locals[name] = {container_value(
      {value.container->kind, value.container->fields, {}, value.container->has_uncertain_order},
      value.shape)};
  if (is_one_struct(value) && is_optional(name)) locals[set_flag_of(name)] = {Scalar::logical(true)};
}

void Scope::scatter(const std::string& name, const Tensor& value, const AssignArray& assign_array) {
  erase_whole(locals, name);
  if (!value.container) {
    assign_array(name, value);
    if (is_optional(name) && is_void(value)) locals[set_flag_of(name)] = {Scalar::logical(false)};
    return note_presence(name);
  }
  if (!matlab::is_set(value).constant()) make_optional(name);
  add_outline(name, value);
  const Container& whole = *value.container;
  for (size_t at = 0; at < whole.members.size(); ++at) {
    scatter(is_one_struct(value) ? name + "." + whole.fields[at]
                                 : item_name(value, name, static_cast<int64_t>(at) + 1),
            whole.members[at], assign_array);
  }
  note_presence(name);
  // The members are present only on the paths where the struct is not [].
  for (const std::string& member :
       is_set(name).constant() ? std::vector<std::string>() : names_inside(locals, name)) {
    mark_maybe_missing(member);
    if (find(presence_flag(member))) assign(presence_flag(member), Scalar::logical(is_set(name)));
  }
}

void Scope::share(const std::string& name, const Tensor& value) {
  scatter(name, value, [&](const std::string& path, const Tensor& leaf) { locals[path] = {leaf}; });
}

void Scope::assign_whole(const std::string& name, const Tensor& value) {
  if (is_void(value) && find(set_flag_of(name)) && find(name) && find(name)->value.container) {
    // s = [] only clears flags. The members keep their homes for the paths on which s is a struct.
    locals[set_flag_of(name)] = {Scalar::logical(false)};
    for (const std::string& member : names_inside(locals, name)) {
      mark_maybe_missing(member);
      if (find(presence_flag(member))) locals[presence_flag(member)] = {Scalar::logical(false)};
    }
    return;
  }
  Locals before;
  for (const std::string& member : names_inside(locals, name)) before.insert(locals.extract(member));
  scatter(name, value, [&](const std::string& path, const Tensor& leaf) {
    const auto old = before.find(path);
    const auto last_read = last_read_.find(path);
    const bool is_unchanged = old != before.end() && old->second.home && last_read != last_read_.end() &&
                              last_read->second.home->real == old->second.home->real &&
                              last_read->second.value.is_same_as(leaf);
    if (is_unchanged || (old != before.end() && !old->second.home && old->second.value.is_same_as(leaf))) {
      locals[path] = old->second;
    } else if (!keeps_unstored(path, leaf)) {
      // A new home, since a later member may read the old one, as in s = struct('a', s.b, 'b', s.a).
      store(path, leaf, allocate(path, target_.layout_for(leaf.kind, leaf.shape)));
    }
  });
}

void Scope::add_field(const std::string& name, const std::string& field) {
  const Local* local = find(name);
  if (local && (is_void(local->value) || is_set(name).constant() == false)) {
    erase_whole(locals, name);
    note_presence(name);
  }
  if (!find(name)) add_outline(name, struct_value({}, {}));
  const Tensor outline = find(name)->value;
  if (!is_one_struct(outline)) {
    refuse("bad-field",
           fmt::format("'{}' is {}, and cannot be given the field '{}'", name, described(outline), field),
           outline.container ? "Assign the field of one struct, as in s(k).x = 1."
                             : "Give the struct another name.");
  }
  Container longer = *outline.container;
  const bool is_new = std::ranges::count(longer.fields, field) == 0;
  if (is_new) longer.fields.push_back(field);
  add_outline(name, container_value(std::move(longer), {1, 1}));
  for (const std::string& member : {name, name + "." + field}) {
    if (find(presence_flag(member))) locals[presence_flag(member)] = {Scalar::logical(true)};
  }
  if (!is_new || !name.ends_with(')')) return;
  // All the structs of an array have the same fields.
  const std::string array = *parent_of(name);
  const Tensor structs = locals.at(array).value;
  for (int64_t at = 1; at <= structs.count().most(); ++at) {
    const std::string other = item_name(structs, array, at);
    if (other == name || find(other + "." + field)) continue;
    locals[other + "." + field] = {};
    add_outline(other, with_field(locals.at(other).value, field, Tensor()));
  }
}

void Scope::make_optional(const std::string& name) {
  // In a Program, the dataflow analysis cannot see that the flag guards each read of a member.
  if (!target_.has_regions())
    throw NotStatic("class-varies", target_.here,
                    fmt::format("'{}' is a struct on some paths here, and [] on others", name));
  if (flags_.optional_structs.insert(name).second) throw Restart{};
}

}  // namespace kpnc::matlab
