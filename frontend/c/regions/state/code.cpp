#include "frontend/c/regions/state/code.hpp"

#include <algorithm>
#include <utility>

namespace kpnc::c_source {

bool Code::is_fixed(const ExprPtr& value) {
  return std::ranges::none_of(in_evaluation_order({&value, 1}), [&](const ExprPtr& node) {
    return node->op == Op::Load || (node->op == Op::Variable && !memories()[node->slot].size);
  });
}

ExprPtr Code::kept(const ExprPtr& value, const Location& location) {
  return is_fixed(value) ? value : held(value, location);
}

void Code::assign(std::vector<Store> stores, const Location& location) {
  add({.kind = Region::Kind::Assign, .location = location, .stores = std::move(stores)});
}

void Code::add_all(Regions regions) {
  for (Region& region : regions) add(std::move(region));
}

void Code::count(const ExprPtr& first, const ExprPtr& last, int64_t step, const Location& location,
                 const std::function<void(const ExprPtr&)>& body) {
  if (is_same_graph(first, last)) return body(first);
  const size_t counter = temporary(Kind::I64, location);
  const Range from = ranges_.of(first);
  const Range to = ranges_.of(last);
  ranges_.set(counter, step > 0 ? Range{from.low, std::max(from.low, to.high)}
                                : Range{std::min(to.low, from.high), from.high});
  add({.kind = Region::Kind::For,
       .location = location,
       .values = {first, last},
       .memory = counter,
       .step = step,
       .body = block_of([&] { body(scalar(counter)); })});
}

void Code::where(const ExprPtr& condition, const Action& action) {
  const ExprPtr outer = std::exchange(guard_, both(guard_, condition));
  action();
  guard_ = outer;
}

void Code::fail_if(const ExprPtr& condition, const Location& location, std::string message,
                   std::vector<ExprPtr> values) {
  branch(both(guard_, condition), location, [&] {
    add({.kind = Region::Kind::Fail,
         .location = location,
         .values = std::move(values),
         .message = std::move(message)});
  });
}

}  // namespace kpnc::c_source
