// The variables of one call of a function, and where their values are kept.
#pragma once

#include <map>

#include "frontend/matlab/lowering/decisions.hpp"
#include "frontend/matlab/values/container.hpp"

namespace kpnc::matlab {

struct Local {
  Tensor value;                 // With a home, only its class, shape and what is known of it.
  std::optional<Storage> home;  // Without one, the value is computed wherever it is used.
  Condition is_defined = true;
  Location assigned_at{};  // Of a value without a home, which a later line may be the first to store.
};

using Locals = std::map<std::string, Local>;

// How a variable is kept where two paths meet.
struct Form {
  Layout layout;
  bool has_uncertain_class = false;
};

class Scope {
 public:
  // The homes of a name, one for each layout that it has had.
  using Homes = std::multimap<std::string, Storage>;

  using Reader = std::function<Tensor(const std::string&)>;
  using Putter = std::function<void(const std::string&, const Tensor&)>;

  // In a lazy scope nothing is ever overwritten, so that any value can wait until it is used.
  Scope(Target& target, const Names& traced, Names& optional_structs, bool is_lazy, bool is_users)
      : target_(target),
        traced_(traced),
        optional_structs_(optional_structs),
        is_lazy_(is_lazy),
        is_users_(is_users) {}

  const Local* find(const std::string& name) const;
  Tensor read(const std::string& name);
  // For an assignment to its elements: [] where it has no value yet.
  Tensor read_or_empty(const std::string& name);
  // Makes the storage the variable's home, with whatever it holds.
  void adopt(const std::string& name, const Storage& storage);
  void assign(const std::string& name, const Tensor& value);
  // name(selectors) = value, which may grow the variable or change its class.
  void assign_elements(const std::string& name, const std::vector<Selector>& selectors, const Tensor& value);
  // name(mask) = value, where the value is a scalar or has an element for each of the mask's.
  void assign_masked(const std::string& name, const Tensor& mask, const Tensor& value);
  // name(selectors) = []
  void delete_elements(const std::string& name, const std::vector<Selector>& selectors);
  // The scalars that `assignments` assigns are written by one statement, which also makes the calls.
  void together(const Target::Action& assignments, const std::vector<ExprPtr>& calls);
  void write(const Write& write);

  // In scope_members.cpp. The value of a struct or a cell array, with the members that `read_member` gives.
  Tensor gather(const std::string& name, const Reader& read_member);
  // Gives the variable the value's outline, and has `put` make a variable of each array in it.
  void scatter(const std::string& name, const Tensor& value, const Putter& put);
  // Without a copy, for a value that cannot change while the scope lasts.
  void share(const std::string& name, const Tensor& value);
  void add_outline(const std::string& name, const Tensor& value);
  // Makes the variable a struct, if it is none yet, in which the field is about to be assigned.
  void add_field(const std::string& name, const std::string& field);
  // An optional struct is [] on some paths, and has a flag that tells. Making one so starts lowering over.
  bool is_optional(const std::string& name) const { return optional_structs_.contains(name); }
  void make_optional(const std::string& name);
  Condition is_set(const std::string& name);
  // A member that some paths lack gets a flag too, but only once something asks whether it is there.
  void doubt(const std::string& member);
  Condition is_present(const std::string& member);
  // Sets the flags of the variable and of its members to whether they are there now.
  void note_presence(const std::string& name);
  // The outline of a struct that is either of the two.
  static Local joined_outline(Local one, const Local& other);

  // Moves the value to the storage, which is one of the variable's homes.
  void settle(const std::string& name, const Storage& home);
  Layout natural_layout(const Local& local);
  // `shape` is that of both values, if they have one.
  Form common_form(const std::string& name, const Local& a, const Local& b,
                   const std::optional<Shape>& shape);
  // Its present home, if that has the layout.
  Storage home_for(const std::string& name, const Layout& layout);

  Locals locals;
  Homes homes;

 private:
  Tensor value_of(const Local& local);
  // Assigns a value that needs no home, and tells whether it is one.
  bool keeps_unstored(const std::string& name, const Tensor& value);
  void assign_whole(const std::string& name, const Tensor& value);
  void store(const std::string& name, const Tensor& value, const Storage& home);
  Storage allocate(const std::string& name, const Layout& layout);
  // The layout of the variable's growable home, if that will do.
  std::optional<Layout> present_room(const std::string& name, const Class& kind, const Shape& shape) const;

  Shape grown_shape(const std::string& name, const Tensor& old, std::vector<Axis>& axes);
  bool assign_constants(const std::string& name, const Tensor& old, const Shape& shape,
                        const std::vector<Axis>& axes, const Tensor& value);
  void fill_growth(const Storage& storage, const Shape& before, const Shape& after,
                   const std::vector<Axis>& axes);

  Target& target_;
  const Names& traced_;
  Names& optional_structs_;  // And the flags of members.
  Names doubted_;
  Locals lent_;  // The members as last read from their homes. One that comes back unchanged is not copied.
  bool is_lazy_;
  bool is_users_;                              // Its names are not the library's.
  std::optional<std::vector<Write>> pending_;  // Inside `together`.
};

const Local* find_in(const Locals& locals, const std::string& name);

// Nothing unless it is the flag that tells whether a member is there.
std::optional<std::string> member_of_flag(const std::string& name);
std::string set_flag_of(const std::string& name);
// The variable that is item `position` of a cell array or an array of structs.
std::string item_name(const Tensor& outline, const std::string& whole, int64_t position);
// Of two containers, or two function handles. Structs may differ in their fields.
bool have_one_outline(const Tensor& a, const Tensor& b);
// The names, and those of the variables that change with them: their members, the structs around them,
// and the flags of those.
Names concerned(const Names& names, const Locals& locals);

// Stands for whatever a home holds.
Tensor contents(const Form& form, const Shape& shape);

// Whether one variable can be kept in both, as far as fi goes: its type cannot depend on the path.
bool have_common_type(const Tensor& a, const Tensor& b);

// Whether it is [].
bool is_void(const Tensor& value);

}  // namespace kpnc::matlab
