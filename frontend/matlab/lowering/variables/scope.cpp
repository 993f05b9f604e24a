// Reading, assigning and storing whole variables.
#include "frontend/matlab/lowering/variables/scope.hpp"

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

}  // namespace

const Local* Scope::find(const std::string& name) const { return find_in(locals, name); }

Tensor Scope::read(const std::string& name) {
  const Local& local = locals.at(name);
  // For a stored variable of a Program, the dataflow analysis reports a read before the first write.
  if (!local.home || target_.has_regions())
    target_.require(local.is_defined, fmt::format("'{}' has no value here", name));
  if (local.value.container) return gather(name, Members::Checked);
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

void Scope::move_to(const std::string& name, const Storage& home) {
  const Layout& layout = home.layout;
  const Local before = locals[name];
  if (before.home && before.home->real == home.real) return;
  std::optional<std::vector<Write>> pending = std::exchange(pending_, std::nullopt);
  // A move is not a read of the user's, so it must not complain of a missing value.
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

}  // namespace kpnc::matlab
