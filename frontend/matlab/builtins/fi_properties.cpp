// The properties of fi, numerictype and fimath objects, by their names.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "frontend/matlab/builtins/fi.hpp"

namespace kpnc::matlab {
namespace {

using Role = FiClass::Role;
using Spellings = std::vector<std::string>;

// In the order of the enumerators.
const Spellings kRoundings = {"Floor", "Ceiling", "Zero", "Nearest", "Round", "Convergent"};
const Spellings kOldRoundings = {"floor", "ceil", "fix", "nearest", "round", "convergent"};
const Spellings kOverflows = {"Saturate", "Wrap"};
const Spellings kOldOverflows = {"saturate", "wrap"};
const Spellings kModes = {"FullPrecision", "KeepLSB", "KeepMSB", "SpecifyPrecision"};
const Spellings kSignedness = {"Unsigned", "Signed"};

std::string lowered(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char byte) { return std::tolower(byte); });
  return text;
}

// Which of the spellings the argument after `at` is. `older` are other names for the same.
template <typename Choice>
Choice choice(const Call& call, size_t at, const Spellings& spellings, const Spellings& older = {}) {
  for (const Spellings* list : {&spellings, &older}) {
    const auto found = std::ranges::find(*list, call.option(at + 1), lowered);
    if (found != list->end()) return static_cast<Choice>(found - list->begin());
  }
  refuse("fi-unsupported", fmt::format("this {} is not supported", call.arguments[at].text().value()),
         fmt::format("Use '{}'.", fmt::join(spellings, "', '")));
}

// The part of a fimath that a name such as "sumwordlength" is about, which is removed from the name.
Fimath::Precision* take_precision(std::string& name, Fimath& rules) {
  const bool is_sum = name.starts_with("sum");
  if (!is_sum && !name.starts_with("product")) return nullptr;
  name.erase(0, std::string_view(is_sum ? "sum" : "product").size());
  return is_sum ? &rules.sum : &rules.product;
}

bool set_in_type(Call& call, size_t at, FiClass& kind) {
  const std::string name = call.option(at);
  if (name == "signed") {
    kind.type.is_signed = whole_argument(call, at + 1, "the signedness") != 0;
  } else if (name == "signedness") {
    kind.type.is_signed = choice<bool>(call, at, kSignedness);
  } else if (name == "wordlength") {
    kind.type.word_length = whole_argument(call, at + 1, "the word length");
  } else if (name == "fractionlength") {
    kind.type.fraction_length = whole_argument(call, at + 1, "the fraction length");
    kind.has_scaling = true;
  } else if (name == "numerictype") {
    const FiClass given = fi_argument(call, at + 1, Role::Numerictype);
    kind.type = given.type;
    kind.has_scaling = given.has_scaling;
  } else if (name == "datatypemode" || name == "datatype" || name == "scaling") {
    choice<int>(call, at,
                {name == "datatype"  ? "Fixed"
                 : name == "scaling" ? "BinaryPoint"
                                     : "Fixed-point: binary point scaling"});
  } else {
    return false;
  }
  return true;
}

bool set_in_fimath(Call& call, size_t at, Fimath& rules) {
  std::string name = call.option(at);
  Fimath::Precision* precision = take_precision(name, rules);
  if (precision && name == "mode") {
    precision->mode = choice<Fimath::Mode>(call, at, kModes);
  } else if (precision && (name == "wordlength" || name == "fractionlength")) {
    (name == "wordlength" ? precision->word_length : precision->fraction_length) =
        whole_argument(call, at + 1, "this length");
  } else if (name == "roundingmethod" || name == "roundmode") {
    rules.rounding = choice<fixed::Rounding>(call, at, kRoundings, kOldRoundings);
  } else if (name == "overflowaction" || name == "overflowmode") {
    rules.overflow = choice<fixed::Overflow>(call, at, kOverflows);
  } else if (name == "castbeforesum") {
    rules.casts_before_sum = whole_argument(call, at + 1, "CastBeforeSum") != 0;
  } else if (name == "fimath") {
    rules = fi_argument(call, at + 1, Role::Fimath).rules();
  } else {
    // These limits only make MATLAB raise an error at a longer word, so they are accepted and ignored.
    return name == "maxsumwordlength" || name == "maxproductwordlength";
  }
  return true;
}

