// Structs and cell arrays in a scope. The variable itself holds only an outline, which has the kind, the size
// and the order of the fields. Each member is a variable of its own, as syntax/paths.hpp describes.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/matlab/lowering/scope.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

// Those of the outline first. A branch or a loop may have added others, or have left some out.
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

constexpr std::string_view kPresence = "#has ";
// A flag is no member of anything, so its name has these for kMemberMarks.
constexpr std::string_view kFlagMarks = "<:[";

std::string translated(std::string name, std::string_view from, std::string_view to) {
  for (size_t at = 0; at < from.size(); ++at) std::ranges::replace(name, from[at], to[at]);
  return name;
}

std::string presence_flag(const std::string& member) {
  return std::string(kPresence) + translated(member, kMemberMarks, kFlagMarks);
}

}  // namespace

std::optional<std::string> member_of_flag(const std::string& name) {
  if (!name.starts_with(kPresence)) return std::nullopt;
  return translated(name.substr(kPresence.size()), kFlagMarks, kMemberMarks);
}

std::string set_flag_of(const std::string& name) { return name + "." + kIsSetField; }

std::string item_name(const Tensor& outline, const std::string& whole, int64_t position) {
  if (is_one_struct(outline)) return whole;
  return is_cell(outline) ? fmt::format("{}{{{}}}", whole, position) : fmt::format("{}({})", whole, position);
}

bool have_one_outline(const Tensor& a, const Tensor& b) {
  if (!a.container || !b.container) return a.closure && a.closure == b.closure;
  return a.container->kind == b.container->kind && holds(have_same_shape(a.shape, b.shape));
}

Names concerned(const Names& names, const Locals& locals) {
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

void Scope::doubt(const std::string& member) {
  if (parent_of(member) && !member.ends_with(kIsSetField)) doubted_.insert(member);
}

Condition Scope::is_present(const std::string& member) {
  if (!find(member)) return false;
  if (!doubted_.contains(member)) return true;
  if (const Local* flag = find(presence_flag(member))) return is_nonzero(value_of(*flag).at({})).simplified();
  ensure(!optional_structs_.contains(presence_flag(member)), "a member's flag has a value");
  for (const std::string& other : names_inside(doubted_, root_of(member)))
    optional_structs_.insert(presence_flag(other));
  throw Restart{};
}

void Scope::note_presence(const std::string& name) {
  for (const std::string& flag : optional_structs_) {
    const std::optional<std::string> member = member_of_flag(flag);
    if (member && (name.empty() || covers(Names{name}, *member)))
      locals[flag] = {Scalar::logical(find(*member) && is_set(*parent_of(*member)).constant() != false)};
  }
}

Local Scope::joined_outline(Local one, const Local& other) {
  Container outline = *one.value.container;
  outline.has_uncertain_order |=
      other.value.container->has_uncertain_order || outline.fields != other.value.container->fields;
  one.value = container_value(std::move(outline), one.value.shape);
  return one;
}

Condition Scope::is_set(const std::string& name) {
  const Local* flag = find(set_flag_of(name));
  return flag ? is_nonzero(value_of(*flag).at({})).simplified() : true;
}

Tensor Scope::gather(const std::string& name, const Reader& read_member) {
  const Tensor outline = locals.at(name).value;
  const Condition is_struct_here = is_set(name);
  if (is_struct_here.constant() == false) return {};
  // Where it is [], its members have no values, and nothing looks at them.
  const Reader unchecked = [&](const std::string& member) {
    return locals.at(member).value.container ? gather(member, unchecked) : value_of(locals.at(member));
  };
  const auto member = [&](const std::string& path) {
    if (!find(path)) refuse("no-value", fmt::format("'{}' has no value here", path));
    const Tensor value = is_struct_here.constant() ? read_member(path) : unchecked(path);
    if (const std::optional<Storage>& home = find(path)->home) lent_[path] = {value, home};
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

void Scope::scatter(const std::string& name, const Tensor& value, const Putter& put) {
  erase_whole(locals, name);
  if (!value.container) {
    put(name, value);
    if (is_optional(name) && is_void(value)) locals[set_flag_of(name)] = {Scalar::logical(false)};
    return note_presence(name);
  }
  if (!matlab::is_set(value).constant()) make_optional(name);
  add_outline(name, value);
  const Container& whole = *value.container;
  for (size_t at = 0; at < whole.members.size(); ++at) {
    scatter(is_one_struct(value) ? name + "." + whole.fields[at]
                                 : item_name(value, name, static_cast<int64_t>(at) + 1),
            whole.members[at], put);
  }
  note_presence(name);
  // Where it is [] they are not there.
  for (const std::string& member :
       is_set(name).constant() ? std::vector<std::string>() : names_inside(locals, name)) {
    doubt(member);
    if (find(presence_flag(member))) assign(presence_flag(member), Scalar::logical(is_set(name)));
  }
}

void Scope::share(const std::string& name, const Tensor& value) {
  scatter(name, value, [&](const std::string& path, const Tensor& leaf) { locals[path] = {leaf}; });
}

void Scope::assign_whole(const std::string& name, const Tensor& value) {
  if (is_void(value) && find(set_flag_of(name)) && find(name) && find(name)->value.container) {
    // The members keep their homes, for the paths on which it is a struct.
    locals[set_flag_of(name)] = {Scalar::logical(false)};
    for (const std::string& member : names_inside(locals, name)) {
      doubt(member);
      if (find(presence_flag(member))) locals[presence_flag(member)] = {Scalar::logical(false)};
    }
    return;
  }
  Locals before;
  for (const std::string& member : names_inside(locals, name)) before.insert(locals.extract(member));
  scatter(name, value, [&](const std::string& path, const Tensor& leaf) {
    const auto old = before.find(path);
    const auto lent = lent_.find(path);
    const bool is_unchanged = old != before.end() && old->second.home && lent != lent_.end() &&
                              lent->second.home->real == old->second.home->real &&
                              lent->second.value.is_same_as(leaf);
    if (is_unchanged || (old != before.end() && !old->second.home && old->second.value.is_same_as(leaf))) {
      locals[path] = old->second;
    } else if (!keeps_unstored(path, leaf)) {
      // A new home, since the later members may read what the old one holds.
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
  // The dataflow of a Program would not see that its members are read only once they have values.
  if (!target_.has_regions())
    throw NotStatic("class-varies", target_.here,
                    fmt::format("'{}' is a struct on some paths here, and [] on others", name));
  if (optional_structs_.insert(name).second) throw Restart{};
}

}  // namespace kpnc::matlab
