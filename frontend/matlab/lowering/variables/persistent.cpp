#include "frontend/matlab/lowering/variables/persistent.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/lowering/frame.hpp"
#include "frontend/matlab/lowering/variables/outlines.hpp"
#include "frontend/matlab/syntax/paths.hpp"
#include "frontend/matlab/targets/region_target.hpp"

namespace kpnc::matlab {
namespace {

bool is_same_type(const PersistentType& a, const PersistentType& b) {
  return is_same_layout(a.layout, b.layout) && a.has_uncertain_class == b.has_uncertain_class &&
         a.extents == b.extents;
}

Local local_in(const PersistentType& stored, const Storage& storage) {
  Shape shape;
  for (size_t at = 0; at < stored.extents.size(); ++at)
    shape.push_back(stored.extents[at] ? *stored.extents[at] : DynamicTarget::recorded_extent(storage, at));
  return {contents({stored.layout, stored.has_uncertain_class}, shape), storage};
}

}  // namespace

void PersistentVariables::allocate(const Decisions& decisions, Target& target) {
  for (const auto& [key, stored] : decisions.persistent) {
    auto& regions = dynamic_cast<RegionTarget&>(target);
    kept_[key] = {regions.allocate_persistent(key.second, stored.layout),
                  regions.allocate_persistent(kUnnamed, {{Kind::Bool}, {1, 1}})};
  }
}

void PersistentVariables::declare(CallFrame& frame, const std::string& name) const {
  if (!frame.target.has_regions())
    throw NotStatic("global-state", frame.target.here, fmt::format("'{}' lasts from call to call", name));
  if (std::ranges::count(frame.session.callers, frame.callee.routine, &Caller::routine) > 1) {
    refuse("global-state", fmt::format("{} has persistent variables and calls itself", frame.routine().name),
           "Pass them in as arguments, and return them as results.");
  }
  // Until an attempt has found its type, the variable is [], as in the kernel's first call.
  frame.scope.share(name, Tensor());
  for (const auto& [key, outline] : frame.session.decisions.persistent_outlines) {
    if (key.first != frame.callee.routine || root_of(key.second) != name) continue;
    frame.scope.locals[key.second] = {outline};
    frame.scope.mark_maybe_missing(key.second);
  }
  for (const auto& [key, storage] : kept_) {
    if (key.first != frame.callee.routine || root_of(member_of_flag(key.second).value_or(key.second)) != name)
      continue;
    frame.scope.mark_maybe_missing(key.second);
    frame.scope.homes.emplace(key.second, storage.value);
    frame.scope.locals[key.second] = local_in(frame.session.decisions.persistent.at(key), storage.value);
  }
}

std::optional<Condition> PersistentVariables::is_empty(CallFrame& frame, const std::string& name) const {
  const auto found = kept_.find({frame.callee.routine, name});
  if (found == kept_.end() || !frame.routine().set_when_read.contains(name) || !frame.scope.find(name))
    return std::nullopt;
  return !is_nonzero(frame.target.load(found->second.is_set, {1, 1})) ||
         frame.scope.read(name).is_empty().simplified();
}

void PersistentVariables::mark_as_set(CallFrame& frame, const Names& names) const {
  for (const std::string& name : names) {
    const auto found = kept_.find({frame.callee.routine, name});
    if (found != kept_.end()) frame.target.store({{found->second.is_set, {1, 1}, Scalar::logical(true)}});
  }
}

PersistentType PersistentVariables::widened_type(CallFrame& frame, const std::string& name,
                                                 const Local& end) const {
  const PersistentKey key{frame.callee.routine, name};
  const auto known = frame.session.decisions.persistent.find(key);
  const bool is_known = known != frame.session.decisions.persistent.end();
  Local start = is_known ? local_in(known->second, kept_.at(key).value) : end;
  if (is_known) start.value.uniform = known->second.first_value;
  const StorageType both = common_storage_type(frame.target, name, start, end, std::nullopt);
  // The members of a struct are read only once its flag says that they have values.
  const bool is_set_when_read = parent_of(name)
                                    ? !frame.session.decisions.persistent_outlines.contains(key)
                                    : member_of_flag(name) || frame.routine().set_when_read.contains(name);
  PersistentType stored{both.layout, both.has_uncertain_class, {}, start.value.uniform};
  for (size_t at = 0; at < stored.layout.shape.size(); ++at) {
    const std::optional<int64_t> extent = end.value.extent(at).constant();
    const bool is_kept = is_set_when_read && extent == start.value.extent(at).constant();
    stored.extents.push_back(is_kept ? extent : std::nullopt);
  }
  if (std::ranges::count(stored.extents, std::optional<int64_t>()) == 0)
    stored.layout = {stored.layout.kind, end.value.shape};
  stored.extents.resize(stored.layout.shape.size());
  if (is_known && stored.layout.kind != known->second.layout.kind) stored.first_value.reset();
  return stored;
}

bool PersistentVariables::save(CallFrame& frame, const std::string& name) const {
  const PersistentKey key{frame.callee.routine, name};
  const Local* end = frame.scope.find(name);
  Decisions& decisions = frame.session.decisions;
  const auto known = decisions.persistent.find(key);
  if (!end || (known == decisions.persistent.end() && is_void(end->value) && !parent_of(name))) return false;
  const auto outline = decisions.persistent_outlines.find(key);
  const bool has_changed = outline != decisions.persistent_outlines.end() && outline->second.container
                               ? !have_one_outline(outline->second, end->value)
                               : known != decisions.persistent.end() && end->value.container;
  if (end->value.closure || has_changed ||
      (end->value.container && !parent_of(name) && !is_one_struct(end->value))) {
    refuse("class-varies",
           fmt::format("the persistent variable '{}' is {}{}", name, described(end->value),
                       has_changed ? " here, and something else at the start of the call" : ""),
           "Make it anew in each call, or keep its members in a struct whose fields stay the same.");
  }
  if (end->value.container || (known == decisions.persistent.end() && is_void(end->value))) {
    if (!parent_of(name)) frame.scope.make_optional(name);
    if (outline != decisions.persistent_outlines.end() && is_one_struct(outline->second) &&
        !outline->second.container->has_uncertain_order) {
      outline->second = joined_outline({outline->second}, *end).value;
      return outline->second.container->has_uncertain_order;
    }
    return !frame.target.is_trial &&
           decisions.persistent_outlines.emplace(key, end->value.container ? end->value : Tensor()).second;
  }
  const PersistentType stored = widened_type(frame, name, *end);
  if (known != decisions.persistent.end() && is_same_type(stored, known->second)) {
    frame.scope.move_to(name, kept_.at(key).value);
    return false;
  }
  if (!frame.target.is_trial) decisions.persistent[key] = stored;
  return !frame.target.is_trial;
}

void PersistentVariables::leave_function(CallFrame& frame) const {
  bool is_revised = false;
  for (const std::string& name : affected_names(frame.routine().persistent, frame.scope.locals))
    is_revised |= save(frame, name);
  if (is_revised) throw Restart{};
}

}  // namespace kpnc::matlab
