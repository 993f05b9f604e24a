// The part of Walker for declarations and initial values.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/regions/walker.hpp"

namespace kpnc::c_source {
namespace {

bool lasts(const Declaration& variable) {
  return variable.lifetime >= Lifetime::Static || is_constant_table(variable);
}

// It takes in zero, which a memory holds before it is written.
Range with_zero(const Range& range) {
  return {std::min<__int128>(range.low, 0), std::max<__int128>(range.high, 0)};
}

}  // namespace

size_t Walker::object_at(const void* owner, const std::function<Object()>& make) {
  const std::pair key(frame_.number, owner);
  if (!object_at_.contains(key)) object_at_[key] = objects_.add(make());
  return object_at_.at(key);
}

size_t Walker::temporary_for(const Node& node) {
  CType type = node.type;
  type.pointer_levels |= type.rank > 0 ? 1U : 0U;
  return object_at(&node, [&] { return Object{"", node.location, type}; });
}

ExprPtr Walker::extent(const Declaration& variable, size_t level) {
  const NodePtr& written = variable.extents[level];
  if (!written)
    throw UserError("c-type", variable.location,
                    fmt::format("{} has an extent that is not given", variable.name),
                    "Write it in the declaration.");
  const ExprPtr now = code_.index(value(*written));
  if (is_in_formula_ || code_.is_fixed(now)) return now;
  const std::pair<size_t, const void*> key(frame_.number, written.get());
  if (!scalar_at_.contains(key)) scalar_at_[key] = code_.temporary(Kind::I64, variable.location);
  code_.assign({{scalar_at_.at(key), {}, now}}, variable.location);
  return code_.scalar(scalar_at_.at(key));
}

// Those of the levels of array, up to the next pointer.
std::vector<ExprPtr> Walker::extents_from(const Declaration& variable, size_t level) {
  std::vector<ExprPtr> extents;
  for (; level < variable.type.rank && !variable.type.below(level).is_pointer(); ++level)
    extents.push_back(extent(variable, level));
  return extents;
}

size_t Walker::add_object(const Declaration& variable) {
  check_usable(variable, variable.location);
  Object wanted{variable.name, variable.location, element_of(variable.type), extents_from(variable, 0)};
  if (lasts(variable)) wanted.lifetime = Memory::Lifetime::Persistent;
  wanted.is_read_only = is_constant_table(variable);
  if (!std::ranges::all_of(wanted.extents, [&](const ExprPtr& one) { return code_.is_fixed(one); }))
    wanted.room = Object::Room::Varying;
  const std::pair<size_t, const void*> key(lasts(variable) ? 0 : frame_.number, &variable);
  if (object_at_.contains(key) &&
      !std::ranges::equal(objects_[object_at_.at(key)].extents, wanted.extents, is_same_graph)) {
    // What is known of pointers has changed the extents.
    object_at_.erase(key);
  }
  if (!object_at_.contains(key)) object_at_[key] = objects_.add(wanted);
  const size_t object = object_at_.at(key);
  objects_[object].rows = extents_from(variable, wanted.extents.size() + 1);
  name(variable, object);
  return object;
}

void Walker::declare(const Declaration& variable) {
  const Location& location = variable.location;
  if (lasts(variable)) return declare_static(variable);
  if (variable.initial) {
    check_usable(variable, location);
    // Its own initial value may name it, as in p = malloc(sizeof *p).
    if (mentioned_in(*variable.initial).contains(&variable)) add_object(variable);
    return initialise(variable,
                      variable.is_pointer ? Operand{.pointer = pointer_as(variable.type, *variable.initial)}
                                          : evaluate(*variable.initial),
                      location);
  }
  const size_t object = add_object(variable);
  const std::vector<ExprPtr>& extents = objects_[object].extents;
  ExprPtr count = make_number(Kind::F64, 1);
  for (const ExprPtr& one : extents) {
    if (code_.ranges().of(one).low < 0)
      code_.fail_if(make_op(Op::Lt, {one, make_int64(0)}), location, variable.name + " has an extent of {}",
                    {one});
    count = make_op(Op::Mul, {count, convert(Kind::F64, one)});
  }
  if (objects_[object].room == Object::Room::Varying)
    code_.fail_if(make_op(Op::Gt, {count, make_number(Kind::F64, 0x1p48)}), location,
                  "there is not enough memory for " + variable.name);
  if (variable.elements) return set_elements(variable, object);
  if (!extents.empty() || loop_depth_ > 0) objects_.renew(object, Region::Kind::Discard, location);
}

void Walker::declare_static(const Declaration& variable) {
  if (names_.contains(&variable)) return;
  const size_t object = add_object(variable);
  objects_.preset([&] {
    if (variable.elements) set_elements(variable, object);
    if (!variable.initial) return;
    put(objects_.whole(object),
        variable.is_pointer ? Operand{.pointer = pointer_as(variable.type, *variable.initial)}
                            : evaluate(*variable.initial),
        variable.type, variable.location);
  });
  if (!objects_[object].is_read_only) return;
  for (const size_t leaf : objects_.leaves_of(object)) {
    const size_t number = *objects_[leaf].memory;
    const Memory& memory = code_.memories()[number];
    if (!memory.type.is_integer()) continue;
    Range all{0, 0};
    for (const Value& element : memory.initial) {
      const Range one = code_.ranges().of(make_constant(memory.type, element));
      all = {std::min(all.low, one.low), std::max(all.high, one.high)};
    }
    code_.ranges().set(number, all);
  }
}

void Walker::set_elements(const Declaration& variable, size_t object) {
  const auto parts_in = [](const CType& type, std::span<const ExprPtr> extents) {
    const CType element = element_of(type);
    return product(extents)->value.bits * (element.is_struct() ? element.record->parts : 1);
  };
  const std::vector<NodePtr>& elements = *variable.elements;
  const Pointer whole = objects_.whole(object);
  size_t listed = 0;
  for (const NodePtr& element : elements)
    listed += element ? parts_in(element->type.is_struct() ? element->type : CType{}, {}) : 0;
  if (!lasts(variable) &&
      (!constant_in(product(whole.rows)) || listed != parts_in(variable.type, whole.rows)))
    objects_.fill_all(whole, make_constant(Kind::U8), element_of(variable.type), variable.location);
  for (size_t at = 0; at < elements.size(); ++at) {
    if (!elements[at]) continue;
    const Node& given = *elements[at];
    Pointer part = whole;
    CType type = variable.type;
    for (size_t left = at;
         !part.rows.empty() || (type.is_struct() && !(left == 0 && is_compatible(type, given.type)));) {
      if (!part.rows.empty()) {
        type = type.below();
        const size_t stride = parts_in(type, std::span(part.rows).subspan(1));
        part = part.decayed().advanced(make_int64(static_cast<int64_t>(left / stride)));
        left %= stride;
        continue;
      }
      const std::deque<Field>& fields = type.record->fields;
      const auto field = std::ranges::upper_bound(fields, left, {}, &Field::first_part) - 1;
      part = objects_.member(part, *type.record, static_cast<size_t>(field - fields.begin()), given.location);
      left -= field->first_part;
      type = field->declaration.type;
    }
    if (type.rank == 0 && given.type.rank > 0) refuse_unsupported(given);
    put(part, type.rank > 0 ? Operand{.pointer = pointer_as(type, given)} : evaluate(given), type,
        given.location);
  }
}

void Walker::initialise(const Declaration& variable, const Operand& value, const Location& location) {
  check_usable(variable, location);
  const bool stays = !changed_.contains(&variable);
  if (variable.is_pointer && stays) {
    for (const size_t target : value.pointer->targets) {
      if (objects_[target].is_block && is_zero(value.pointer->offset) &&
          (objects_[target].name.empty() || frame_.number == 0))
        objects_[target].name = variable.name;
    }
    const Operand seen{.pointer = objects_.in_rows(*value.pointer, extents_from(variable, 1))};
    return name(variable, is_in_formula_ ? seen : kept(seen, location));
  }
  if (!value.number) {
    hold(variable, value, location);
    return;
  }
  const ExprPtr number = convert(*variable.type.element, value.number, location);
  if (is_in_formula_ || (stays && code_.is_fixed(number))) return name(variable, Operand{number});
  const size_t object = hold(variable, {number}, location);
  if (stays && number->type.is_integer())
    code_.ranges().set(*objects_[object].memory, with_zero(code_.ranges().of(number)));
}

size_t Walker::hold(const Declaration& variable, const Operand& value, const Location& location) {
  const size_t object = add_object(variable);
  put(objects_.whole(object), value, variable.type, location);
  return object;
}

const Walker::Meaning& Walker::meaning(const Node& variable) {
  check_usable(*variable.variable, variable.location);
  // A jump may pass over its declaration.
  if (!names_.contains(variable.variable)) {
    if (lasts(*variable.variable)) return declare_static(*variable.variable), names_.at(variable.variable);
    add_object(*variable.variable);
  }
  return names_.at(variable.variable);
}

ExprPtr Walker::size_of_array(const Node& node) {
  const Node name{.form = Form::Variable,
                  .location = node.location,
                  .type = node.variable->type,
                  .variable = node.variable};
  const bool is_pointer = node.variable->is_pointer;
  const std::vector<ExprPtr> rows = (is_pointer ? pointer(name) : place(name)).rows;
  const size_t level = node.value.bits - (is_pointer ? 1 : 0);
  if (level > rows.size()) refuse_unsupported(node);
  const int64_t bytes = bytes_of(element_of(node.variable->type.below()));
  return convert(*node.type.element, times(product(std::span(rows).subspan(level)), make_int64(bytes)));
}

}  // namespace kpnc::c_source
