// The built-in functions that are written in C++. The others are in library/, and are made of these.
#pragma once

#include <map>

#include "frontend/matlab/values/realness.hpp"

namespace kpnc::matlab {

struct Call {
  // The text of an argument such as 'double' or 'descend', in lower case. Empty if it is not text.
  std::string option(size_t at) const;
  // An argument that names a dimension, counted from 0.
  size_t dimension(size_t at) const;
  // The argument at `at` if it is given, or else the first dimension of `value` whose extent is not 1.
  size_t dimension_or_first(size_t at, const Tensor& value) const;
  // Removes the option `text` from the arguments after the first. Returns whether it was there.
  bool take_option(const std::string& text);
  [[noreturn]] void unsupported() const;

  std::string name;
  Target& target;
  Values arguments;
  size_t result_count;
};

struct Builtin {
  size_t fewest_arguments;
  size_t most_arguments;
  std::function<Values(Call&)> apply;
  bool is_elementwise = false;
  bool takes_fi = false;  // Any argument may be a fi. fi.hpp has the rules for the other functions.
};

using Builtins = std::map<std::string, Builtin>;

constexpr size_t kAnyNumber = 1 << 16;

const Builtin* find_builtin(const std::string& name);
Values call_builtin(const std::string& name, Target& target, const Values& arguments, size_t result_count);

// "uint8", "char" and so on.
std::optional<Class> class_named(const std::string& name);
// The text, if it is constant. If it is an argument that can be fixed, this fixes it and throws Restart.
std::optional<std::string> constant_text(Target& target, const Tensor& value);
// Text as the doubles that arithmetic sees.
Tensor numeric(const Tensor& value);
// The real part, for a function that takes no complex number. The run stops at an imaginary part.
Tensor real_argument(Call& call, const Tensor& value);
// Throws UncertainClass unless the result's class is the same whichever classes the operands have.
void check_classes(const Target& target, const Values& operands);

void add_elementwise(Builtins& builtins);
void add_shapes(Builtins& builtins);
void add_reductions(Builtins& builtins);
void add_sorting(Builtins& builtins);
void add_array_calls(Builtins& builtins);

}  // namespace kpnc::matlab
