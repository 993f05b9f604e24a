#include "frontend/matlab/lowering/expressions/tables.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace kpnc::matlab {
namespace {

constexpr int64_t kLongestConstantTable = 4096;

Index checked_subscript(Target& target, const Scalar& subscript, const Index& extent,
                        const std::string& name) {
  const ExprPtr number = make_conversion(Op::Convert, Kind::F64, subscript.real);
  const ExprPtr is_inside = make_op(
      Op::And, {make_op(Op::Ge, {number, make_number(Kind::F64, 1)}),
                make_op(Op::Le, {number, make_number(Kind::F64, static_cast<double>(extent.most()))})});
  const ExprPtr is_valid =
      make_op(Op::And, {is_inside, make_op(Op::Eq, {make_op(Op::Floor, {number}), number})});
  return Index::at_run_time(
      target.checked(make_conversion(Op::Convert, Kind::I64, subscript.real), make_op(Op::Not, {is_valid}),
                     fmt::format("a subscript of {} is not a whole number from 1 to {}", name, extent.most()),
                     Reaction::Stop));
}

// A table in registers as one column. reshaped() would add a division to each look-up.
Tensor as_column(const Tensor& table) {
  const std::vector<ExprPtr> nodes = in_evaluation_order(table.at({}).parts());
  const ExprPtr load = *std::ranges::find(nodes, Op::Load, [](const ExprPtr& node) { return node->op; });
  return table_in_registers(
      {.layout = {table.kind, {table.count(), 1}}, .real = load->slot, .is_argument = true});
}

}  // namespace

Tensor table_in_registers(const Storage& storage) {
  const Layout& layout = storage.layout;
  Tensor table(layout.kind, layout.shape, {}, [storage](const Subscripts& point) {
    const ExprPtr offset = (position_in(storage.layout.shape, point) - 1).expr();
    return storage.element(
        [&](size_t part, const Type& type) { return make_load(part, type, make_bool(true), {offset}); });
  });
  table.is_in_registers = true;
  return table;
}

std::optional<Tensor> looked_up(Target& target, const Tensor& source, const std::vector<Selector>& selectors,
                                const std::string& name) {
  const auto is_number = [&](const Selector& selector) {
    return selector && selector->kind.type != Kind::Bool && !selector->kind.is_complex &&
           (selectors.size() == 1 || selector->is_scalar());
  };
  const auto is_from_data = [](const Selector& selector) { return selector->effort.reads > 0; };
  if (!std::ranges::all_of(selectors, is_number) || std::ranges::none_of(selectors, is_from_data) ||
      !source.count().constant())
    return std::nullopt;
  const auto constants = source.is_in_registers ? std::nullopt : source.constants(kLongestConstantTable);
  if (!source.is_in_registers && !constants) return std::nullopt;
  const Shape extents = folded(source.shape, selectors.size());
  const Tensor table =
      constants ? Tensor::table(source.kind, {source.count(), 1}, *constants) : as_column(source);
  Shape shape = selectors[0]->shape;
  const std::optional<size_t> along = source.vector_dimension();
  if (along && !source.is_scalar() && selectors[0]->vector_dimension())
    shape = moved(Shape(source.shape.size(), 1), *along, selectors[0]->count());
  Effort effort;
  for (const Selector& selector : selectors) effort = effort + selector->effort;
  effort.is_computed = true;
  return Tensor(source.kind, shape, effort, [=, &target](const Subscripts& point) {
    Subscripts subscripts;
    for (const Selector& selector : selectors) {
      const Scalar subscript =
          selector->vector_dimension() ? selector->at_linear(position_in(shape, point)) : selector->at(point);
      subscripts.push_back(checked_subscript(target, subscript, extents[subscripts.size()], name));
    }
    return table.at({position_in(extents, subscripts), 1});
  });
}

}  // namespace kpnc::matlab
