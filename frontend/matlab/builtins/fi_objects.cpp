// fi, numerictype and fimath, and conversions to and from fi.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "frontend/matlab/builtins/fi.hpp"
#include "frontend/matlab/values/fi_scalar.hpp"

namespace kpnc::matlab {
namespace {

using Role = FiClass::Role;

bool has_role(const Tensor& value, Role role) { return value.kind.fi && value.kind.fi->role == role; }

// The longest fraction at which a real constant other than zero does not overflow.
int longest_fraction(const Scalar& x, const FiClass& kind) {
  const double near = convert(x, Kind::F64).constant().value();
  if (!std::isfinite(near))
    refuse("fi-unsupported", "Inf and NaN have no best precision", "Give the fraction length too.");
  const fixed::FixedNumber number = x.type().is_float() ? fixed::FixedNumber::constant(near) : exact_value(x);
  fixed::Quantiser trial = kind.with({kind.type.is_signed, kind.type.word_length, 0}).quantiser();
  int fraction = kind.type.word_length - std::ilogb(near) + 1;
  while (!is_zero(quantise(number.scaled(fraction), trial).overflowed)) --fraction;
  return fraction;
}

// Reads "s, w, f", or the start of that, from argument `at` on. Returns where they end.
size_t read_lengths(Call& call, size_t at, FiClass& kind) {
  const size_t first = at;
  for (; at < call.arguments.size() && !call.arguments[at].kind.is_text &&
         (!call.arguments[at].kind.fi || has_role(call.arguments[at], Role::Number));
       ++at) {
    if (at == first) {
      kind.type.is_signed = whole_argument(call, at, "the signedness") != 0;
    } else if (at == first + 1) {
      kind.type.word_length = whole_argument(call, at, "the word length");
      kind.has_scaling = false;
    } else if (at == first + 2) {
      if (at + 1 < call.arguments.size() && call.arguments[at + 1].kind == Class{})
        refuse("fi-unsupported", "a fi with a slope and a bias is not supported",
               "Give it a fraction length.");
      kind.type.fraction_length = whole_argument(call, at, "the fraction length");
      kind.has_scaling = true;
    } else {
      call.unsupported();
    }
  }
  return at;
}

// Reads name-value pairs, fimaths and numerictypes from argument `at` on. A later one overrides an earlier.
void read_settings(Call& call, size_t at, FiClass& kind) {
  for (; at < call.arguments.size(); at += 2) {
    const auto place = call.arguments.begin() + static_cast<ptrdiff_t>(at);
    if (has_role(*place, Role::Fimath) || has_role(*place, Role::Numerictype))
      call.arguments.insert(place,
                            Tensor::of_text(has_role(*place, Role::Fimath) ? "fimath" : "numerictype"));
    set_property(call, at, kind);
  }
}

Values make_fi(Call& call) {
  if (call.arguments.empty() || call.arguments[0].kind.is_text ||
      has_role(call.arguments[0], Role::Numerictype))
    call.arguments.insert(call.arguments.begin(), Tensor());
  const Tensor value = call.arguments[0];
  if (value.kind.type == Kind::F32 && call.arguments.size() == 1)
    refuse("fi-unsupported", "a fi that holds a single is not supported",
           "Give it a word length, as in fi(x, 1, 16, 12).");
  // A fi or an integer keeps whatever the call does not name.
  FiClass kind{.has_scaling = !value.kind.type.is_float()};
  if (kind.has_scaling) kind = value.kind.fi ? fi_argument(call, 0) : FiClass{as_fixed_type(value.kind.type)};
  const size_t first_setting = read_lengths(call, 1, kind);
  read_settings(call, first_setting, kind);
  if (!kind.has_scaling)
    kind.type.fraction_length =
        best_fraction(call, value, kind, "Give the fraction length too, as in fi(x, 1, 16, 12).");
  if (first_setting < 4 && call.arguments.size() < 3 && value.has_uncertain_class)
    throw UncertainClass(call.target.here);
  kind.has_scaling = true;
  return {to_fi(value, kind.with(kind.type))};
}

Values make_numerictype(Call& call) {
  FiClass kind{.role = Role::Numerictype};
  const bool copies = !call.arguments.empty() && call.arguments[0].kind.fi;
  const std::optional<Class> named = call.arguments.size() == 1 ? class_named(call.option(0)) : std::nullopt;
  if (named && named->type.is_integer() && !named->is_text)
    return {setting_of({as_fixed_type(named->type)}, Role::Numerictype)};
  if (copies) {
    if (has_role(call.arguments[0], Role::Fimath)) call.unsupported();
    kind = *setting_of(*call.arguments[0].kind.fi, Role::Numerictype).kind.fi;
  }
  // numerictype(1) has no scaling, but numerictype() has.
  if (!copies && !call.arguments.empty() && !call.arguments[0].kind.is_text) kind.has_scaling = false;
  read_settings(call, copies ? 1 : read_lengths(call, 0, kind), kind);
  return {setting_of(kind, Role::Numerictype)};
}

Values make_fimath(Call& call) {
  FiClass kind{.role = Role::Fimath};
  const bool is_of_fi = !call.arguments.empty() && has_role(call.arguments[0], Role::Number);
  if (is_of_fi) kind.fimath = call.arguments[0].kind.fi->rules();
  read_settings(call, is_of_fi ? 1 : 0, kind);
  return {setting_of(kind, Role::Fimath)};
}

// internal_with_property(x, name, value) is x after x.name = value.
Values with_property(Call& call) {
  const Tensor& value = call.arguments[0];
  if (!value.kind.fi) {
    refuse("bad-field",
           fmt::format("'{}' is assigned as a property, of what is no fi, numerictype or fimath",
                       call.arguments[1].text().value()),
           "If it is a struct, give anything else another name.");
  }
  FiClass kind = *value.kind.fi;
  if (kind.role == Role::Number && call.option(1) == "data") return {to_fi(call.arguments[2], kind)};
  if (kind.role == Role::Number && call.option(1) == "int") {
    const FiClass whole = kind.with({kind.type.is_signed, kind.type.word_length, 0});
    return call_builtin("reinterpretcast", call.target,
                        {to_fi(call.arguments[2], whole), setting_of(kind, Role::Numerictype)}, 1);
  }
  set_property(call, 1, kind);
  if (kind.role != Role::Number) return {setting_of(kind, kind.role)};
  if (kind.type != value.kind.fi->type)
    refuse("fi-unsupported", "the type of a fi cannot be changed",
           "Make a new one, as in x = fi(x, 1, 16, 12).");
  return {to_fi(value, kind)};
}

// Converts the value to the class of the last argument, as in cast(x, 'like', y).
Tensor like_last(Call& call, const Tensor& value) {
  const Class& model = call.arguments.back().kind;
  if (model.fi) fi_argument(call, call.arguments.size() - 1);
  return converted(value, {.type = model.type,
                           .is_text = model.is_text,
                           .is_complex = value.kind.is_complex || (model.fi && model.is_complex),
                           .fi = model.fi});
}

Values cast(Call& call) {
  if (call.option(1) == "like" && call.arguments.size() == 3) return {like_last(call, call.arguments[0])};
  if (call.arguments.size() != 2 || !class_named(call.option(1))) call.unsupported();
  return call_builtin(call.option(1), call.target, {call.arguments[0]}, 1);
}

Values filled(Call& call) {
  Values sizes = call.arguments;
  const bool is_like = sizes.size() >= 2 && call.option(sizes.size() - 2) == "like";
  if (is_like) sizes.resize(sizes.size() - 2);
  for (Tensor& size : sizes) size = without_fi(size);
  const Tensor plain = call_builtin(call.name, call.target, sizes, 1)[0];
  return {is_like ? like_last(call, plain) : plain};
}

Values stored_integer(Call& call) {
  const FiClass kind = fi_argument(call, 0);
  if (kind.type.part_types().size() > 1) {
    refuse("fi-word", fmt::format("no integer class holds the {} bits of this fi", kind.type.word_length),
           "Take it in pieces, from bitsliceget.");
  }
  return {elementwise(call.target, call.arguments, [](const std::vector<Scalar>& x, const RunTimeCheck&) {
    return Scalar::of(x[0].real, x[0].imaginary);
  })};
}

Values reinterpret(Call& call) {
  Tensor value = call.arguments[0];
  if (!value.kind.fi && !value.kind.type.is_integer()) call.unsupported();
  const FiClass from = value.kind.fi ? fi_argument(call, 0) : FiClass{as_fixed_type(value.kind.type)};
  const FiClass given = fi_argument(call, 1, Role::Numerictype);
  if (given.type.word_length != from.type.word_length || !given.has_scaling) {
    refuse("fi-word",
           fmt::format("reinterpretcast of {} bits needs a type of as many, with a fraction length",
                       from.type.word_length),
           "Change the word length first, with fi(...) or bitsliceget.");
  }
  return {elementwise(call.target, {value},
                      [to = from.with(given.type)](const std::vector<Scalar>& x, const RunTimeCheck&) {
                        return by_parts(x[0], [&](const Scalar& part) {
                          return as_fi(reinterpreted(exact_value(part).integer, to.type), to);
                        });
                      })};
}

}  // namespace

FiClass fi_argument(const Call& call, size_t at, Role role) {
  const Tensor& value = call.arguments[at];
  if (!has_role(value, role)) {
    refuse("fi-word", fmt::format("{} needs a {} here, and is given {}",
                                  call.name.starts_with("internal_") ? "this" : call.name,
                                  role == Role::Number   ? "fi"
                                  : role == Role::Fimath ? "fimath"
                                                         : "numerictype",
                                  value.kind.description()));
  }
  return *value.kind.fi;
}

Tensor to_fi(const Tensor& value, const FiClass& kind) {
  return converted(value, Class::of(kind, value.kind.is_complex));
}

int best_fraction(Call& call, const Tensor& value, const FiClass& kind, const std::string& way_out) {
  const auto constants = value.count().is(0)                        ? std::vector<Scalar>()
                         : value.uniform && value.effort.reads == 0 ? std::vector{value.at({})}
                                                                    : value.constants(kMostWeighedConstants);
  if (!constants) {
    const std::string what = "the fraction length here depends on a value, which is not known when compiling";
    call.target.for_each(
        value.shape, [&](const Subscripts& point) { call.target.try_to_make_static(value.at(point).real); });
    throw NotStatic("not-constant", call.target.here, what, way_out);
  }
  std::optional<int> best;
  for (const Scalar& element : *constants) {
    for (const Scalar& part : {real_part(element), imaginary_part(element)}) {
      // In an unsigned type a negative number overflows at any fraction.
      if (holds(compare(kind.type.is_signed ? Op::Eq : Op::Le, part, Scalar::number(0)))) continue;
      const int own = longest_fraction(part, kind);
      best = std::min(best.value_or(own), own);
    }
  }
  return best.value_or(kind.type.word_length - kind.type.is_signed);
}

void add_fi_objects(Builtins& builtins) {
  builtins["fi"] = {.fewest_arguments = 0, .most_arguments = kAnyNumber, .apply = make_fi, .takes_fi = true};
  builtins["numerictype"] = {
      .fewest_arguments = 0, .most_arguments = kAnyNumber, .apply = make_numerictype, .takes_fi = true};
  builtins["fimath"] = {
      .fewest_arguments = 0, .most_arguments = kAnyNumber, .apply = make_fimath, .takes_fi = true};
  builtins["internal_with_property"] = {
      .fewest_arguments = 3, .most_arguments = 3, .apply = with_property, .takes_fi = true};
}

void add_fi_casts(Builtins& methods) {
  for (const char* name : {"double", "single", "logical", "int8", "uint8", "int16", "uint16", "int32",
                           "uint32", "int64", "uint64"}) {
    methods[name] = {1, 1, [](Call& call) {
                       Class kind = *class_named(call.name);
                       kind.is_complex = call.arguments[0].kind.is_complex && kind.type != Kind::Bool;
                       return Values{converted(call.arguments[0], kind)};
                     }};
  }
  methods["cast"] = {2, 3, cast};
  methods["zeros"] = methods["ones"] = methods["true"] = methods["false"] = {1, kAnyNumber, filled};
  methods["storedInteger"] = methods["int"] = {1, 1, stored_integer};
  methods["reinterpretcast"] = {2, 2, reinterpret};
  methods["isreal"] = {
      1, 1, [](Call& call) { return Values{Scalar::logical(!call.arguments[0].kind.is_complex)}; }};
  methods["isfimathlocal"] = {1, 1, [](Call& call) {
                                const FiClass kind = fi_argument(call, 0);
                                kind.rules();
                                return Values{Scalar::logical(kind.fimath.has_value())};
                              }};
  methods["get"] = {2, 2, [](Call& call) {
                      if (!call.arguments[0].kind.fi) call.unsupported();
                      return Values{property_of(call.target, call.arguments[0], call.option(1))};
                    }};
}

}  // namespace kpnc::matlab
