// A struct is "named" if the code around the kernel can name it: an argument, what an argument points to, or
// a global. Each member that the kernel uses becomes a global variable of its own: S->gain is S_gain.
#pragma once

#include <map>

#include "frontend/c/syntax/syntax.hpp"

namespace kpnc::c_source {

struct NamedStruct {
  const Declaration* whole;  // The argument or global.
  std::string path;          // What stands before a member's name, such as "S->" or "S->band.".
  bool operator==(const NamedStruct&) const = default;
};

class NamedStructs {
 public:
  // The variables in `kept_whole` stay structs.
  NamedStructs(Unit& unit, std::set<std::string> kept_whole)
      : unit_(unit), kept_whole_(std::move(kept_whole)) {}

  // Does nothing unless the argument is a struct or points to one.
  void add_kernel_argument(const Declaration* argument);
  // The helper's argument is another name for `given`.
  void add_helper_argument(const Declaration* argument, const NamedStruct& given) {
    arguments_.emplace(argument, given);
  }

  // The named struct that the variable is or points to. A pointer is noted in SourceLayout::struct_pointers.
  std::optional<NamedStruct> use(const Declaration* variable);
  // The variable for a member, and whether it is new. The caller gives a new one its type.
  std::pair<Declaration*, bool> member(const NamedStruct& owner, const std::string& field,
                                       const Location& location);

  // The named structs that the code uses other than by a member, as in `S++` or `*S = *T`. The file must be
  // read again with these kept whole.
  std::set<std::string> used_whole(const Node& code) const;

 private:
  Unit& unit_;
  std::set<std::string> kept_whole_;
  std::map<const Declaration*, NamedStruct> arguments_;
  std::map<std::pair<const Declaration*, std::string>, Declaration*> members_;  // By struct and path.
};

}  // namespace kpnc::c_source
