// Pointers, as offsets in one array.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/nests/lowering.hpp"

namespace kpnc::c_source {

bool Lowering::is_same_target(const Targets& a, const Targets& b) {
  return a.empty() ? b.empty() : a.size() == 1 && b.size() == 1 && a.begin()->first == b.begin()->first;
}

// From the targets in each of some disjoint sets of iterations.
Lowering::Targets Lowering::joined(const std::vector<std::pair<Targets, isl::set>>& cases) {
  const Targets& first = cases[0].first;
  if (std::all_of(cases.begin(), cases.end(),
                  [&](const auto& one) { return is_same_target(one.first, first); }))
    return first;
  Targets all;
  for (const auto& [targets, where] : cases) {
    for (const auto& [storage, iterations] : targets) {
      const isl::set both = extend(iterations, rank()).intersect(extend(where, rank()));
      if (reach().is_disjoint(both)) continue;
      const auto [entry, is_new] = all.emplace(storage, both);
      if (!is_new) entry->second = entry->second.unite(both).coalesce();
    }
  }
  return all.size() == 1 ? only(all.begin()->first) : all;
}

void Lowering::narrow_targets() {
  for (auto& [variable, now] : tracked_) {
    if (now.targets.size() > 1) now = {now.value, joined({{now.targets, where_}}), ++versions_};
  }
}

// If a pointer of the statement points into several arrays: the iterations of one of them.
std::optional<isl::set> Lowering::split_for_pointers(const Node& statement) {
  for (const auto& [variable, now] : tracked_) {
    if (now.targets.size() < 2 || !mentioned_in(statement).contains(variable)) continue;
    const Targets targets = joined({{now.targets, where_}});
    if (targets.size() > 1 && !reach().is_subset(targets.begin()->second)) return targets.begin()->second;
  }
  // p = t % 2 ? a : b
  const Node* given = statement.form == Form::Assign    ? &statement[1]
                      : statement.form == Form::Declare ? statement.variable->initial.get()
                                                        : nullptr;
  if (given == nullptr) return std::nullopt;
  const Node& choice = without_casts(*given);
  if (choice.form != Form::Conditional || choice.type.rank == 0 || has_effects(choice)) return std::nullopt;
  std::optional<isl::set> holds;
  probe(guess_, [&] {
    const Condition test = condition(choice[0]);
    const isl::set then = reach().intersect(test.may_hold);
    if (then.is_empty() || reach().is_subset(then) || !then.is_disjoint(test.may_fail)) return;
    std::set<size_t> storages;
    within(test.may_hold, [&] { storages.insert(pointer(choice[1]).storage); });
    within(test.may_fail, [&] { storages.insert(pointer(choice[2]).storage); });
    if (storages.size() > 1) holds = test.may_hold;
  });
  return holds;
}

Lowering::Pointer Lowering::advanced(Pointer pointer, const Polynomial& steps, const Node& node) const {
  const std::optional<Polynomial> row = product_of(pointer.extents);
  const std::optional<Polynomial> elements = row ? steps.times(*row) : std::nullopt;
  if (!elements)
    throw NotStatic("not-affine", node.location, "the length of this array's rows depends on a loop counter",
                    "Declare it with its largest size.");
  pointer.offset = pointer.offset + *elements;
  if (pointer.subscripts) pointer.subscripts->back() = pointer.subscripts->back() + steps;
  return pointer;
}

Lowering::Pointer Lowering::pointer_in(const Node& name) {
  const Declaration& variable = *name.variable;
  check_static(variable, name.location);
  const auto tracked = tracked_.find(&variable);
  const Targets targets = tracked == tracked_.end() ? Targets{} : joined({{tracked->second.targets, where_}});
  if (targets.size() != 1 ||
      !is_defined_at_large_sizes(tracked->second.value.domain(rank()), name.location, variable.name)) {
    throw NotStatic("not-affine", name.location,
                    fmt::format("where {} points is not affine in the loop counters here", variable.name),
                    "Let it point into one array, or use a subscript such as a[t % 2][i].");
  }
  Pointer result{targets.begin()->first, tracked->second.value, extents_of_.at(&variable)};
  if (storages_[result.storage].variable == &variable && result.offset.constant() == 0)
    result.subscripts = {{Polynomial(0)}};
  return result;
}

Lowering::Pointer Lowering::pointer(const Node& node) {
  const auto moved = [&](const Pointer& from) {
    const std::string what = "the subscript of " + storages_[from.storage].variable->name;
    const Number count = value(node[1]);
    // A probe needs no addresses, unless a variable is to hold one.
    if (is_probing_ && !count.known)
      return Pointer{from.storage, from.offset.restricted(isl::set::empty(where_.space())), from.extents};
    const bool is_widened = count.expr->type == Kind::U32 && count.known && count.known->is_affine();
    return advanced(from,
                    require(is_widened ? converted(Kind::I64, count, node.location) : count, node[1], what)
                        .scaled(node.op == Op::Sub ? -1 : 1),
                    node);
  };
  switch (node.form) {
    case Form::Variable: return pointer_in(node);
    case Form::Binary: return moved(pointer(node[0]));
    case Form::Deref: {
      Pointer row = pointer(node[0]);
      row.extents.erase(row.extents.begin());
      if (row.subscripts) row.subscripts->emplace_back(0);
      return row;
    }
    case Form::AddressOf: {
      if (node[0].form == Form::Variable && node[0].type.rank == 0)
        return {storage_of_.at(node[0].variable), Polynomial(0)};
      if (node[0].form != Form::Deref) break;
      Pointer address = pointer(node[0][0]);
      address.subscripts.reset();
      return address;
    }
    case Form::Cast:
      if (node.type.rank == 1 && node[0].type.rank > 0 && node[0].type.element == node.type.element) {
        const Pointer rows = pointer(node[0]);
        return {rows.storage, rows.offset};
      }
      throw UserError("c-pointer", node.location, "this cast changes what the pointer points to",
                      "Give the array the type of its elements, and cast to rows only in a declaration.");
    case Form::Comma: in_sequence([&] { perform(node[0]); }); return pointer(node[1]);
    case Form::Conditional: return choose_pointer(node);
    case Form::Assign:
    case Form::Update:
    case Form::PostUpdate: {
      if (node[0].form != Form::Variable) break;
      const Declaration& variable = *node[0].variable;
      const std::optional<Pointer> old =
          node.form == Form::Assign ? std::nullopt : std::optional(pointer(node[0]));
      point(variable, old ? moved(*old) : pointer_for(variable, node[1]));
      return node.form == Form::PostUpdate ? *old : pointer(node[0]);
    }
    case Form::Library: call_library(node); break;
    default: break;
  }
  refuse_unsupported(node);
}

Lowering::Pointer Lowering::choose_pointer(const Node& node) {
  std::vector<Pointer> arms;
  const auto arm = [&](bool holds) {
    return number(Kind::I64, arms.emplace_back(pointer(node[holds ? 1 : 2])).offset);
  };
  const Number offset = has_effects(node) ? Number{} : choose(condition(node[0]), arm, node.location);
  if (!offset.known || arms.front().storage != arms.back().storage) {
    throw NotStatic("not-affine", node.location,
                    "this chooses between pointers that are not affine places in one array",
                    "Choose with an if around the statements, or use a subscript such as a[t % 2][i].");
  }
  return {arms[0].storage, require(offset, node, "the pointer"), arms[0].extents};
}

// What a pointer variable is set to. It may see the elements in rows of its own.
Lowering::Pointer Lowering::pointer_for(const Declaration& variable, const Node& node) {
  const Node& plain = without_casts(node);
  if (plain.form == Form::Library && (plain.text == "malloc" || plain.text == "calloc"))
    return allocate(variable, plain);
  if (plain.form == Form::Library) call_library(plain);
  if (plain.type.rank == 0)
    throw UserError("c-pointer", node.location, fmt::format("{} is set to point to no array", variable.name),
                    "Leave this out, or set it outside the kernel.");
  Pointer target = pointer(plain);
  if (storages_[target.storage].variable->type.element == variable.type.element) return target;
  throw UserError("c-pointer", node.location,
                  fmt::format("{} points to numbers of another type", variable.name),
                  "Give both the same type.");
}

Lowering::Condition Lowering::is_not_null(const Node& node) {
  const Storage& storage = storages_[pointer(node).storage];
  if (storage.variable->is_pointer && !storage.is_allocated &&
      not_null_.insert(storage.variable->name).second)
    builder_.kernel().notes.push_back({node.location,
                                       fmt::format("valid only if {} is not null", storage.variable->name),
                                       "valid-only-if"});
  return {make_bool(true), where_.space().universe_set(), isl::set::empty(where_.space())};
}

// The difference of two pointers.
Lowering::Number Lowering::distance(const Node& node) {
  const Pointer left = pointer(node[0]);
  const Pointer right = pointer(node[1]);
  const auto is_own = [&](const Pointer& one) {
    return !builder_.kernel().arrays[storages_[one.storage].array].is_input;
  };
  // No other pointer equals one into an array that the kernel has made.
  if (left.storage != right.storage && (node.op == Op::Eq || node.op == Op::Ne) &&
      (is_own(left) || is_own(right)))
    return number(Kind::I64, Polynomial(1));
  if (left.storage != right.storage || (node.op == Op::Sub && !left.extents.empty()))
    throw UserError("c-pointer", node.location, "these pointers do not point to elements of one array",
                    "Make the test before the kernel.");
  const Polynomial difference = left.offset - right.offset;
  return number(Kind::I64, require({nullptr, difference}, node, "the distance between the pointers"));
}

Lowering::Number Lowering::size_of_array(const Node& node) {
  const Declaration& array = *node.variable;
  const size_t level = node.value.bits;
  std::vector<Polynomial> factors(
      extents_of_.at(&array).begin() + static_cast<ptrdiff_t>(std::max<size_t>(level, 1) - 1),
      extents_of_.at(&array).end());
  const std::optional<Polynomial> count =
      level == 0 ? storages_[storage_of_.at(&array)].length : product_of(factors);
  if (!count) refuse_unsupported(node);
  return number(*node.type.element, count->scaled(array.type.element->bytes()));
}

}  // namespace kpnc::c_source
