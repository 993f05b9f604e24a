#include "frontend/c/regions/variables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/refusals.hpp"
#include "frontend/c/regions/expressions.hpp"
#include "frontend/c/regions/pointers.hpp"

namespace kpnc::c_source {
namespace {

// Whether its memory lasts from one call of the kernel to the next.
bool lasts(const Declaration& variable) {
  return variable.lifetime >= Lifetime::Static || is_constant_table(variable);
}

// A memory holds zero before it is written, so its range must include that.
Range with_zero(const Range& range) {
  return {std::min<__int128>(range.low, 0), std::max<__int128>(range.high, 0)};
}

// An extent that depends on variables is copied, since C evaluates it once, at the declaration.
ExprPtr lower_extent(RegionWalk& walk, const Declaration& variable, size_t level) {
  const NodePtr& written = variable.extents[level];
  if (!written)
    throw UserError("c-type", variable.location,
                    fmt::format("{} has an extent that is not given", variable.name),
                    "Write it in the declaration.");
  const ExprPtr now = walk.code.index(lower_value(walk, *written));
  if (walk.is_in_formula || walk.code.is_fixed(now)) return now;
  const size_t scalar = walk.instances.scalar_for(walk.frame.number, *written, variable.location);
  walk.code.assign({{scalar, {}, now}}, variable.location);
  return walk.code.scalar(scalar);
}

// The extents from this level down to the next pointer.
std::vector<ExprPtr> extents_from(RegionWalk& walk, const Declaration& variable, size_t level) {
  std::vector<ExprPtr> extents;
  for (; level < variable.type.rank && !variable.type.below(level).is_pointer(); ++level)
    extents.push_back(lower_extent(walk, variable, level));
  return extents;
}

size_t add_object(RegionWalk& walk, const Declaration& variable) {
  check_usable(variable, variable.location);
  Object wanted{variable.name, variable.location, element_of(variable.type), extents_from(walk, variable, 0)};
  if (lasts(variable)) wanted.lifetime = Memory::Lifetime::Persistent;
  wanted.is_read_only = is_constant_table(variable);
  if (!std::ranges::all_of(wanted.extents, [&](const ExprPtr& one) { return walk.code.is_fixed(one); }))
    wanted.sizing = Object::Sizing::Varying;
  const size_t object = walk.instances.object_for(lasts(variable) ? 0 : walk.frame.number, variable, wanted);
  walk.objects[object].rows = extents_from(walk, variable, wanted.extents.size() + 1);
  bind_name(walk, variable, object);
  return object;
}

// Stores Declaration::elements, and zeros in what they leave out.
void set_elements(RegionWalk& walk, const Declaration& variable, size_t object) {
  const auto parts_in = [](const CType& type, std::span<const ExprPtr> extents) {
    const CType element = element_of(type);
    return product(extents)->value.bits * (element.is_struct() ? element.record->parts : 1);
  };
  const std::vector<NodePtr>& elements = *variable.elements;
  const Pointer whole = walk.objects.whole(object);
  size_t listed = 0;
  for (const NodePtr& element : elements)
    listed += element ? parts_in(element->type.is_struct() ? element->type : CType{}, {}) : 0;
  if (!lasts(variable) &&
      (!constant_in(product(whole.rows)) || listed != parts_in(variable.type, whole.rows)))
    walk.objects.fill_all(whole, make_constant(Kind::U8), element_of(variable.type), variable.location);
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
      part = walk.objects.member(part, *type.record, static_cast<size_t>(field - fields.begin()),
                                 given.location);
      left -= field->first_part;
      type = field->declaration.type;
    }
    if (type.rank == 0 && given.type.rank > 0) refuse_unsupported(given);
    store_operand(
        walk, part,
        type.rank > 0 ? Operand{.pointer = pointer_as(walk, type, given)} : lower_operand(walk, given), type,
        given.location);
  }
}

// The initial values become the first contents of the memories. A constant table also gets its range.
void declare_static(RegionWalk& walk, const Declaration& variable) {
  if (walk.names.contains(&variable)) return;
  const size_t object = add_object(walk, variable);
  walk.objects.preset([&] {
    if (variable.elements) set_elements(walk, variable, object);
    if (!variable.initial) return;
    store_operand(walk, walk.objects.whole(object),
                  variable.is_pointer ? Operand{.pointer = pointer_as(walk, variable.type, *variable.initial)}
                                      : lower_operand(walk, *variable.initial),
                  variable.type, variable.location);
  });
  if (!walk.objects[object].is_read_only) return;
  for (const size_t leaf : walk.objects.leaves_of(object)) {
    const size_t number = *walk.objects[leaf].memory;
    const Memory& memory = walk.code.memories()[number];
    if (!memory.type.is_integer()) continue;
    Range all{0, 0};
    for (const Value& element : memory.initial) {
      const Range one = walk.code.ranges().of(make_constant(memory.type, element));
      all = {std::min(all.low, one.low), std::max(all.high, one.high)};
    }
    walk.code.ranges().set(number, all);
  }
}

}  // namespace

