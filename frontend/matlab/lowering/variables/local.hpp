// One variable of a function, and the storage that fits it where two paths meet.
#pragma once

#include <map>

#include "frontend/matlab/values/container.hpp"

namespace kpnc::matlab {

// A variable's "home" is the storage that holds its value. A variable without a home costs no code: `value`
// is a formula that is computed wherever it is used, as after n = size(x, 1) - 1.
struct Local {
  Tensor value;  // With a home, only its class, shape and other compile-time facts count.
  std::optional<Storage> home;
  Condition is_defined = true;  // The sizes and iterations at which the variable has a value.
  Location
      assigned_at;  // For a value without a home: its store may come lines later, but belongs to this place.
};

using Locals = std::map<std::string, Local>;

// Null if there is no such variable.
const Local* find_in(const Locals& locals, const std::string& name);

// The class and size of a home that several paths or iterations share.
struct StorageType {
  Layout layout;
  bool has_uncertain_class = false;  // As in Tensor.
};

// A value for Local::value that stands for whatever such a home holds.
Tensor contents(const StorageType& stored, const Shape& shape);

// The layout of the variable's home, or the one that its value would need.
Layout natural_layout(Target& target, const Local& local);

// False if a fi meets another fi type or a plain number: a fi type cannot depend on the path taken.
bool have_common_type(const Tensor& a, const Tensor& b);

// Storage that can hold either value of the variable. `shape` is the shape of both, if they agree on one.
StorageType common_storage_type(Target& target, const std::string& name, const Local& a, const Local& b,
                                const std::optional<Shape>& shape);

// Whether the value is [].
bool is_void(const Tensor& value);

}  // namespace kpnc::matlab
