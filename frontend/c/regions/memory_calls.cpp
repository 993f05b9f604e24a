#include "frontend/c/regions/memory_calls.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/refusals.hpp"
#include "frontend/c/regions/calls.hpp"
#include "frontend/c/regions/expressions.hpp"
#include "frontend/c/regions/pointers.hpp"

namespace kpnc::c_source {

Pointer allocate(RegionWalk& walk, const Node& call) {
  const Location& location = call.location;
  ExprPtr bytes = make_int64(1);
  ExprPtr estimate = make_number(Kind::F64, 1);
  for (const Operand& factor : arguments_of(walk, call)) {
    bytes = times(bytes, walk.code.index(factor.number));
    estimate =
        make_op(Op::Mul, {estimate, convert(Kind::F64, convert(Kind::U64, walk.code.index(factor.number)))});
  }
  walk.code.fail_if(make_op(Op::Gt, {estimate, make_number(Kind::F64, 0x1p48)}), location,
                    "there is not enough memory for {} bytes", {bytes});
  const size_t number = walk.instances.object_for(walk.frame.number, call, [&] {
    Object block{.location = location,
                 .extents = {walk.code.scalar(walk.code.temporary(Kind::I64, location))},
                 .sizing = Object::Sizing::Varying,
                 .is_block = true};
    if (walk.loop_depth > 0) block.blocks_in_use = walk.code.temporary(Kind::I64, location);
    return block;
  });
  const Object& block = walk.objects[number];
  Pointer start = walk.objects.whole(number).decayed();
  if (block.is_void()) return start;
  const int64_t size = bytes_of(block.element);
  const ExprPtr exact = exact_quotient(bytes, size);
  const ExprPtr count = walk.code.kept(exact ? exact : make_op(Op::Div, {bytes, make_int64(size)}), location);
  const ExprPtr& length = block.extents[0];
  if (block.blocks_in_use) {
    const ExprPtr in_use = walk.code.scalar(*block.blocks_in_use);
    start = start.advanced(
        walk.code.held(make_op(Op::Select, {truth_of(in_use), length, make_int64(0)}), location));
    walk.code.assign({{in_use->slot, {}, plus(in_use, make_int64(1))}}, location);
  }
  walk.code.assign({{length->slot, {}, plus(start.offset, count)}}, location);
  walk.objects.renew(number, block.blocks_in_use ? Region::Kind::Reserve : Region::Kind::Discard, location);
  if (call.text == "calloc") {
    walk.code.count(make_int64(0), minus(count, make_int64(1)), 1, location, [&](const ExprPtr& at) {
      walk.objects.fill(start.advanced(at), make_constant(Kind::U8), block.element, location);
    });
  }
  return start;
}

void release(RegionWalk& walk, const Node& call) {
  const Pointer freed = pointer_as(walk, {.rank = 1}, call[0]);
  for (const size_t target : freed.targets) {
    if (walk.objects[target].is_callers) {
      throw UserError("c-pointer", call.location,
                      fmt::format("this may free {}, which is the caller's", walk.objects.name_of(target)),
                      "Free it outside the kernel.");
    }
    if (!walk.objects[target].blocks_in_use) continue;
    const ExprPtr in_use = walk.code.scalar(*walk.objects[target].blocks_in_use);
    walk.code.branch(make_op(Op::Eq, {freed.tag, tag_of(target)}), call.location, [&] {
      walk.code.assign({{in_use->slot, {}, minus(in_use, make_int64(1))}}, call.location);
    });
  }
}

Pointer lower_fill_or_copy(RegionWalk& walk, const Node& call) {
  const Location& location = call.location;
  std::vector<Operand> given = arguments_of(walk, call);
  for (Operand& argument : given) argument = kept(walk, argument, location);
  const bool copies = call.text != "memset";
  if (!given[0].pointer || given[1].pointer.has_value() != copies || !given[2].number)
    refuse_unsupported(call);
  const Pointer to = walk.objects.in_rows(*given[0].pointer, {});
  const Pointer from = copies ? walk.objects.in_rows(*given[1].pointer, {}) : to;
  std::set<size_t> all = to.targets;
  all.insert(from.targets.begin(), from.targets.end());
  const auto typed =
      std::ranges::find_if(all, [&](size_t target) { return !walk.objects[target].is_void(); });
  if (typed == all.end()) return to;
  const CType element = walk.objects[*typed].element;
  const auto differs = [&](size_t target) {
    return !walk.objects[target].is_void() && !is_compatible(walk.objects[target].element, element);
  };
  if (std::ranges::any_of(all, differs)) refuse_mixed_copy(call);
  for (const Pointer& side : {to, from})
    walk.objects.view_as(
        side, {element.element, element.rank + 1, element.record, element.pointer_levels * 2 + 1}, location);

  const ExprPtr bytes = walk.code.index(given[2].number);
  const ExprPtr size = make_int64(bytes_of(element));
  ExprPtr count = exact_quotient(bytes, bytes_of(element));
  if (!count) {
    walk.code.fail_if(truth_of(make_op(Op::Rem, {bytes, size})), location,
                      "{} bytes are not whole elements of {} bytes", {bytes, size});
    count = make_op(Op::Div, {bytes, size});
  }
  if (walk.code.ranges().of(count).low < 0)
    walk.code.fail_if(make_op(Op::Lt, {count, make_int64(0)}), location, "the number of bytes is {}",
                      {bytes});
  const auto set_element = [&](const ExprPtr& at) {
    if (copies) return walk.objects.copy(to.advanced(at), from.advanced(at), element, location);
    walk.objects.fill(to.advanced(at), convert(Kind::U8, given[1].number), element, location);
  };
  const ExprPtr last = minus(count, make_int64(1));
  // Each element must be read before it is overwritten.
  const bool may_overlap = call.text == "memmove" && all.size() < to.targets.size() + from.targets.size();
  walk.code.branch(
      may_overlap ? make_op(Op::Gt, {to.offset, from.offset}) : make_bool(false), location,
      [&] { walk.code.count(last, make_int64(0), -1, location, set_element); },
      [&] { walk.code.count(make_int64(0), last, 1, location, set_element); });
  return to;
}

}  // namespace kpnc::c_source
