#include "frontend/matlab/lowering/variables/local.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace kpnc::matlab {
namespace {

// Whether all elements of the value are one double constant, which the type holds exactly.
bool fits(const Tensor& value, const Type& type) {
  if (!value.uniform || value.kind.type != Kind::F64) return false;
  return convert(Scalar::number(*value.uniform), type).constant() == value.uniform;
}

}  // namespace

const Local* find_in(const Locals& locals, const std::string& name) {
  const auto found = locals.find(name);
  return found == locals.end() ? nullptr : &found->second;
}

Tensor contents(const StorageType& stored, const Shape& shape) {
  Tensor value(Scalar::number(0), shape);
  value.kind = stored.layout.kind;
  value.uniform.reset();
  value.has_uncertain_class = stored.has_uncertain_class;
  return value;
}

bool is_void(const Tensor& value) {
  return value.has_elements() && value.kind == Class{} && holds(have_same_shape(value.shape, {0, 0}));
}

bool have_common_type(const Tensor& a, const Tensor& b) {
  if (a.kind.fi && b.kind.fi) return common_class(*a.kind.fi, *b.kind.fi).has_value();
  return (!a.kind.fi && !b.kind.fi) || is_void(a) || is_void(b);
}

Layout natural_layout(Target& target, const Local& local) {
  return local.home ? local.home->layout : target.layout_for(local.value.kind, local.value.shape);
}

StorageType common_storage_type(Target& target, const std::string& name, const Local& a, const Local& b,
                                const std::optional<Shape>& shape) {
  const Tensor& x = a.value;
  const Tensor& y = b.value;
  Class kind = is_void(x) ? y.kind : x.kind;
  bool is_uncertain = x.has_uncertain_class || y.has_uncertain_class;
  if (!have_common_type(x, y)) {
    refuse("class-varies",
           fmt::format("'{}' is {} on one path and {} on another{}", name, x.kind.description(),
                       y.kind.description(),
                       x.kind.description() == y.kind.description() ? ", and the fimaths differ" : ""),
           fmt::format("Give it a fi type once, and keep that by assigning it as {}(:) = ...", name));
  }
  if (x.kind.fi && y.kind.fi) {
    kind = Class::of(*common_class(*x.kind.fi, *y.kind.fi), x.kind.is_complex || y.kind.is_complex);
  } else if (!is_void(x) && !is_void(y)) {
    kind = {x.kind.type, x.kind.is_text && y.kind.is_text, x.kind.is_complex || y.kind.is_complex,
            x.kind.may_be_logical_or_text || y.kind.may_be_logical_or_text};
    const auto counts_as_double = [](const Class& k) {
      return k.is_text || k.type == Kind::Bool || k.type == Kind::F64;
    };
    if (x.kind.type != y.kind.type || x.kind.is_text != y.kind.is_text) {
      const bool is_plain = counts_as_double(x.kind) && counts_as_double(y.kind);
      is_uncertain |= !is_plain;
      kind.may_be_logical_or_text = is_plain;
      kind.type = is_plain               ? Kind::F64
                  : fits(x, y.kind.type) ? y.kind.type
                  : fits(y, x.kind.type) ? x.kind.type
                                         : Kind::F64;
      const auto is_long = [](const Type& type) {
        return type.kind == Kind::Opaque || (type.is_integer() && type.bits() == 64);
      };
      if (kind.type == Kind::F64 && (is_long(x.kind.type) || is_long(y.kind.type)))
        throw UncertainClass(target.here);
    }
  }
  const Layout first = natural_layout(target, a);
  const Layout second = natural_layout(target, b);
  if (shape && !first.is_growable && !second.is_growable)
    return {target.layout_for(kind, *shape), is_uncertain};
  Layout layout{kind, Shape(std::max(first.shape.size(), second.shape.size()), Index::kUnbounded), true};
  const auto room_in = [&](const Layout& one, size_t at) {
    return target.room_for(at < one.shape.size() ? one.shape[at] : 1);
  };
  for (size_t at = 0; at < layout.shape.size(); ++at)
    layout.shape[at] = max(room_in(first, at), room_in(second, at));
  return {layout, is_uncertain};
}

}  // namespace kpnc::matlab