template <typename Choice>
Tensor spelt(const Spellings& spellings, Choice which) {
  return Tensor::of_text(spellings[static_cast<size_t>(which)]);
}

std::optional<Tensor> property_of_type(const FiClass& kind, const std::string& name) {
  if (name == "signed") return Scalar::logical(kind.type.is_signed);
  if (name == "signedness") return spelt(kSignedness, kind.type.is_signed);
  if (name == "wordlength") return Scalar::number(kind.type.word_length);
  if (name == "fractionlength" && kind.has_scaling) return Scalar::number(kind.type.fraction_length);
  return std::nullopt;
}

std::optional<Tensor> property_of_fimath(Fimath rules, std::string name) {
  if (name == "roundingmethod" || name == "roundmode")
    return spelt(name == "roundmode" ? kOldRoundings : kRoundings, rules.rounding);
  if (name == "overflowaction" || name == "overflowmode")
    return spelt(name == "overflowmode" ? kOldOverflows : kOverflows, rules.overflow);
  if (name == "castbeforesum") return Scalar::logical(rules.casts_before_sum);
  const Fimath::Precision* precision = take_precision(name, rules);
  if (!precision) return std::nullopt;
  if (name == "mode") return spelt(kModes, precision->mode);
  if (name == "wordlength") return Scalar::number(precision->word_length);
  return name == "fractionlength" ? std::optional<Tensor>(Scalar::number(precision->fraction_length))
                                  : std::nullopt;
}

[[noreturn]] void refuse_property(const std::string& name, const FiClass& kind) {
  refuse("fi-unsupported",
         fmt::format("the property '{}' of {} is not supported", name, Class::of(kind, false).name()),
         "docs/fixed-point.md lists those that are.");
}

}  // namespace

int whole_argument(Call& call, size_t at, const std::string& what) {
  constexpr double kLargest = 1 << 16;
  if (call.arguments[at].kind.is_text) call.unsupported();
  const double number = call.target.to_constant(without_fi(call.arguments[at]), what);
  if (number != std::floor(number) || std::abs(number) > kLargest)
    refuse("fi-word",
           fmt::format("{} is {}, where a whole number of up to {} is needed", what, number, kLargest));
  return static_cast<int>(number);
}

Tensor setting_of(const FiClass& kind, Role role) {
  FiClass setting{.role = role};
  if (role == Role::Fimath) {
    setting.fimath = kind.rules();
  } else {
    setting = setting.with(kind.type);
    setting.has_scaling = kind.has_scaling;
  }
  return Class::of(setting, false).element([](size_t, const Type& type) { return make_constant(type); });
}

void set_property(Call& call, size_t at, FiClass& kind) {
  if (at + 1 >= call.arguments.size() || !call.arguments[at].kind.is_text) call.unsupported();
  if (kind.role != Role::Fimath && set_in_type(call, at, kind)) return;
  if (call.option(at) == "fimath") {
    kind.may_lack_fimath = false;
    kind.fimath.reset();
    if (call.arguments[at + 1].count().is(0)) return;
  }
  Fimath rules = kind.rules();
  if (kind.role == Role::Numerictype || !set_in_fimath(call, at, rules))
    refuse_property(call.arguments[at].text().value(), kind);
  kind.fimath = rules;
}

Tensor property_of(Target& target, const Tensor& value, const std::string& name) {
  const FiClass& kind = *value.kind.fi;
  const std::string key = lowered(name);
  if (kind.role == Role::Number && (key == "numerictype" || key == "fimath"))
    return setting_of(kind, key == "fimath" ? Role::Fimath : Role::Numerictype);
  if (kind.role == Role::Number && (key == "int" || key == "data" || key == "double"))
    return call_builtin(key == "int" ? "storedInteger" : "double", target, {value}, 1)[0];
  std::optional<Tensor> found = kind.role == Role::Fimath ? std::nullopt : property_of_type(kind, key);
  if (!found && kind.role != Role::Numerictype) found = property_of_fimath(kind.rules(), key);
  if (!found) refuse_property(name, kind);
  return *found;
}

}  // namespace kpnc::matlab
