#include "transform/drop_saturation.hpp"

#include <algorithm>
#include <map>

#include "transform/integer_bounds.hpp"

namespace kpnc {

void drop_idle_saturation(Computation& computation) {
  std::map<ExprPtr, Bounds> known;
  const auto bounds_of = [&](const ExprPtr& node) {
    if (node->op == Op::Constant) return Bounds{node->value.as_int(), node->value.as_int()};
    const auto found = known.find(node);
    return found != known.end() ? found->second : Bounds::of(node->type);
  };
  rewrite_graph(computation, [&](const ExprPtr& node) {
    if (node->operands.empty() || !has_bounds(node->type) ||
        !std::ranges::all_of(node->operands, has_bounds, &Expr::type))
      return node;
    const ExprPtr& first = node->operands.front();
    const ExprPtr& last = node->operands.back();
    const std::optional<Bounds> exact = exact_bounds(node->op, bounds_of(first), bounds_of(last));
    if (!exact || !exact->fits(node->type)) return node;
    // MATLAB's abs and negation first clamp against a constant.
    if (last->op == Op::Constant &&
        ((node->op == Op::Max && bounds_of(first).low >= bounds_of(last).low) ||
         (node->op == Op::Min && bounds_of(first).high <= bounds_of(last).high))) {
      return first;
    }
    Expr plain = *node;
    plain.op = without_saturation(node->op);
    return known.emplace(std::make_shared<Expr>(std::move(plain)), *exact).first->first;
  });
}

}  // namespace kpnc
