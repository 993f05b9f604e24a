// The part of Walker for calls of helpers and of the C library.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/regions/walker.hpp"
#include "model/support/work_limit.hpp"

namespace kpnc::c_source {

// From the last to the first, as gcc does.
std::vector<Operand> Walker::arguments_of(const Node& call) {
  std::vector<Operand> given(call.children.size());
  for (size_t at = given.size(); at-- > 0;) {
    const CType& type = call.callee != nullptr ? call.callee->arguments[at]->type
                                               : CType{.rank = call[at].type.rank > 0 ? 1U : 0U};
    given[at] = type.rank > 0 ? Operand{.pointer = pointer_as(type, call[at])} : evaluate(call[at]);
    if (std::ranges::any_of(std::span(call.children).first(at),
                            [](const NodePtr& one) { return has_effects(*one); }))
      given[at] = kept(given[at], call.location);
  }
  return given;
}

Operand Walker::call(const Node& node) {
  const Routine& callee = *node.callee;
  count_lowering_step(node.location);
  const std::vector<Operand> given = arguments_of(node);
  const bool has_result = node.type.rank > 0 || node.type.element || node.type.record != nullptr;
  Frame frame{.number = frames_.try_emplace({frame_.number, &node}, frames_.size() + 1).first->second,
              .result = has_result && !callee.is_formula ? std::optional(temporary_for(node)) : std::nullopt,
              .result_type = node.type,
              .end = code_.new_label()};
  std::swap(frame, frame_);
  const bool was_in_formula = std::exchange(is_in_formula_, callee.is_formula);
  for (size_t at = 0; at < given.size(); ++at) initialise(*callee.arguments[at], given[at], node.location);
  Formula formula{make_bool(true)};
  if (callee.is_formula) {
    walk_formula(*callee.body, formula);
  } else {
    code_.add_all(ended_at(frame_.end, code_.block_of([&] { run_block(*callee.body); })));
  }
  is_in_formula_ = was_in_formula;
  std::swap(frame, frame_);
  // The next call has variables of its own.
  for (const Declaration* local : declared_in(*callee.body)) {
    if (local->lifetime == Lifetime::Local) names_.erase(local);
  }
  if (callee.is_formula) return {formula.result ? formula.result : make_constant(*callee.result)};
  return frame.result ? get(objects_.whole(*frame.result), node.type, node.location) : Operand{};
}

void Walker::walk_formula(const Node& node, Formula& formula) {
  if (is_zero(formula.goes_on)) return;
  const ExprPtr reached = formula.goes_on;
  if (node.form == Form::Block) {
    for (const NodePtr& statement : node.children) walk_formula(*statement, formula);
    return;
  }
  ExprPtr found;
  code_.where(reached, [&] {
    found = node.form == Form::If ? truth(node[0])
                                  : value(node.form == Form::Declare ? *node.variable->initial : node[0]);
  });
  if (node.form == Form::Declare) return initialise(*node.variable, {found}, node.location);
  if (node.form == Form::Return) {
    found = convert(*frame_.result_type.element, found);
    formula = {make_bool(false),
               formula.result ? make_op(Op::Select, {reached, found, formula.result}) : found};
    return;
  }
  formula.goes_on = both(reached, found);
  walk_formula(node[1], formula);
  const ExprPtr after_then = std::exchange(formula.goes_on, both(reached, negation(found)));
  walk_formula(node[2], formula);
  formula.goes_on = make_op(Op::Or, {after_then, formula.goes_on});
}

Operand Walker::call_library(const Node& node) {
  const std::string& name = node.text;
  const size_t count = node.children.size();
  if (ends_program(node)) {
    code_.fail_if(make_bool(true), node.location,
                  name == "__assert_fail" ? "this assertion does not hold" : "the kernel calls " + name);
    return {};
  }
  if ((name == "malloc" && count == 1) || (name == "calloc" && count == 2))
    return {.pointer = allocate(node)};
  if (name == "free" && count == 1) return release(node), Operand{};
  if ((name == "memset" || name == "memcpy" || name == "memmove") && count == 3)
    return {.pointer = fill_or_copy(node)};
  return {library_call(node, [&] {
    std::vector<ExprPtr> numbers;
    for (const Operand& argument : arguments_of(node)) numbers.push_back(argument.number);
    return numbers;
  })};
}

// Memory that is short ends the call, so the pointer is never null.
Pointer Walker::allocate(const Node& call) {
  const Location& location = call.location;
  ExprPtr bytes = make_int64(1);
  ExprPtr estimate = make_number(Kind::F64, 1);
  for (const Operand& factor : arguments_of(call)) {
    bytes = times(bytes, code_.index(factor.number));
    estimate =
        make_op(Op::Mul, {estimate, convert(Kind::F64, convert(Kind::U64, code_.index(factor.number)))});
  }
  code_.fail_if(make_op(Op::Gt, {estimate, make_number(Kind::F64, 0x1p48)}), location,
                "there is not enough memory for {} bytes", {bytes});
  const size_t number = object_at(&call, [&] {
    Object block{.location = location,
                 .extents = {code_.scalar(code_.temporary(Kind::I64, location))},
                 .room = Object::Room::Varying,
                 .is_block = true};
    if (loop_depth_ > 0) block.blocks_in_use = code_.temporary(Kind::I64, location);
    return block;
  });
  const Object& block = objects_[number];
  Pointer start = objects_.whole(number).decayed();
  if (block.is_void()) return start;
  const int64_t size = bytes_of(block.element);
  const ExprPtr exact = exact_quotient(bytes, size);
  const ExprPtr count = code_.kept(exact ? exact : make_op(Op::Div, {bytes, make_int64(size)}), location);
  const ExprPtr& length = block.extents[0];
  if (block.blocks_in_use) {
    const ExprPtr in_use = code_.scalar(*block.blocks_in_use);
    start =
        start.advanced(code_.held(make_op(Op::Select, {truth_of(in_use), length, make_int64(0)}), location));
    code_.assign({{in_use->slot, {}, plus(in_use, make_int64(1))}}, location);
  }
  code_.assign({{length->slot, {}, plus(start.offset, count)}}, location);
  objects_.renew(number, block.blocks_in_use ? Region::Kind::Reserve : Region::Kind::Discard, location);
  if (call.text == "calloc") {
    code_.count(make_int64(0), minus(count, make_int64(1)), 1, location, [&](const ExprPtr& at) {
      objects_.fill(start.advanced(at), make_constant(Kind::U8), block.element, location);
    });
  }
  return start;
}

void Walker::release(const Node& call) {
  const Pointer freed = pointer_as({.rank = 1}, call[0]);
  for (const size_t target : freed.targets) {
    if (objects_[target].is_callers) {
      throw UserError("c-pointer", call.location,
                      fmt::format("this may free {}, which is the caller's", objects_.name_of(target)),
                      "Free it outside the kernel.");
    }
    if (!objects_[target].blocks_in_use) continue;
    const ExprPtr in_use = code_.scalar(*objects_[target].blocks_in_use);
    code_.branch(make_op(Op::Eq, {freed.tag, tag_of(target)}), call.location, [&] {
      code_.assign({{in_use->slot, {}, minus(in_use, make_int64(1))}}, call.location);
    });
  }
}

Pointer Walker::fill_or_copy(const Node& call) {
  const Location& location = call.location;
  std::vector<Operand> given = arguments_of(call);
  for (Operand& argument : given) argument = kept(argument, location);
  const bool copies = call.text != "memset";
  if (!given[0].pointer || given[1].pointer.has_value() != copies || !given[2].number)
    refuse_unsupported(call);
  const Pointer to = objects_.in_rows(*given[0].pointer, {});
  const Pointer from = copies ? objects_.in_rows(*given[1].pointer, {}) : to;
  std::set<size_t> all = to.targets;
  all.insert(from.targets.begin(), from.targets.end());
  const auto typed = std::ranges::find_if(all, [&](size_t target) { return !objects_[target].is_void(); });
  if (typed == all.end()) return to;
  const CType element = objects_[*typed].element;
  const auto differs = [&](size_t target) {
    return !objects_[target].is_void() && !is_compatible(objects_[target].element, element);
  };
  if (std::ranges::any_of(all, differs))
    throw UserError("c-memory-call", location,
                    fmt::format("this {} does not plainly copy elements of one type", call.text),
                    "Write it as a loop.");
  for (const Pointer& side : {to, from})
    objects_.view_as(
        side, {element.element, element.rank + 1, element.record, element.pointer_levels * 2 + 1}, location);

  const ExprPtr bytes = code_.index(given[2].number);
  const ExprPtr size = make_int64(bytes_of(element));
  ExprPtr count = exact_quotient(bytes, bytes_of(element));
  if (!count) {
    code_.fail_if(truth_of(make_op(Op::Rem, {bytes, size})), location,
                  "{} bytes are not whole elements of {} bytes", {bytes, size});
    count = make_op(Op::Div, {bytes, size});
  }
  if (code_.ranges().of(count).low < 0)
    code_.fail_if(make_op(Op::Lt, {count, make_int64(0)}), location, "the number of bytes is {}", {bytes});
  const auto set_element = [&](const ExprPtr& at) {
    if (copies) return objects_.copy(to.advanced(at), from.advanced(at), element, location);
    objects_.fill(to.advanced(at), convert(Kind::U8, given[1].number), element, location);
  };
  const ExprPtr last = minus(count, make_int64(1));
  // Each element must be read before it is overwritten.
  const bool may_overlap = call.text == "memmove" && all.size() < to.targets.size() + from.targets.size();
  code_.branch(
      may_overlap ? make_op(Op::Gt, {to.offset, from.offset}) : make_bool(false), location,
      [&] { code_.count(last, make_int64(0), -1, location, set_element); },
      [&] { code_.count(make_int64(0), last, 1, location, set_element); });
  return to;
}

}  // namespace kpnc::c_source
