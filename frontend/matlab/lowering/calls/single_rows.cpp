#include "frontend/matlab/lowering/calls/single_rows.hpp"

#include "frontend/matlab/lowering/calls/built_in_calls.hpp"

namespace kpnc::matlab {

std::optional<Values> reduce_either_way(CallFrame& frame, const std::string& name, const Values& arguments,
                                        size_t count) {
  static const Names kReductions = {"all", "any",  "max", "mean", "median",
                                    "min", "prod", "std", "sum",  "var"};
  if (!frame.session.decisions.takes_single_rows || frame.callee.is_library || !kReductions.contains(name) ||
      arguments.size() != 1 || !(frame.target.is_program() || frame.target.has_regions()))
    return std::nullopt;
  const Tensor& matrix = arguments[0];
  if (matrix.shape.size() != 2 || matrix.kind.fi || !matrix.has_elements() || matrix.vector_dimension())
    return std::nullopt;
  const std::optional<Index> rows = matrix.shape[0].outside_loops(),
                             columns = matrix.shape[1].outside_loops();
  if (!rows || !columns) return std::nullopt;
  const Condition is_row = equal(*rows, 1);
  if (holds(!is_row)) return std::nullopt;
  frame.session.decisions.has_single_rows = true;
  frame.session.single_rows.push_back(is_row && *columns > 1);
  Values down, across;
  frame.target.where(!is_row, [&] { down = call_built_in(frame, name, arguments, count); });
  frame.target.where(is_row, [&] {
    across = call_built_in(frame, name, {rearranged(matrix, {1, *columns}, std::identity())}, count);
  });
  if (down.empty() || across.empty()) return down.empty() ? across : down;
  Values results;
  for (size_t at = 0; at < down.size(); ++at) {
    const Tensor of_columns = down[at], of_row = across[at];
    Tensor& either =
        results.emplace_back(of_columns.kind, Shape{1, Index::select(is_row, 1, *columns)},
                             of_columns.effort + of_row.effort + Effort{.is_computed = true},
                             [=, &target = frame.target](const Subscripts& point) {
                               return target.choose(
                                   is_row, [&] { return converted(of_row.at({}), of_columns.kind); },
                                   [&] { return of_columns.at(point); });
                             });
    either.realness = of_columns.realness;
    either.has_uncertain_class = of_columns.has_uncertain_class;
  }
  return results;
}

}  // namespace kpnc::matlab
