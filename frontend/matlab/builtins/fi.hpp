// The built-in functions that make fi objects, and those that take them.
#pragma once

#include "frontend/matlab/builtins/builtins.hpp"

namespace kpnc::matlab {

// The largest constant array whose values may decide a fraction length.
constexpr int64_t kMostWeighedConstants = 1 << 16;

// In fi_dispatch.cpp.
// Whether any of the values is a fi, a numerictype or a fimath.
bool has_fi(const Values& values);
// The function's variant for such arguments, or null. The library has more, as internal_fi_NAME.
const Builtin* find_fi_method(const std::string& name);
// The arguments to pass to a function without such a variant. Refuses the function unless it only moves or
// tests elements.
Values arguments_with_fi(const std::string& name, Values arguments);
[[noreturn]] void refuse_fi(const std::string& function);
// A subscript, a size or a count in a built-in class.
Tensor without_fi(const Tensor& value);

// In fi_objects.cpp.
void add_fi_objects(Builtins& builtins);
void add_fi_casts(Builtins& methods);
// The longest fraction at which no element overflows. `way_out` is for a value that is not constant.
int best_fraction(Call& call, const Tensor& value, const FiClass& kind, const std::string& way_out);
Tensor to_fi(const Tensor& value, const FiClass& kind);
// The class of argument `at`, which is refused unless it has this role.
FiClass fi_argument(const Call& call, size_t at, FiClass::Role role = FiClass::Role::Number);

// In fi_properties.cpp.
Tensor property_of(Target& target, const Tensor& value, const std::string& name);
// Sets the property that argument `at` names to the argument after it.
void set_property(Call& call, size_t at, FiClass& kind);
int whole_argument(Call& call, size_t at, const std::string& what);
// The numerictype or the fimath of a class, as a value.
Tensor setting_of(const FiClass& kind, FiClass::Role role);

void add_fi_arithmetic(Builtins& methods);
void add_fi_bits(Builtins& methods);

}  // namespace kpnc::matlab
