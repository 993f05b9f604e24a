#include "frontend/c/nests/memory_calls.hpp"

#include <fmt/core.h>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/nests/branches.hpp"
#include "frontend/c/nests/expressions.hpp"
#include "frontend/c/nests/loops/boxes.hpp"
#include "frontend/c/nests/numbers.hpp"
#include "frontend/c/nests/pointers.hpp"
#include "frontend/c/nests/variables.hpp"
#include "frontend/c/refusals.hpp"

namespace kpnc::c_source {
namespace {

enum class Order : uint8_t { Rising, Falling };

// Stores element(k) at to[k], for all the elements that the bytes cover.
void set_bytes(NestWalk& walk, const AffinePointer& to, const Polynomial& bytes, const Node& call,
               const std::function<ExprPtr(const Polynomial&)>& element, Order order = Order::Rising) {
  const int size = walk.storages[to.storage].variable->type.element->bytes();
  const Polynomial count = bytes.transformed(
      walk.iterations.rank(), [&](const isl::pw_aff& part) { return part.scale_down(size).floor(); });
  const auto box = box_around(walk, count, {to.storage});
  Polynomial covered(size);
  for (const isl::pw_aff& extent : box.value_or(std::vector<isl::pw_aff>{})) covered = *covered.times(extent);
  if (!box || !walk.iterations.integers().is_zero(covered - bytes) || has_effects(call[0]) ||
      has_effects(*call.children.back()))
    throw NotStatic("c-memory-call", call.location,
                    fmt::format("this {} does not plainly cover whole elements", call.text),
                    "Write it as a loop.");
  const auto set_element = [&](const Polynomial& done) {
    const Polynomial at = order == Order::Rising ? done : count - Polynomial(1) - done;
    store(walk, walk.storages.place_of(advanced({to.storage, to.offset}, at, call), call), {element(at)},
          call.location);
    walk.statement.flush();
  };
  in_box(walk, "k", *box, set_element);
}

}  // namespace

void lower_fill_or_copy(NestWalk& walk, const Node& node) {
  const AffinePointer to = lower_pointer(walk, without_casts(node[0]));
  const Type type = *walk.storages[to.storage].variable->type.element;
  const Polynomial bytes = require_affine(walk, lower_value(walk, node[2]), node[2], "the number of bytes");
  if (node.text != "memset") {
    const AffinePointer from = lower_pointer(walk, without_casts(node[1]));
    if (walk.storages[from.storage].variable->type.element != type || has_effects(node[1]))
      refuse_mixed_copy(node);
    const auto element = [&](const Polynomial& at) {
      return load(walk, walk.storages.place_of(advanced({from.storage, from.offset}, at, node), node),
                  node.location)
          .expr;
    };
    if (node.text == "memcpy" || from.storage != to.storage) return set_bytes(walk, to, bytes, node, element);
    // Each element must be read before it is overwritten.
    const std::optional<Outcomes> rises =
        walk.iterations.integers().compare(Op::Gt, Kind::I64, to.offset, from.offset);
    if (!rises || !walk.iterations.reach().is_subset(rises->holds.unite(rises->fails)))
      throw NotStatic("not-affine", node.location, "the direction of this memmove is not affine",
                      "Write it as a loop.");
    return branch(
        walk, rises->holds, [&] { set_bytes(walk, to, bytes, node, element, Order::Falling); },
        [&] { set_bytes(walk, to, bytes, node, element); });
  }
  const ExprPtr byte = constant_expression(node[1]);
  if (!byte)
    throw UserError("not-constant", node.location, "this memset's value is not constant",
                    "Write it as a loop.");
  const ExprPtr element = memset_value(convert(Kind::U8, byte), type, node.location);
  set_bytes(walk, to, bytes, node, [&](const Polynomial&) { return element; });
}

AffinePointer allocate(NestWalk& walk, const Declaration& variable, const Node& call) {
  Number bytes = lower_value(walk, call[0]);
  if (call.text == "calloc")
    bytes = arithmetic(walk, Op::Mul, bytes, lower_value(walk, call[1]), call.location);
  const AffinePointer start{add_storage(walk, variable, false), Polynomial(0)};
  walk.storages.mark_allocated(start.storage);
  if (call.text == "calloc") {
    const Polynomial count = require_affine(walk, bytes, call, "the number of bytes");
    walk.statement.in_sequence([&] {
      set_bytes(walk, start, count, call,
                [&](const Polynomial&) { return make_constant(*variable.type.element); });
    });
  }
  return start;
}

}  // namespace kpnc::c_source
