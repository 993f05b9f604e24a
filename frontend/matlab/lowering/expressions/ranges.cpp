#include "frontend/matlab/lowering/expressions/ranges.hpp"

#include <algorithm>
#include <cmath>

#include "frontend/matlab/lowering/expressions/expressions.hpp"
#include "frontend/matlab/targets/region_target.hpp"

namespace kpnc::matlab {

bool is_range(const Node& node) { return node.kind == Node::Kind::Operator && node.text == "colon"; }

Tensor evaluate_range(CallFrame& frame, const Node& node, RangeUse use) {
  auto& regions = dynamic_cast<RegionTarget&>(frame.target);
  Values parts;
  for (const Node& child : node.children) parts.push_back(evaluate(frame, child));
  frame.place(node);
  if (parts.size() == 2) parts.insert(parts.begin() + 1, Scalar::number(1));
  const auto is_number = [](const Tensor& part) {
    return part.is_scalar() && !part.kind.is_complex && !part.kind.is_text && !part.kind.fi;
  };
  // A loop's body may assign the variables in its range, so the range is made from copies.
  const auto from_copies = [&] {
    for (Tensor& part : parts) {
      if (part.effort.reads > 0 && use != RangeUse::Subscript) part = frame.target.snapshot(part, kUnnamed);
    }
    return range(frame.target, parts[0], parts[1], parts[2]);
  };
  if (!std::ranges::all_of(parts, is_number)) return from_copies();

  const Scalar first = parts[0].at({});
  const Scalar last = parts[2].at({});
  const int64_t step = parts[1].at({}).whole().value_or(0).simplified().constant().value_or(0);
  // "for k = 1:Inf" ends by a break, so any huge bound will do.
  if (std::isinf(last.constant().value_or(0)) && use != RangeUse::Subscript)
    parts[2] = Scalar::counting(*last.constant() > 0 ? Index::kUnbounded / 2 : -Index::kUnbounded / 2);
  if (step != 0 && !last.is_whole()) regions.take_as_size(last);
  if (step != 0 && !first.is_whole() && (use != RangeUse::Loop || first.type().is_integer())) {
    const Index start = regions.held(frame.target.to_index(first, "the start of this range"));
    const std::optional<Index> span = regions.distance(first, last);
    if (span && first.type() == Kind::F64) return range({start, step, start + *span}, *span);
    parts[0] = convert(Scalar::counting(start), first.type());
  }
  return step != 0 && parts[0].at({}).is_whole() ? range(frame.target, parts[0], parts[1], parts[2])
                                                 : from_copies();
}

}  // namespace kpnc::matlab
