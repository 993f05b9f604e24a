// The part of Objects that makes objects and describes their memories.
#include "frontend/c/regions/state/objects.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/refusals.hpp"

namespace kpnc::c_source {

CType element_of(CType type) {
  while (type.rank > 0 && !type.is_pointer()) type = type.below();
  return type;
}

int64_t bytes_of(const CType& element) {
  if (element.rank > 0) return sizeof(void*);
  return element.record != nullptr ? static_cast<int64_t>(element.record->bytes) : element.element->bytes();
}

bool is_compatible(const CType& a, const CType& b) {
  const auto is_whole = [](const CType& type) { return type.is_integer() && type.element->is_integer(); };
  if (is_whole(a) && is_whole(b)) return a.element->bits() == b.element->bits();
  return a.element == b.element && a.rank == b.rank && a.record == b.record;
}

size_t Objects::add(Object object) {
  objects_.push_back(std::move(object));
  const size_t number = objects_.size() - 1;
  add_parts(number);
  return number;
}

void Objects::add_parts(size_t number) {
  Object& object = objects_[number];
  const auto add_memory = [&](const Type& type) {
    const bool varies = objects_[root_of(number)].sizing == Object::Sizing::Varying;
    return code_.add_memory({.type = type,
                             .location = object.location,
                             .lifetime = object.lifetime,
                             .extents = std::vector<ExprPtr>(varies ? 1 : 0),
                             .is_resizable = varies});
  };
  if (object.element.rank > 0) {
    object.memory = add_memory(Kind::I64);
    object.tags = add_memory(Kind::I32);
    object.may_be_null = object.lifetime == Memory::Lifetime::Persistent;
  } else if (object.element.element) {
    object.memory = add_memory(*object.element.element);
  }
  if (!object.element.is_struct()) return;
  for (const Field& field : object.element.record->fields) {
    const Declaration& declared = field.declaration;
    if (!declared.refusal.empty()) {
      object.members.emplace_back();
      continue;
    }
    Object part{.name = declared.name,
                .location = object.location,
                .element = declared.type,
                .lifetime = object.lifetime,
                .is_callers = object.is_callers,
                .is_read_only = object.is_read_only,
                .parent = number,
                .field = &field};
    size_t level = 0;
    for (; part.element.rank > 0 && !part.element.is_pointer(); part.element = part.element.below())
      part.extents.push_back(constant_expression(*declared.extents[level++]));
    for (++level; level < declared.type.rank && !declared.type.below(level).is_pointer(); ++level)
      part.rows.push_back(declared.extents[level] ? constant_expression(*declared.extents[level])
                                                  : make_int64(0));
    object.members.emplace_back(add(std::move(part)));
  }
}

size_t Objects::root_of(size_t object) const {
  return objects_[object].parent ? root_of(*objects_[object].parent) : object;
}

std::vector<ExprPtr> Objects::extents_of(size_t number) const {
  const Object& object = objects_[number];
  std::vector<ExprPtr> extents = object.parent ? extents_of(*object.parent) : std::vector<ExprPtr>{};
  extents.insert(extents.end(), object.extents.begin(), object.extents.end());
  return extents;
}

std::string Objects::name_of(size_t number) const {
  const Object& object = objects_[number];
  const std::string outer = object.parent ? name_of(*object.parent) : "";
  return outer.empty() ? object.name : outer + "." + object.name;
}

std::vector<size_t> Objects::leaves_of(size_t object) const {
  if (objects_[object].memory) return {object};
  std::vector<size_t> leaves;
  for (const std::optional<size_t>& member : objects_[object].members) {
    if (member) std::ranges::copy(leaves_of(*member), std::back_inserter(leaves));
  }
  return leaves;
}

void Objects::renew(size_t object, Region::Kind kind, const Location& location) {
  for (const size_t leaf : leaves_of(object)) {
    for (const std::optional<size_t>& memory : {objects_[leaf].memory, objects_[leaf].tags}) {
      if (!memory) continue;
      Region region{.kind = kind, .location = location, .memory = *memory};
      if (code_.memories()[*memory].is_resizable) region.values = {product(extents_of(leaf))};
      code_.add(std::move(region));
    }
  }
}

void Objects::view_as(const Pointer& pointer, const CType& type, const Location& location) {
  const CType element = element_of(type.below());
  if (Object{.element = element}.is_void()) return;
  for (const size_t target : pointer.targets) {
    if (objects_[target].is_void()) {
      objects_[target].element = element;
      add_parts(target);
      needs_another_walk_ = true;
    }
    if (is_compatible(objects_[target].element, element)) continue;
    refuse_pointer_cast(location,
                        "Give the array the type of its elements. One call of malloc serves one type.");
  }
}

Pointer Objects::in_rows(const Pointer& pointer, std::vector<ExprPtr> rows) const {
  const auto are_the_rows = [&](std::span<const ExprPtr> extents) {
    return std::ranges::equal(extents, rows, is_same_graph);
  };
  // Only a pointer to rows keeps its subscripts. A pointer to numbers may run on from one row into the next.
  if (pointer.subscripts && !rows.empty() && are_the_rows(pointer.rows)) return pointer;
  Pointer seen = pointer.flat();
  const auto starts_rows = [&](size_t target) {
    const std::vector<ExprPtr> extents = extents_of(target);
    return !extents.empty() && are_the_rows(std::span(extents).subspan(1));
  };
  if ((rows.empty() || is_zero(seen.offset)) && std::ranges::all_of(seen.targets, starts_rows))
    seen.subscripts = {{seen.offset}};
  seen.rows = std::move(rows);
  return seen;
}

void Objects::describe_memories(const Memories& written) {
  for (size_t number = 0; number < objects_.size(); ++number) {
    const Object& object = objects_[number];
    for (const std::optional<size_t>& part : {object.memory, object.tags}) {
      if (!part) continue;
      Memory& memory = code_.memories()[*part];
      memory.name = name_of(number);
      if (memory.lifetime == Memory::Lifetime::Persistent && !written.contains(*part))
        memory.lifetime = Memory::Lifetime::Constant;
      if (memory.is_resizable || object.is_callers) continue;
      for (const ExprPtr& extent : extents_of(number))
        memory.extents.push_back(
            code_.ranges().of(extent).low >= 0 ? extent : make_op(Op::Max, {extent, make_int64(0)}));
    }
    const auto is_short_lived = [&](size_t target) {
      return objects_[target].lifetime == Memory::Lifetime::Call;
    };
    if (object.lifetime == Memory::Lifetime::Persistent &&
        std::ranges::any_of(object.targets, is_short_lived)) {
      throw UserError(
          "global-state", object.location,
          fmt::format("{} is static, and may point to memory that lasts for one call", name_of(number)),
          "Let it point into a static array, or leave out static.");
    }
  }
}

}  // namespace kpnc::c_source
