// Persistent variables. Inside a call they are variables like any other, which start in lasting storage and
// are moved back there at its end. The form of that storage has to fit what every call leaves.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/lowering/lowering.hpp"
#include "frontend/matlab/syntax/paths.hpp"
#include "frontend/matlab/targets/dynamic_target.hpp"

namespace kpnc::matlab {
namespace {

bool is_same_form(const LastingForm& a, const LastingForm& b) {
  return is_same_layout(a.layout, b.layout) && a.has_uncertain_class == b.has_uncertain_class &&
         a.extents == b.extents;
}

Local local_in(const LastingForm& form, const Storage& storage) {
  Shape shape;
  for (size_t at = 0; at < form.extents.size(); ++at)
    shape.push_back(form.extents[at] ? *form.extents[at] : DynamicTarget::recorded_extent(storage, at));
  return {contents({form.layout, form.has_uncertain_class}, shape), storage};
}

}  // namespace

void Lowering::declare_persistent(const std::string& name) {
  if (!target_.has_regions())
    throw NotStatic("global-state", target_.here, fmt::format("'{}' lasts from call to call", name));
  if (std::ranges::count(session_.callers, callee_.routine, &Caller::routine) > 1) {
    refuse("global-state", fmt::format("{} has persistent variables and calls itself", callee_.routine->name),
           "Pass them in as arguments, and return them as results.");
  }
  // Until its form is known, this is the first call.
  scope_.share(name, Tensor());
  for (const auto& [key, outline] : session_.decisions.persistent_outlines) {
    if (key.first != callee_.routine || root_of(key.second) != name) continue;
    scope_.locals[key.second] = {outline};
    scope_.doubt(key.second);
  }
  for (const auto& [key, lasting] : session_.persistent) {
    if (key.first != callee_.routine || root_of(member_of_flag(key.second).value_or(key.second)) != name)
      continue;
    scope_.doubt(key.second);
    scope_.homes.emplace(key.second, lasting.value);
    scope_.locals[key.second] = local_in(session_.decisions.persistent.at(key), lasting.value);
  }
}

// A variable that is never read without a value has that value's shape throughout, so a flag tells.
std::optional<Condition> Lowering::persistent_is_empty(const std::string& name) {
  const auto found = session_.persistent.find({callee_.routine, name});
  if (found == session_.persistent.end() || !callee_.routine->set_when_read.contains(name) ||
      !scope_.find(name))
    return std::nullopt;
  return !is_nonzero(target_.load(found->second.is_set, {1, 1})) || scope_.read(name).is_empty().simplified();
}

void Lowering::mark_as_set(const Names& names) {
  for (const std::string& name : names) {
    const auto found = session_.persistent.find({callee_.routine, name});
    if (found != session_.persistent.end())
      target_.store({{found->second.is_set, {1, 1}, Scalar::logical(true)}});
  }
}

LastingForm Lowering::lasting_form(const std::string& name, const Local& end) {
  const LastingName key{callee_.routine, name};
  const auto known = session_.decisions.persistent.find(key);
  const bool is_known = known != session_.decisions.persistent.end();
  Local start = is_known ? local_in(known->second, session_.persistent.at(key).value) : end;
  if (is_known) start.value.uniform = known->second.first_value;
  const Form both = scope_.common_form(name, start, end, std::nullopt);
  // The members of a struct are read only once its flag says that they have values.
  const bool is_set_when_read = parent_of(name)
                                    ? !session_.decisions.persistent_outlines.contains(key)
                                    : member_of_flag(name) || callee_.routine->set_when_read.contains(name);
  LastingForm form{both.layout, both.has_uncertain_class, {}, start.value.uniform};
  for (size_t at = 0; at < form.layout.shape.size(); ++at) {
    const std::optional<int64_t> extent = end.value.extent(at).constant();
    const bool is_kept = is_set_when_read && extent == start.value.extent(at).constant();
    form.extents.push_back(is_kept ? extent : std::nullopt);
  }
  if (std::ranges::count(form.extents, std::optional<int64_t>()) == 0)
    form.layout = {form.layout.kind, end.value.shape};
  form.extents.resize(form.layout.shape.size());
  if (is_known && form.layout.kind != known->second.layout.kind) form.first_value.reset();
  return form;
}

bool Lowering::keep_lasting(const std::string& name) {
  const LastingName key{callee_.routine, name};
  const Local* end = scope_.find(name);
  Decisions& decisions = session_.decisions;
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
    if (!parent_of(name)) scope_.make_optional(name);
    if (outline != decisions.persistent_outlines.end() && is_one_struct(outline->second) &&
        !outline->second.container->has_uncertain_order) {
      outline->second = Scope::joined_outline({outline->second}, *end).value;
      return outline->second.container->has_uncertain_order;
    }
    return !target_.is_trial &&
           decisions.persistent_outlines.emplace(key, end->value.container ? end->value : Tensor()).second;
  }
  const LastingForm form = lasting_form(name, *end);
  if (known != decisions.persistent.end() && is_same_form(form, known->second)) {
    scope_.settle(name, session_.persistent.at(key).value);
    return false;
  }
  if (!target_.is_trial) decisions.persistent[key] = form;
  return !target_.is_trial;
}

void Lowering::keep_persistent() {
  bool is_revised = false;
  for (const std::string& name : concerned(callee_.routine->persistent, scope_.locals))
    is_revised |= keep_lasting(name);
  if (is_revised) throw Restart{};
}

}  // namespace kpnc::matlab
