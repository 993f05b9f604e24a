// The part of Walker for places and pointers.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/regions/walker.hpp"

namespace kpnc::c_source {
namespace {

// Whether the pointer that the node gives is to arrays, whose extents its type does not show.
bool has_rows(const CType& type) { return type.rank > 1 && !type.below().is_pointer(); }

[[noreturn]] void refuse_rows(const Node& node) {
  throw UserError("c-type", node.location, "the length of this pointer's rows is not known here",
                  "Assign it to a variable such as double (*a)[m], and use that.");
}

}  // namespace

Pointer Walker::place(const Node& node) {
  switch (node.form) {
    case Form::Variable: return objects_.whole(meaning(node).object.value());
    case Form::Deref: return pointer(node[0]);
    case Form::Member:
      return objects_.member(place(node[0]), *node[0].type.record, node.value.bits, node.location);
    case Form::Comma: run(node[0]); return place(node[1]);
    default: break;
  }
  if (node.type.is_struct() && node.form == Form::Call) return *call(node).pointer;
  if (node.type.is_struct() && node.form == Form::Conditional) return *choice(node).pointer;
  if (node.type.is_struct() && node.form == Form::Assign) return *assignment(node, true).pointer;
  if (node.form == Form::Library) call_library(node);
  refuse_unsupported(node);
}

Pointer Walker::pointer(const Node& node) {
  switch (node.form) {
    case Form::Variable:
      if (const std::optional<Pointer>& named = meaning(node).value.pointer) return narrowed(*named);
      if (!node.variable->is_pointer) return place(node).decayed();
      return *get(place(node), node.type, node.location).pointer;
    case Form::Deref:
    case Form::Member:
      return node.type.is_pointer() ? *get(place(node), node.type, node.location).pointer
                                    : place(node).decayed();
    case Form::Binary: {
      if (node.type.rank == 1 && !node.type.element && node.type.record == nullptr)
        throw UserError("c-pointer", node.location, "this moves a pointer to void",
                        "Give it the type of the elements.");
      const Pointer from = *evaluate_before(node[0], node[1]).pointer;
      return moved(from, node.op, value(node[1]));
    }
    case Form::AddressOf: {
      Pointer address = place(node[0]);
      return address.rows.empty() ? objects_.in_rows(address, {}) : address;
    }
    case Form::Cast:
      if (has_rows(node.type) && !is_null_pointer(node)) refuse_rows(node);
      return objects_.in_rows(pointer_as(node.type, node), {});
    case Form::Comma: run(node[0]); return pointer(node[1]);
    case Form::Conditional: return *choice(node).pointer;
    case Form::Assign:
    case Form::Update:
    case Form::PostUpdate: return *assignment(node, true).pointer;
    case Form::Call:
      if (has_rows(node.type)) refuse_rows(node);
      return *call(node).pointer;
    case Form::Library:
      if (const std::optional<Pointer> result = call_library(node).pointer) return *result;
      [[fallthrough]];
    default: refuse_unsupported(node);
  }
}

Pointer Walker::pointer_as(const CType& type, const Node& node) {
  const Node& plain = without_casts(node);
  if (plain.type.rank == 0) {
    if (const ExprPtr number = constant_expression(plain); number && is_zero(number)) return Pointer::null();
    throw UserError("c-pointer", node.location, "this makes a pointer of a number",
                    "Let it point into an array.");
  }
  const Pointer target = plain.form == Form::Call ? *call(plain).pointer : pointer(plain);
  objects_.view_as(target, type, node.location);
  return target;
}

Pointer Walker::moved(const Pointer& from, Op op, const ExprPtr& steps) const {
  const ExprPtr count = code_.index(steps);
  return from.advanced(op == Op::Sub ? minus(make_int64(0), count) : count);
}

Pointer Walker::narrowed(Pointer pointer) {
  if (pointer.tag->op != Op::Variable || pointer.may_be_null || pointer.targets.size() < 2) return pointer;
  const size_t memory = pointer.tag->slot;
  choices_[memory] = pointer.targets;
  if (!chosen_.contains(memory)) return pointer;
  pointer.targets = {chosen_.at(memory)};
  pointer.tag = tag_of(chosen_.at(memory));
  return objects_.in_rows(pointer, pointer.rows);
}

ExprPtr Walker::is_not_null(const Node& node) {
  const Pointer tested = pointer_as({.rank = 1}, node);
  for (const size_t target : tested.targets) {
    if (objects_[target].is_callers) assumptions_.not_null.emplace(objects_.root_of(target), node.location);
  }
  return tested.may_be_null ? make_op(Op::Ne, {tested.tag, make_constant(Kind::I32)}) : make_bool(true);
}

// A comparison or the difference of two pointers.
ExprPtr Walker::relate_pointers(const Node& node) {
  const bool is_equality = node.op == Op::Eq || node.op == Op::Ne;
  const auto outcome = [&](const ExprPtr& differ) { return node.op == Op::Ne ? differ : negation(differ); };
  if (is_equality && (is_null_pointer(node[0]) || is_null_pointer(node[1])))
    return outcome(is_not_null(node[is_null_pointer(node[0]) ? 1 : 0]));
  const Pointer left = *evaluate_before(node[0], node[1]).pointer;
  const Pointer right = pointer(node[1]);
  for (const size_t one : left.targets) {
    for (const size_t other : right.targets) {
      if (objects_.root_of(one) != objects_.root_of(other) && objects_[one].is_callers &&
          objects_[other].is_callers)
        assumptions_.distinct.emplace(std::pair(one, other), node.location);
    }
  }
  const ExprPtr are_apart = make_op(Op::Ne, {left.tag, right.tag});
  if (is_equality) {
    if (left.may_be_null != right.may_be_null) {
      for (const size_t target : (left.may_be_null ? right : left).targets) {
        if (objects_[target].is_callers)
          assumptions_.not_null.emplace(objects_.root_of(target), node.location);
      }
    }
    if (is_zero(are_apart)) return make_op(node.op, {left.offset, right.offset});
    return outcome(make_op(Op::Or, {are_apart, make_op(Op::Ne, {left.offset, right.offset})}));
  }
  const char* const cause = "these pointers do not point to elements of one array";
  const auto is_changed = [&](const Declaration* variable) {
    return variable->is_pointer && changed_.contains(variable);
  };
  if (constant_in(are_apart) == 1 && std::ranges::none_of(mentioned_in(node), is_changed) &&
      frame_.number == 0)
    throw UserError("c-pointer", node.location, cause, "Make the test before the kernel.");
  code_.fail_if(are_apart, node.location, cause);
  if (node.op != Op::Sub) return make_op(node.op, {left.offset, right.offset});
  const ExprPtr difference = minus(left.offset, right.offset);
  return left.rows.empty() ? difference : make_op(Op::Div, {difference, product(left.rows)});
}

}  // namespace kpnc::c_source
