// Calls: as part of an expression, as one step of a firing, or as statements in place.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/c/function_body.hpp"
#include "frontend/c/lowering.hpp"
#include "frontend/c/operators.hpp"

namespace kpnc::c_source {

Lowering::Number Lowering::call(const Node& node) {
  const Routine& callee = *node.callee;
  for (const Declaration* argument : callee.arguments) check_usable(*argument, node.location);
  if (is_formula(callee)) return call_formula(node);
  // A straight function on integers may give a bound or a subscript, which only inlining shows.
  const bool is_straight = !contains(*callee.body, [](const Node& part) {
    return is_loop(part) || (part.variable != nullptr &&
                             (part.variable->type.rank > 0 || part.variable->lifetime == Lifetime::Static));
  });
  const bool gives_control = usage_.controlling_routines.contains(&callee);
  if (!is_self_contained(callee) || (is_straight && gives_control)) return call_inline(node);

  std::vector<ExprPtr> arguments;
  for (size_t at = 0; at < node.children.size(); ++at)
    arguments.push_back(convert(*callee.arguments[at]->type.element, value(node[at]).expr));
  const ExprPtr made =
      make_call(function_for(callee, builder_.kernel()), builder_.guard(), arguments, node.location);
  if (builder_.kernel().functions[made->slot].state) effects_.calls.push_back(made);
  return {callee.result ? make_result(made, 0, *callee.result) : nullptr};
}

Lowering::Number Lowering::call_formula(const Node& node) {
  const Routine& callee = *node.callee;
  // A sequence point follows the arguments, so their side effects must not wait for the end of the statement.
  if (has_effects(node)) return call_inline(node);
  std::map<const Declaration*, Number> numbers;
  std::vector<std::pair<const Declaration*, Pointer>> pointers;
  for (size_t at = 0; at < node.children.size(); ++at) {
    const Declaration* argument = callee.arguments[at];
    if (argument->type.rank > 0) {
      pointers.emplace_back(argument, pointer_for(*argument, node[at]));
    } else {
      numbers[argument] = converted(*argument->type.element, value(node[at]), node.location);
    }
  }
  std::swap(named_, numbers);
  for (const auto& [argument, target] : pointers) point_anew(*argument, target);
  Number result = formula({callee.body.get()}, *callee.result);
  std::swap(named_, numbers);
  return result;
}

Lowering::Number Lowering::formula(Pending rest, const Type& type) {
  while (!rest.empty()) {
    const Node& node = *rest.back();
    rest.pop_back();
    if (node.form == Form::Return) return value(node[0]);
    if (node.form == Form::If) {
      const auto arm = [&](bool holds) {
        Pending longer = rest;
        longer.push_back(&node[holds ? 1 : 2]);
        return formula(longer, type);
      };
      return choose(condition(node[0]), arm, node.location);
    }
    if (node.form == Form::Declare) named_[node.variable] = value(*node.variable->initial);
    for (auto child = node.children.rbegin(); child != node.children.rend(); ++child)
      rest.push_back(child->get());
  }
  return number(make_constant(type), std::nullopt);
}

Lowering::Number Lowering::call_inline(const Node& node) {
  const Routine& callee = *node.callee;
  const Declaration* result =
      callee.result ? &temporary(callee.name, *callee.result, node.location) : nullptr;
  in_sequence([&] {
    std::vector<std::pair<const Declaration*, Number>> numbers;
    std::vector<std::pair<const Declaration*, Pointer>> pointers;
    for (size_t at = 0; at < node.children.size(); ++at) {
      const Declaration* argument = callee.arguments[at];
      if (argument->type.rank > 0) {
        pointers.emplace_back(argument, pointer_for(*argument, node[at]));
      } else {
        numbers.emplace_back(argument, converted(*argument->type.element, value(node[at]), node.location));
      }
    }
    for (const auto& [argument, given] : numbers) {
      add_storage(*argument);
      store(place_of(*argument, node.location), given, node.location);
    }
    flush();
    for (const auto& [argument, target] : pointers) point_anew(*argument, target);
    const std::vector<OpenLoop> loops = std::exchange(loops_, {});
    const Declaration* outer_result = std::exchange(result_, result);
    run(*callee.body);
    result_ = outer_result;
    loops_ = loops;
  });
  return result != nullptr ? load(*result, node.location) : Number{};
}

Lowering::Number Lowering::call_library(const Node& node) {
  if (ends_program(node)) {
    if (data_tests_ > 0)
      throw UserError(node.location, "the data decide whether the program ends here",
                      "Make the test before the kernel, or set a flag; -DNDEBUG removes an assert.");
    assume_none(reach(), node.location, "the program ends here",
                "Remove the call, or correct the test around it.");
    return {};
  }
  if ((node.text == "memset" || node.text == "memcpy") && node.children.size() == 3) {
    in_sequence([&] { fill_or_copy(node); });
    return {};
  }
  std::vector<Number> numbers;
  const ExprPtr result = library_call(node, [&] {
    std::vector<ExprPtr> arguments;
    for (const NodePtr& argument : node.children)
      arguments.push_back(numbers.emplace_back(value(*argument)).expr);
    return arguments;
  });
  if (node.text == "expect") return numbers[0];
  const bool is_known = result->op == Op::Abs && numbers[0].known;
  return number(result, is_known ? integers().apply(Op::Abs, result->type, *numbers[0].known) : std::nullopt);
}

void Lowering::fill_or_copy(const Node& node) {
  const auto elements_at = [&](const Node& address) {
    Pointer start = pointer(without_casts(address));
    return Pointer{start.storage, start.offset};
  };
  const Pointer to = elements_at(node[0]);
  const Type type = *storages_[to.storage].variable->type.element;
  const std::optional<Pointer> from =
      node.text == "memcpy" ? std::optional(elements_at(node[1])) : std::nullopt;
  const ExprPtr byte = from ? nullptr : constant_expression(node[1]);
  const Polynomial bytes = require(value(node[2]), node[2], "the number of bytes");
  const Polynomial count = bytes.transformed(
      rank(), [&](const isl::pw_aff& part) { return part.scale_down(type.bytes()).floor(); });
  const auto box = box_around(count, node);
  Polynomial points(type.bytes());
  for (const isl::pw_aff& extent : box.value_or(std::vector<isl::pw_aff>{})) points = *points.times(extent);
  const bool has_values = from ? storages_[from->storage].variable->type.element == type
                               : byte && (type != Kind::Bool || byte->value.bits <= 1);
  if (!box || !has_values || !integers().is_zero(points - bytes) || has_effects(node[0]) ||
      has_effects(node[2])) {
    throw NotStatic(
        node.location,
        fmt::format(
            "this {} does not plainly set whole elements to constants or to elements of the same type",
            node.text),
        "Write it as a loop.");
  }
  const auto set_element = [&](const Polynomial& done) {
    ExprPtr element;
    if (from) {
      element = load(place_of(advanced(*from, done, node), node), node.location).expr;
    } else {
      const std::vector<std::byte> filled(sizeof(uint64_t), static_cast<std::byte>(byte->value.bits));
      element = make_constant(type, load_value(type, filled.data(), static_cast<size_t>(type.bytes())));
    }
    store(place_of(advanced(to, done, node), node), {element}, node.location);
    flush();
  };
  in_box("k", *box, Polynomial(0), set_element, LoopOrigin::User);
}

}  // namespace kpnc::c_source
