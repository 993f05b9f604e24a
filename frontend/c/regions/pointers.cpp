#include "frontend/c/regions/pointers.hpp"

#include <algorithm>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/refusals.hpp"
#include "frontend/c/regions/calls.hpp"
#include "frontend/c/regions/expressions.hpp"
#include "frontend/c/regions/statements.hpp"
#include "frontend/c/regions/variables.hpp"

namespace kpnc::c_source {
namespace {

// Whether it points to arrays, as double (*)[m] does. A CType does not hold their extents.
bool has_rows(const CType& type) { return type.rank > 1 && !type.below().is_pointer(); }

[[noreturn]] void refuse_rows(const Node& node) {
  throw UserError("c-type", node.location, "the length of this pointer's rows is not known here",
                  "Assign it to a variable such as double (*a)[m], and use that.");
}

}  // namespace

Pointer lower_place(RegionWalk& walk, const Node& node) {
  switch (node.form) {
    case Form::Variable: return walk.objects.whole(meaning_of(walk, node).object.value());
    case Form::Deref: return lower_pointer(walk, node[0]);
    case Form::Member:
      return walk.objects.member(lower_place(walk, node[0]), *node[0].type.record, node.value.bits,
                                 node.location);
    case Form::Comma: lower_statement(walk, node[0]); return lower_place(walk, node[1]);
    default: break;
  }
  if (node.type.is_struct() && node.form == Form::Call) return *lower_call(walk, node).pointer;
  if (node.type.is_struct() && node.form == Form::Conditional) return *lower_choice(walk, node).pointer;
  if (node.type.is_struct() && node.form == Form::Assign) return *lower_assignment(walk, node, true).pointer;
  if (node.form == Form::Library) lower_library_call(walk, node);
  refuse_unsupported(node);
}

Pointer lower_pointer(RegionWalk& walk, const Node& node) {
  switch (node.form) {
    case Form::Variable:
      if (const std::optional<Pointer>& named = meaning_of(walk, node).value.pointer)
        return walk.versions.narrowed(*named);
      if (!node.variable->is_pointer) return lower_place(walk, node).decayed();
      return *load_operand(walk, lower_place(walk, node), node.type, node.location).pointer;
    case Form::Deref:
    case Form::Member:
      return node.type.is_pointer()
                 ? *load_operand(walk, lower_place(walk, node), node.type, node.location).pointer
                 : lower_place(walk, node).decayed();
    case Form::Binary: {
      if (node.type.rank == 1 && !node.type.element && node.type.record == nullptr)
        throw UserError("c-pointer", node.location, "this moves a pointer to void",
                        "Give it the type of the elements.");
      const Pointer from = *lower_before(walk, node[0], node[1]).pointer;
      return moved(walk, from, node.op, lower_value(walk, node[1]));
    }
    case Form::AddressOf: {
      Pointer address = lower_place(walk, node[0]);
      return address.rows.empty() ? walk.objects.in_rows(address, {}) : address;
    }
    case Form::Cast:
      if (has_rows(node.type) && !is_null_pointer(node)) refuse_rows(node);
      return walk.objects.in_rows(pointer_as(walk, node.type, node), {});
    case Form::Comma: lower_statement(walk, node[0]); return lower_pointer(walk, node[1]);
    case Form::Conditional: return *lower_choice(walk, node).pointer;
    case Form::Assign:
    case Form::Update:
    case Form::PostUpdate: return *lower_assignment(walk, node, true).pointer;
    case Form::Call:
      if (has_rows(node.type)) refuse_rows(node);
      return *lower_call(walk, node).pointer;
    case Form::Library:
      if (const std::optional<Pointer> result = lower_library_call(walk, node).pointer) return *result;
      [[fallthrough]];
    default: refuse_unsupported(node);
  }
}

Pointer pointer_as(RegionWalk& walk, const CType& type, const Node& node) {
  const Node& plain = without_casts(node);
  if (plain.type.rank == 0) {
    if (const ExprPtr number = constant_expression(plain); number && is_zero(number)) return Pointer::null();
    throw UserError("c-pointer", node.location, "this makes a pointer of a number",
                    "Let it point into an array.");
  }
  const Pointer target =
      plain.form == Form::Call ? *lower_call(walk, plain).pointer : lower_pointer(walk, plain);
  walk.objects.view_as(target, type, node.location);
  return target;
}

Pointer moved(const RegionWalk& walk, const Pointer& from, Op op, const ExprPtr& steps) {
  const ExprPtr count = walk.code.index(steps);
  return from.advanced(op == Op::Sub ? minus(make_int64(0), count) : count);
}

ExprPtr is_not_null(RegionWalk& walk, const Node& node) {
  const Pointer tested = pointer_as(walk, {.rank = 1}, node);
  for (const size_t target : tested.targets) {
    if (walk.objects[target].is_callers)
      walk.assumptions.not_null.emplace(walk.objects.root_of(target), node.location);
  }
  return tested.may_be_null ? make_op(Op::Ne, {tested.tag, make_constant(Kind::I32)}) : make_bool(true);
}

ExprPtr relate_pointers(RegionWalk& walk, const Node& node) {
  const bool is_equality = node.op == Op::Eq || node.op == Op::Ne;
  const auto outcome = [&](const ExprPtr& differ) { return node.op == Op::Ne ? differ : negation(differ); };
  if (is_equality && (is_null_pointer(node[0]) || is_null_pointer(node[1])))
    return outcome(is_not_null(walk, node[is_null_pointer(node[0]) ? 1 : 0]));
  const Pointer left = *lower_before(walk, node[0], node[1]).pointer;
  const Pointer right = lower_pointer(walk, node[1]);
  for (const size_t one : left.targets) {
    for (const size_t other : right.targets) {
      if (walk.objects.root_of(one) != walk.objects.root_of(other) && walk.objects[one].is_callers &&
          walk.objects[other].is_callers)
        walk.assumptions.distinct.emplace(std::pair(one, other), node.location);
    }
  }
  const ExprPtr are_apart = make_op(Op::Ne, {left.tag, right.tag});
  if (is_equality) {
    if (left.may_be_null != right.may_be_null) {
      for (const size_t target : (left.may_be_null ? right : left).targets) {
        if (walk.objects[target].is_callers)
          walk.assumptions.not_null.emplace(walk.objects.root_of(target), node.location);
      }
    }
    if (is_zero(are_apart)) return make_op(node.op, {left.offset, right.offset});
    return outcome(make_op(Op::Or, {are_apart, make_op(Op::Ne, {left.offset, right.offset})}));
  }
  const auto is_changed = [&](const Declaration* variable) {
    return variable->is_pointer && walk.changed.contains(variable);
  };
  if (constant_in(are_apart) == 1 && std::ranges::none_of(mentioned_in(node), is_changed) &&
      walk.frame.number == 0)
    refuse_unrelated_pointers(node);
  walk.code.fail_if(are_apart, node.location, kUnrelatedPointers);
  if (node.op != Op::Sub) return make_op(node.op, {left.offset, right.offset});
  const ExprPtr difference = minus(left.offset, right.offset);
  return left.rows.empty() ? difference : make_op(Op::Div, {difference, product(left.rows)});
}

}  // namespace kpnc::c_source
