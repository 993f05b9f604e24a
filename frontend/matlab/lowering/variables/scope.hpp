// The variables of one call of a function, and where their values are kept.
#pragma once

#include <map>

#include "frontend/matlab/lowering/decisions.hpp"
#include "frontend/matlab/lowering/variables/local.hpp"

namespace kpnc::matlab {

class Scope {
 public:
  // The homes that each name has had, one for each layout.
  using Homes = std::multimap<std::string, Storage>;
  // Makes a variable, with the given name, of one array or function handle.
  using AssignArray = std::function<void(const std::string&, const Tensor&)>;

  // A lazy scope never overwrites storage, so any value can stay a formula until it is used. Storage is named
  // after its variable only if the names are the user's.
  Scope(Target& target, const Names& traced, StructFlags& flags, bool is_lazy, bool is_users)
      : target_(target), traced_(traced), flags_(flags), is_lazy_(is_lazy), is_users_(is_users) {}

  Target& target() const { return target_; }
  // An empty scope on the same target, for variables that lowering needs itself.
  Scope scratch() const { return {target_, traced_, flags_, false, false}; }
  bool is_traced(const std::string& name) const { return traced_.contains(name); }

  // Null if there is no such variable.
  const Local* find(const std::string& name) const;
  Tensor read(const std::string& name);
  // As read, but [] if the variable has no value yet, as in a first x(3) = 1.
  Tensor read_or_empty(const std::string& name);
  void assign(const std::string& name, const Tensor& value);
  // Makes the storage the variable's home, with whatever it holds.
  void adopt(const std::string& name, const Storage& storage);
  // Emits the scalar writes of `assignments`, and the calls, as one statement: [a, b] = f(x).
  void together(const Target::Action& assignments, const std::vector<ExprPtr>& calls);
  void write(const Write& write);

  // A home of the variable with this layout. An earlier one is used again if there is one.
  Storage home_for(const std::string& name, const Layout& layout);
  // New storage, which home_for will not hand out.
  Storage allocate(const std::string& name, const Layout& layout);
  // Copies the variable's value to `home`, unless it is there already.
  void move_to(const std::string& name, const Storage& home);
  // The layout of the variable's home, if that is growable and can hold such a value.
  std::optional<Layout> present_room(const std::string& name, const Class& kind, const Shape& shape) const;

  // Structs and cell arrays, in scope_members.cpp. outlines.hpp explains how they are kept.

  // Gives the variable the value's outline, and calls `assign_array` for each array in the value.
  void scatter(const std::string& name, const Tensor& value, const AssignArray& assign_array);
  // Assigns without a copy. The value must not change while the scope lives.
  void share(const std::string& name, const Tensor& value);
  void add_outline(const std::string& name, const Tensor& value);
  // Prepares for name.field = ..., and makes the variable a struct if it is none yet.
  void add_field(const std::string& name, const std::string& field);
  bool is_optional(const std::string& name) const { return flags_.optional_structs.contains(name); }
  // Throws Restart unless the struct is optional already.
  void make_optional(const std::string& name);
  // False on the paths where an optional struct is [].
  Condition is_set(const std::string& name);
  // Notes that some paths lack the member.
  void mark_maybe_missing(const std::string& member);
  // Whether the member is there. Throws Restart if that takes a flag, and the member has none yet.
  Condition is_present(const std::string& member);
  // Updates the presence flags of the variable and its members. An empty name stands for all variables.
  void note_presence(const std::string& name);

  Locals locals;
  Homes homes;

 private:
  // Whether reading a member demands that it has a value.
  enum class Members : uint8_t { Checked, Unchecked };

  Tensor value_of(const Local& local);
  // If the value needs no home, assigns it and returns true.
  bool keeps_unstored(const std::string& name, const Tensor& value);
  void store(const std::string& name, const Tensor& value, const Storage& home);
  // The inverse of scatter: the value of a struct or a cell array.
  Tensor gather(const std::string& name, Members checks);
  void assign_whole(const std::string& name, const Tensor& value);

  Target& target_;
  const Names& traced_;
  StructFlags& flags_;
  Names maybe_missing_;
  Locals last_read_;  // The members as gather last read them, so that s = f(s) copies only those that change.
  bool is_lazy_;
  bool is_users_;
  std::optional<std::vector<Write>> pending_;  // The writes so far, inside `together`.
};

}  // namespace kpnc::matlab
