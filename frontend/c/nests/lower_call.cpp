// Calls: as part of an expression, as one step of a firing, or as statements in place.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/nests/function_body.hpp"
#include "frontend/c/nests/lowering.hpp"
#include "model/support/work_limit.hpp"

namespace kpnc::c_source {

Lowering::Number Lowering::call(const Node& node) {
  const Routine& callee = *node.callee;
  for (const Declaration* argument : callee.arguments) check_static(*argument, node.location);
  if (callee.is_formula) return call_formula(node);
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
  return {callee.result ? make_result(made, 0, *callee.result) : nullptr};
}

Lowering::Arguments Lowering::arguments_of(const Node& call) {
  Arguments given;
  for (size_t at = 0; at < call.children.size(); ++at) {
    const Declaration* argument = call.callee->arguments[at];
    if (argument->type.rank > 0) {
      given.pointers.emplace_back(argument, pointer_for(*argument, call[at]));
    } else {
      given.numbers.emplace_back(argument,
                                 converted(*argument->type.element, value(call[at]), call.location));
    }
  }
  return given;
}

Lowering::Number Lowering::call_formula(const Node& node) {
  const Routine& callee = *node.callee;
  // A sequence point follows the arguments, so their side effects must not wait for the end of the statement.
  if (has_effects(node)) return call_inline(node);
  const Arguments given = arguments_of(node);
  auto outer = std::exchange(named_, {given.numbers.begin(), given.numbers.end()});
  for (const auto& [argument, target] : given.pointers) point_anew(*argument, target);
  Number result = formula({callee.body.get()}, *callee.result);
  named_ = std::move(outer);
  return result;
}

Lowering::Number Lowering::formula(Pending rest, const Type& type) {
  while (!rest.empty()) {
    const Node& node = *rest.back();
    rest.pop_back();
    count_lowering_step(statement_);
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
    for (size_t child = node.children.size(); child-- > 0;) rest.push_back(node.children[child].get());
  }
  return number(make_constant(type), std::nullopt);
}

Lowering::Number Lowering::call_inline(const Node& node) {
  const Routine& callee = *node.callee;
  const Declaration* result =
      callee.result ? &temporary(callee.name, *callee.result, node.location) : nullptr;
  in_sequence([&] {
    const Arguments given = arguments_of(node);
    for (const auto& [argument, initial] : given.numbers) {
      add_storage(*argument);
      store(place_of(*argument, node.location), initial, node.location);
    }
    flush();
    for (const auto& [argument, target] : given.pointers) point_anew(*argument, target);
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
      throw UserError("not-static", node.location, "the data decide whether the program ends here",
                      "Make the test before the kernel, or set a flag; -DNDEBUG removes an assert.");
    assume_no_fault(reach(), node.location, "the program ends here",
                    "Remove the call, or correct the test around it.");
    return {};
  }
  if ((node.text == "memset" || node.text == "memcpy" || node.text == "memmove") &&
      node.children.size() == 3) {
    in_sequence([&] { fill_or_copy(node); });
    return {};
  }
  if (node.text == "free" && node.children.size() == 1 &&
      storages_[pointer(without_casts(node[0])).storage].is_allocated)
    return {};
  std::vector<Number> numbers;
  const ExprPtr result = library_call(node, [&] {
    std::vector<ExprPtr> arguments;
    for (const NodePtr& argument : node.children)
      arguments.push_back(numbers.emplace_back(value(*argument)).expr);
    return arguments;
  });
  if (node.text == kExpect) return numbers[0];
  const bool is_known = result->op == Op::Abs && numbers[0].known;
  return number(result, is_known ? integers().apply(Op::Abs, result->type, *numbers[0].known) : std::nullopt);
}

// Stores element(k) at offset k from the pointer, for as many whole elements as the bytes make.
void Lowering::set_bytes(const Pointer& to, const Polynomial& bytes, const Node& call,
                         const std::function<ExprPtr(const Polynomial&)>& element, Order order) {
  const int size = storages_[to.storage].variable->type.element->bytes();
  const Polynomial count =
      bytes.transformed(rank(), [&](const isl::pw_aff& part) { return part.scale_down(size).floor(); });
  const auto box = box_around(count, {to.storage});
  Polynomial covered(size);
  for (const isl::pw_aff& extent : box.value_or(std::vector<isl::pw_aff>{})) covered = *covered.times(extent);
  if (!box || !integers().is_zero(covered - bytes) || has_effects(call[0]) ||
      has_effects(*call.children.back()))
    throw NotStatic("c-memory-call", call.location,
                    fmt::format("this {} does not plainly cover whole elements", call.text),
                    "Write it as a loop.");
  const auto set_element = [&](const Polynomial& done) {
    const Polynomial at = order == Order::Rising ? done : count - Polynomial(1) - done;
    store(place_of(advanced({to.storage, to.offset}, at, call), call), {element(at)}, call.location);
    flush();
  };
  in_box("k", *box, Polynomial(0), set_element, LoopOrigin::User);
}

void Lowering::fill_or_copy(const Node& node) {
  const Pointer to = pointer(without_casts(node[0]));
  const Type type = *storages_[to.storage].variable->type.element;
  const Polynomial bytes = require(value(node[2]), node[2], "the number of bytes");
  if (node.text != "memset") {
    const Pointer from = pointer(without_casts(node[1]));
    if (storages_[from.storage].variable->type.element != type || has_effects(node[1]))
      throw UserError("c-memory-call", node.location,
                      fmt::format("this {} does not plainly copy elements of one type", node.text),
                      "Write it as a loop.");
    const auto element = [&](const Polynomial& at) {
      return load(place_of(advanced({from.storage, from.offset}, at, node), node), node.location).expr;
    };
    if (node.text == "memcpy" || from.storage != to.storage) return set_bytes(to, bytes, node, element);
    // Each element must be read before it is overwritten.
    const std::optional<Outcomes> rises = integers().compare(Op::Gt, Kind::I64, to.offset, from.offset);
    if (!rises || !reach().is_subset(rises->holds.unite(rises->fails)))
      throw NotStatic("not-affine", node.location, "the direction of this memmove is not affine",
                      "Write it as a loop.");
    return branch(
        rises->holds, [&] { set_bytes(to, bytes, node, element, Order::Falling); },
        [&] { set_bytes(to, bytes, node, element); });
  }
  const ExprPtr byte = constant_expression(node[1]);
  if (!byte)
    throw UserError("not-constant", node.location, "this memset's value is not constant",
                    "Write it as a loop.");
  const std::vector<std::byte> filled(sizeof(uint64_t), static_cast<std::byte>(byte->value.bits));
  const ExprPtr element =
      make_constant(type, load_value(type, filled.data(), static_cast<size_t>(type.bytes())));
  set_bytes(to, bytes, node, [&](const Polynomial&) { return element; });
}

// malloc and calloc give a local array, which is as large as its accesses need.
Lowering::Pointer Lowering::allocate(const Declaration& variable, const Node& call) {
  Number bytes = value(call[0]);
  if (call.text == "calloc") bytes = arithmetic(Op::Mul, bytes, value(call[1]), call.location);
  const Pointer start{add_storage(variable, false), Polynomial(0)};
  storages_[start.storage].is_allocated = true;
  if (call.text == "calloc") {
    const Polynomial count = require(bytes, call, "the number of bytes");
    in_sequence([&] {
      set_bytes(start, count, call, [&](const Polynomial&) { return make_constant(*variable.type.element); });
    });
  }
  return start;
}

}  // namespace kpnc::c_source
