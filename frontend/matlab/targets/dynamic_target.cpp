#include "frontend/matlab/targets/dynamic_target.hpp"

namespace kpnc::matlab {

Index DynamicTarget::recorded_extent(const Storage& storage, size_t dimension) {
  // No memory holds more elements. The bound shows that sums of extents are exact as doubles.
  constexpr int64_t kLongest = int64_t{1} << 48;
  return Index::at_run_time(make_leaf(Op::Variable, Kind::I64, storage.extents[dimension]), 0,
                            std::min(storage.layout.shape[dimension].most(), kLongest));
}

ExprPtr DynamicTarget::checked(const ExprPtr& value, const ExprPtr& is_wrong, const std::string& message,
                               Reaction reaction) {
  branch(Condition(is_wrong), [&] { react(message, reaction); });
  return value;
}

Index DynamicTarget::to_index(const Scalar& value, const std::string& what) {
  ensure(!value.fi, "an index has a built-in class");
  if (const std::optional<Index> whole = value.whole()) return *whole;
  if (value.imaginary)
    refuse("complex", what + " is complex", "If i or j is meant as a variable, give it a value first.");
  const ExprPtr number = make_conversion(Op::Convert, Kind::I64, value.real);
  if (!value.type().is_float()) {
    const bool is_narrow = value.type().bits() < 64;
    return is_narrow ? Index::at_run_time(number, value.type().lowest(),
                                          static_cast<int64_t>(value.type().highest()))
                     : Index::at_run_time(number);
  }
  const ExprPtr bounded =
      make_op(Op::Min, {make_op(Op::Abs, {value.real}), make_number(value.type(), 0x1p52)});
  require(Condition(make_op(Op::Eq, {make_op(Op::Floor, {bounded}), make_op(Op::Abs, {value.real})})),
          {what + " is not a whole number"});
  return Index::at_run_time(number);
}

void DynamicTarget::not_static(const ExprPtr& value, const std::string& what) {
  try_to_make_static(value);
  throw NotStatic("not-constant", here, what + " must be known at compile time",
                  "Compute it from constants and the sizes of the arguments.");
}

}  // namespace kpnc::matlab