void declare(RegionWalk& walk, const Declaration& variable) {
  const Location& location = variable.location;
  if (lasts(variable)) return declare_static(walk, variable);
  if (variable.initial) {
    check_usable(variable, location);
    // The initial value may name the variable itself, as in p = malloc(sizeof *p).
    if (mentioned_in(*variable.initial).contains(&variable)) add_object(walk, variable);
    return initialise(walk, variable,
                      variable.is_pointer
                          ? Operand{.pointer = pointer_as(walk, variable.type, *variable.initial)}
                          : lower_operand(walk, *variable.initial),
                      location);
  }
  const size_t object = add_object(walk, variable);
  const std::vector<ExprPtr>& extents = walk.objects[object].extents;
  ExprPtr count = make_number(Kind::F64, 1);
  for (const ExprPtr& one : extents) {
    if (walk.code.ranges().of(one).low < 0)
      walk.code.fail_if(make_op(Op::Lt, {one, make_int64(0)}), location,
                        variable.name + " has an extent of {}", {one});
    count = make_op(Op::Mul, {count, convert(Kind::F64, one)});
  }
  if (walk.objects[object].sizing == Object::Sizing::Varying)
    walk.code.fail_if(make_op(Op::Gt, {count, make_number(Kind::F64, 0x1p48)}), location,
                      "there is not enough memory for " + variable.name);
  if (variable.elements) return set_elements(walk, variable, object);
  if (!extents.empty() || walk.loop_depth > 0) walk.objects.renew(object, Region::Kind::Discard, location);
}

void initialise(RegionWalk& walk, const Declaration& variable, const Operand& value,
                const Location& location) {
  check_usable(variable, location);
  const bool stays = !walk.changed.contains(&variable);
  if (variable.is_pointer && stays) {
    for (const size_t target : value.pointer->targets) {
      if (walk.objects[target].is_block && is_zero(value.pointer->offset) &&
          (walk.objects[target].name.empty() || walk.frame.number == 0))
        walk.objects[target].name = variable.name;
    }
    const Operand seen{.pointer = walk.objects.in_rows(*value.pointer, extents_from(walk, variable, 1))};
    return bind_name(walk, variable, walk.is_in_formula ? seen : kept(walk, seen, location));
  }
  if (!value.number) {
    hold(walk, variable, value, location);
    return;
  }
  const ExprPtr number = convert(*variable.type.element, value.number, location);
  if (walk.is_in_formula || (stays && walk.code.is_fixed(number)))
    return bind_name(walk, variable, Operand{number});
  const size_t object = hold(walk, variable, {number}, location);
  if (stays && number->type.is_integer())
    walk.code.ranges().set(*walk.objects[object].memory, with_zero(walk.code.ranges().of(number)));
}

size_t hold(RegionWalk& walk, const Declaration& variable, const Operand& value, const Location& location) {
  const size_t object = add_object(walk, variable);
  store_operand(walk, walk.objects.whole(object), value, variable.type, location);
  return object;
}

const Meaning& meaning_of(RegionWalk& walk, const Node& variable) {
  check_usable(*variable.variable, variable.location);
  // A goto or a case may have skipped the declaration.
  if (!walk.names.contains(variable.variable)) {
    if (lasts(*variable.variable))
      return declare_static(walk, *variable.variable), walk.names.at(variable.variable);
    add_object(walk, *variable.variable);
  }
  return walk.names.at(variable.variable);
}

size_t temporary_for(RegionWalk& walk, const Node& node) {
  CType type = node.type;
  type.pointer_levels |= type.rank > 0 ? 1U : 0U;
  return walk.instances.object_for(walk.frame.number, node, [&] { return Object{"", node.location, type}; });
}

ExprPtr size_of_array(RegionWalk& walk, const Node& node) {
  const Node name{.form = Form::Variable,
                  .location = node.location,
                  .type = node.variable->type,
                  .variable = node.variable};
  const bool is_pointer = node.variable->is_pointer;
  const std::vector<ExprPtr> rows = (is_pointer ? lower_pointer(walk, name) : lower_place(walk, name)).rows;
  const size_t level = node.value.bits - (is_pointer ? 1 : 0);
  if (level > rows.size()) refuse_unsupported(node);
  const int64_t bytes = bytes_of(element_of(node.variable->type.below()));
  return convert(*node.type.element, times(product(std::span(rows).subspan(level)), make_int64(bytes)));
}

}  // namespace kpnc::c_source
