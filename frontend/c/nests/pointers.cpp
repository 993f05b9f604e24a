#include "frontend/c/nests/pointers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/c/nests/calls.hpp"
#include "frontend/c/nests/expressions.hpp"
#include "frontend/c/nests/memory_calls.hpp"
#include "frontend/c/nests/numbers.hpp"
#include "frontend/c/nests/statements.hpp"
#include "frontend/c/nests/variables.hpp"
#include "frontend/c/refusals.hpp"
#include "frontend/c/syntax/library_functions.hpp"

namespace kpnc::c_source {
namespace {

// The value of an array's name or of a pointer variable.
AffinePointer pointer_in(NestWalk& walk, const Node& name) {
  const Declaration& variable = *name.variable;
  check_static(variable, name.location);
  const auto tracked = walk.tracker.all().find(&variable);
  const Targets targets = tracked == walk.tracker.all().end()
                              ? Targets{}
                              : walk.tracker.joined({{tracked->second.targets, walk.iterations.where()}});
  if (targets.size() != 1 ||
      !walk.iterations.is_defined_at_large_sizes(tracked->second.value.domain(walk.iterations.rank()),
                                                 name.location, variable.name)) {
    throw NotStatic("not-affine", name.location,
                    fmt::format("where {} points is not affine in the loop counters here", variable.name),
                    "Let it point into one array, or use a subscript such as a[t % 2][i].");
  }
  AffinePointer result{targets.begin()->first, tracked->second.value, walk.row_extents.at(&variable)};
  if (walk.storages[result.storage].variable == &variable && result.offset.constant() == 0)
    result.subscripts = {{Polynomial(0)}};
  return result;
}

// For test ? p : q.
AffinePointer choose_pointer(NestWalk& walk, const Node& node) {
  std::vector<AffinePointer> arms;
  const auto arm = [&](bool holds) {
    return number_of(walk, Kind::I64, arms.emplace_back(lower_pointer(walk, node[holds ? 1 : 2])).offset);
  };
  const Number offset =
      has_effects(node) ? Number{} : choose(walk, lower_condition(walk, node[0]), arm, node.location);
  if (!offset.known || arms.front().storage != arms.back().storage) {
    throw NotStatic("not-affine", node.location,
                    "this chooses between pointers that are not affine places in one array",
                    "Choose with an if around the statements, or use a subscript such as a[t % 2][i].");
  }
  return {arms[0].storage, require_affine(walk, offset, node, "the pointer"), arms[0].extents};
}

}  // namespace

AffinePointer lower_pointer(NestWalk& walk, const Node& node) {
  const auto moved = [&](const AffinePointer& from) {
    const std::string what = "the subscript of " + walk.storages[from.storage].variable->name;
    const Number count = lower_value(walk, node[1]);
    // A dry run accesses nothing, so it goes on with an offset that is defined nowhere.
    if (walk.iterations.is_dry_run() && !count.known)
      return AffinePointer{from.storage, from.offset.restricted(walk.iterations.none()), from.extents};
    const bool is_widened = count.expr->type == Kind::U32 && count.known && count.known->is_affine();
    return advanced(
        from,
        require_affine(walk, is_widened ? converted(walk, Kind::I64, count, node.location) : count, node[1],
                       what)
            .scaled(node.op == Op::Sub ? -1 : 1),
        node);
  };
  switch (node.form) {
    case Form::Variable: return pointer_in(walk, node);
    case Form::Binary: return moved(lower_pointer(walk, node[0]));
    case Form::Deref: {
      AffinePointer row = lower_pointer(walk, node[0]);
      row.extents.erase(row.extents.begin());
      if (row.subscripts) row.subscripts->emplace_back(0);
      return row;
    }
    case Form::AddressOf: {
      if (node[0].form == Form::Variable && node[0].type.rank == 0)
        return {walk.storages.number_of(node[0].variable), Polynomial(0)};
      if (node[0].form != Form::Deref) break;
      AffinePointer address = lower_pointer(walk, node[0][0]);
      address.subscripts.reset();
      return address;
    }
    case Form::Cast:
      if (node.type.rank == 1 && node[0].type.rank > 0 && node[0].type.element == node.type.element) {
        const AffinePointer rows = lower_pointer(walk, node[0]);
        return {rows.storage, rows.offset};
      }
      refuse_pointer_cast(node.location,
                          "Give the array the type of its elements, and cast to rows only in a declaration.");
    case Form::Comma:
      walk.statement.in_sequence([&] { lower_effects(walk, node[0]); });
      return lower_pointer(walk, node[1]);
    case Form::Conditional: return choose_pointer(walk, node);
    case Form::Assign:
    case Form::Update:
    case Form::PostUpdate: {
      if (node[0].form != Form::Variable) break;
      const Declaration& variable = *node[0].variable;
      const std::optional<AffinePointer> old =
          node.form == Form::Assign ? std::nullopt : std::optional(lower_pointer(walk, node[0]));
      point(walk, variable, old ? moved(*old) : pointer_for(walk, variable, node[1]));
      return node.form == Form::PostUpdate ? *old : lower_pointer(walk, node[0]);
    }
    case Form::Library: lower_library_call(walk, node); break;
    default: break;
  }
  refuse_unsupported(node);
}

AffinePointer pointer_for(NestWalk& walk, const Declaration& variable, const Node& node) {
  const Node& plain = without_casts(node);
  if (is_allocation(plain)) return allocate(walk, variable, plain);
  if (plain.form == Form::Library) lower_library_call(walk, plain);
  if (plain.type.rank == 0)
    throw UserError("c-pointer", node.location, fmt::format("{} is set to point to no array", variable.name),
                    "Leave this out, or set it outside the kernel.");
  AffinePointer target = lower_pointer(walk, plain);
  if (walk.storages[target.storage].variable->type.element == variable.type.element) return target;
  throw UserError("c-pointer", node.location,
                  fmt::format("{} points to numbers of another type", variable.name),
                  "Give both the same type.");
}

AffinePointer advanced(AffinePointer pointer, const Polynomial& steps, const Node& node) {
  const std::optional<Polynomial> row = product_of(pointer.extents);
  const std::optional<Polynomial> elements = row ? steps.times(*row) : std::nullopt;
  if (!elements)
    throw NotStatic("not-affine", node.location, "the length of this array's rows depends on a loop counter",
                    "Declare it with its largest size.");
  pointer.offset = pointer.offset + *elements;
  if (pointer.subscripts) pointer.subscripts->back() = pointer.subscripts->back() + steps;
  return pointer;
}

Condition is_not_null(NestWalk& walk, const Node& node) {
  const VariableStorage& storage = walk.storages[lower_pointer(walk, node).storage];
  if (storage.variable->is_pointer && !storage.is_allocated &&
      walk.not_null.insert(storage.variable->name).second)
    walk.builder.kernel().notes.push_back(not_null_note(*storage.variable, node.location));
  return {make_bool(true), walk.iterations.where().space().universe_set(), walk.iterations.none()};
}

Number pointer_distance(NestWalk& walk, const Node& node) {
  const AffinePointer left = lower_pointer(walk, node[0]);
  const AffinePointer right = lower_pointer(walk, node[1]);
  const auto is_own = [&](const AffinePointer& one) {
    return !walk.builder.kernel().arrays[walk.storages[one.storage].array].is_input;
  };
  // Two arrays may be the same only if both are the caller's. For == and !=, any distance but 0 will do.
  if (left.storage != right.storage && (node.op == Op::Eq || node.op == Op::Ne) &&
      (is_own(left) || is_own(right)))
    return number_of(walk, Kind::I64, Polynomial(1));
  if (left.storage != right.storage || (node.op == Op::Sub && !left.extents.empty()))
    refuse_unrelated_pointers(node);
  const Polynomial difference = left.offset - right.offset;
  return number_of(walk, Kind::I64,
                   require_affine(walk, {nullptr, difference}, node, "the distance between the pointers"));
}

Number size_of_array(NestWalk& walk, const Node& node) {
  const Declaration& array = *node.variable;
  const size_t level = node.value.bits;
  std::vector<Polynomial> factors(
      walk.row_extents.at(&array).begin() + static_cast<ptrdiff_t>(std::max<size_t>(level, 1) - 1),
      walk.row_extents.at(&array).end());
  const std::optional<Polynomial> count =
      level == 0 ? walk.storages[walk.storages.number_of(&array)].length : product_of(factors);
  if (!count) refuse_unsupported(node);
  return number_of(walk, *node.type.element, count->scaled(array.type.element->bytes()));
}

std::optional<isl::set> split_for_pointers(NestWalk& walk, const Node& statement) {
  for (const auto& [variable, now] : walk.tracker.all()) {
    if (now.targets.size() < 2 || !mentioned_in(statement).contains(variable)) continue;
    const Targets targets = walk.tracker.joined({{now.targets, walk.iterations.where()}});
    if (targets.size() > 1 && !walk.iterations.reach().is_subset(targets.begin()->second))
      return targets.begin()->second;
  }
  // The statement itself may choose the array, as in p = t % 2 ? a : b.
  const Node* given = statement.form == Form::Assign    ? &statement[1]
                      : statement.form == Form::Declare ? statement.variable->initial.get()
                                                        : nullptr;
  if (given == nullptr) return std::nullopt;
  const Node& choice = without_casts(*given);
  if (choice.form != Form::Conditional || choice.type.rank == 0 || has_effects(choice)) return std::nullopt;
  std::optional<isl::set> holds;
  dry_run(walk, walk.iterations.guess(), [&] {
    const Condition test = lower_condition(walk, choice[0]);
    const isl::set then = walk.iterations.reach().intersect(test.may_hold);
    if (then.is_empty() || walk.iterations.reach().is_subset(then) || !then.is_disjoint(test.may_fail))
      return;
    std::set<size_t> storages;
    walk.iterations.within(test.may_hold, [&] { storages.insert(lower_pointer(walk, choice[1]).storage); });
    walk.iterations.within(test.may_fail, [&] { storages.insert(lower_pointer(walk, choice[2]).storage); });
    if (storages.size() > 1) holds = test.may_hold;
  });
  return holds;
}

}  // namespace kpnc::c_source
