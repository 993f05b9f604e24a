// Whole variables.
#include "frontend/matlab/lowering/scope.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/matlab/syntax/paths.hpp"
#include "frontend/matlab/targets/step_target.hpp"

namespace kpnc::matlab {
namespace {

constexpr int64_t kLargestTable = 256;

bool has_room(const Index& capacity, const Index& extent) {
  return capacity.most() >= std::min(extent.most(), StepTarget::kDefaultCapacity);
}

// Whether all its elements are one constant that the type holds exactly.
bool fits(const Tensor& value, const Type& type) {
  if (!value.uniform || value.kind.type != Kind::F64) return false;
  return convert(Scalar::number(*value.uniform), type).constant() == value.uniform;
}

}  // namespace

Tensor contents(const Form& form, const Shape& shape) {
  Tensor value(Scalar::number(0), shape);
  value.kind = form.layout.kind;
  value.uniform.reset();
  value.has_uncertain_class = form.has_uncertain_class;
  return value;
}

bool is_void(const Tensor& value) {
  return value.has_elements() && value.kind == Class{} && holds(have_same_shape(value.shape, {0, 0}));
}

bool have_common_type(const Tensor& a, const Tensor& b) {
  if (a.kind.fi && b.kind.fi) return common_class(*a.kind.fi, *b.kind.fi).has_value();
  return (!a.kind.fi && !b.kind.fi) || is_void(a) || is_void(b);
}

const Local* find_in(const Locals& locals, const std::string& name) {
  const auto found = locals.find(name);
  return found == locals.end() ? nullptr : &found->second;
}

const Local* Scope::find(const std::string& name) const { return find_in(locals, name); }

Tensor Scope::read(const std::string& name) {
  const Local& local = locals.at(name);
  // In a Program, the dataflow finds what is read from a home too early.
  if (!local.home || target_.has_regions())
    target_.require(local.is_defined, fmt::format("'{}' has no value here", name));
  if (local.value.container) return gather(name, [&](const std::string& member) { return read(member); });
  return value_of(local);
}

Tensor Scope::read_or_empty(const std::string& name) {
  const Local* local = find(name);
  return !local ? Tensor() : local->home && local->home->layout.is_growable ? value_of(*local) : read(name);
}

Tensor Scope::value_of(const Local& local) {
  if (!local.home) return local.value;
  Shape shape = local.value.shape;
  if (local.home->layout.is_growable) {
    for (Index& extent : shape) extent = extent.simplified();
  }
  Tensor value = target_.view(*local.home, shape);
  value.has_uncertain_class = local.value.has_uncertain_class;
  value.realness = local.value.realness;
  return value;
}

void Scope::adopt(const std::string& name, const Storage& storage) {
  homes.emplace(name, storage);
  locals[name] = {target_.view(storage, storage.layout.shape), storage};
}

Storage Scope::allocate(const std::string& name, const Layout& layout) {
  return target_.allocate(is_users_ || !target_.has_regions() ? name : kUnnamed, layout);
}

Storage Scope::home_for(const std::string& name, const Layout& layout) {
  if (is_lazy_) return allocate(name, layout);
  if (const Local* local = find(name); local && local->home && is_same_layout(local->home->layout, layout))
    return *local->home;
  for (auto [home, end] = homes.equal_range(name); home != end; ++home) {
    if (is_same_layout(home->second.layout, layout)) return home->second;
  }
  return homes.emplace(name, allocate(name, layout))->second;
}

std::optional<Layout> Scope::present_room(const std::string& name, const Class& kind,
                                          const Shape& shape) const {
  const Local* local = find(name);
  if (!local || !local->home) return std::nullopt;
  const Layout& layout = local->home->layout;
  const bool will_do =
      layout.is_growable && layout.kind == kind && layout.shape.size() >= shape.size() &&
      std::equal(shape.begin(), shape.end(), layout.shape.begin(),
                 [](const Index& extent, const Index& capacity) { return has_room(capacity, extent); });
  return will_do ? std::optional(layout) : std::nullopt;
}

bool Scope::keeps_unstored(const std::string& name, const Tensor& value) {
  if (!value.closure && !is_lazy_) {
    if (value.effort.reads > 0) return false;
    const bool is_simple = !value.effort.is_computed || (value.is_scalar() && value.at({}).ratio);
    if (!is_simple && !traced_.contains(name)) {
      const auto constants = value.constants(kLargestTable);
      if (constants)
        locals[name] = {.value = Tensor::table(value.kind, value.shape, *constants).with(value.realness),
                        .assigned_at = target_.here};
      return constants.has_value();
    }
  }
  locals[name] = {.value = value, .assigned_at = target_.here};
  return true;
}

void Scope::assign(const std::string& name, const Tensor& value) {
  if (value.container || is_optional(name) || !names_inside(locals, name).empty())
    return assign_whole(name, value);
  if (keeps_unstored(name, value)) return;
  const std::optional<Layout> room =
      value.is_scalar() ? std::nullopt : present_room(name, value.kind, value.shape);
  store(name, value, home_for(name, room ? *room : target_.layout_for(value.kind, value.shape)));
}

void Scope::store(const std::string& name, const Tensor& value, const Storage& home) {
  const Layout& layout = home.layout;
  Local local{value, home};
  local.value.kind = layout.kind;
  if (!value.kind.is_complex) local.value.realness = Realness::Real;
  if (value.is_scalar() && !layout.is_growable) {
    write({*local.home, Subscripts(layout.shape.size(), 1), value.at({})});
  } else {
    local.value.shape = target_.write_all(*local.home, value);
  }
  locals[name] = local;
}

void Scope::write(const Write& write) {
  const Write exact{write.storage, write.subscripts, converted(write.value, write.storage.layout.kind)};
  if (pending_) return pending_->push_back(exact);
  target_.store({exact});
}

void Scope::together(const Target::Action& assignments, const std::vector<ExprPtr>& calls) {
  pending_.emplace();
  assignments();
  const std::vector<Write> writes = *std::exchange(pending_, std::nullopt);
  if (!writes.empty() || !calls.empty()) target_.store(writes, calls);
}

void Scope::settle(const std::string& name, const Storage& home) {
  const Layout& layout = home.layout;
  const Local before = locals[name];
  if (before.home && before.home->real == home.real) return;
  std::optional<std::vector<Write>> pending = std::exchange(pending_, std::nullopt);
  // It is only moved, so it need not have a value.
  locals[name].is_defined = true;
  Tensor value = before.home ? read(name) : before.value;
  value.uniform = before.value.uniform;
  const Location here = target_.here;
  if (!before.home && before.assigned_at.file) target_.here = before.assigned_at;
  target_.branch(before.is_defined.possible(), [&] { store(name, value, home); });
  target_.here = here;
  Local& after = locals[name];
  after.home = home;
  after.value.kind = layout.kind;
  after.is_defined = before.is_defined;
  if (pending && before.home) {
    for (Write& write : *pending) {
      if (write.storage.real != before.home->real) continue;
      write = {*after.home, write.subscripts, converted(write.value, layout.kind)};
      write.subscripts.resize(layout.shape.size(), 1);
    }
  }
  pending_ = pending;
}

Layout Scope::natural_layout(const Local& local) {
  return local.home ? local.home->layout : target_.layout_for(local.value.kind, local.value.shape);
}

Form Scope::common_form(const std::string& name, const Local& a, const Local& b,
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
        throw UncertainClass(target_.here);
    }
  }
  const Layout first = natural_layout(a);
  const Layout second = natural_layout(b);
  if (shape && !first.is_growable && !second.is_growable)
    return {target_.layout_for(kind, *shape), is_uncertain};
  Layout layout{kind, Shape(std::max(first.shape.size(), second.shape.size()), Index::kUnbounded), true};
  const auto room_in = [&](const Layout& one, size_t at) {
    return target_.room_for(at < one.shape.size() ? one.shape[at] : 1);
  };
  for (size_t at = 0; at < layout.shape.size(); ++at)
    layout.shape[at] = max(room_in(first, at), room_in(second, at));
  return {layout, is_uncertain};
}

}  // namespace kpnc::matlab
