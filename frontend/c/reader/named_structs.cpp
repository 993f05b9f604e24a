#include "frontend/c/reader/named_structs.hpp"

#include <algorithm>

namespace kpnc::c_source {

void NamedStructs::add_kernel_argument(const Declaration* argument) {
  if (argument->type.record == nullptr || kept_whole_.contains(argument->name)) return;
  arguments_.emplace(argument, NamedStruct{argument, argument->name + (argument->is_pointer ? "->" : ".")});
}

std::optional<NamedStruct> NamedStructs::use(const Declaration* variable) {
  if (variable->lifetime == Lifetime::Global && !variable->is_pointer &&
      !kept_whole_.contains(variable->name))
    return NamedStruct{variable, variable->name + "."};
  const auto found = arguments_.find(variable);
  if (found == arguments_.end()) return std::nullopt;
  if (found->second.whole->is_pointer) unit_.layout.struct_pointers.insert(found->second.whole->name);
  return found->second;
}

std::pair<Declaration*, bool> NamedStructs::member(const NamedStruct& owner, const std::string& field,
                                                   const Location& location) {
  const std::string path = owner.path + field;
  Declaration*& known = members_[{owner.whole, path}];
  if (known != nullptr) return {known, false};
  std::string name = path;
  std::erase(name, '-');
  std::replace_if(
      name.begin(), name.end(), [](char sign) { return sign == '.' || sign == '>'; }, '_');
  const auto has_name = [&](const Declaration& other) { return other.name == name; };
  while (std::ranges::any_of(unit_.declarations, has_name)) name += '_';
  known = &unit_.declarations.emplace_back(
      Declaration{name, location, owner.whole->offset, {}, Lifetime::Global});
  known->whole = owner.whole;
  unit_.layout.members[name] = path;
  return {known, true};
}

std::set<std::string> NamedStructs::used_whole(const Node& code) const {
  std::set<std::string> names;
  walk_with_callees(code, [&](const Node& node) {
    const Declaration* variable = node.variable;
    if (variable == nullptr || variable->type.record == nullptr) return;
    if (variable->lifetime == Lifetime::Global && variable->type.rank == 0)
      names.insert(variable->whole != nullptr ? variable->whole->name : variable->name);
    if (arguments_.contains(variable)) names.insert(arguments_.at(variable).whole->name);
  });
  return names;
}

}  // namespace kpnc::c_source
