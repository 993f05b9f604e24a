// What each operation computes. Constant folding and the reference use this; every target must agree.
#pragma once

#include <span>

#include "model/scalar/op.hpp"
#include "model/scalar/value.hpp"

namespace kpnc {

// Takes and returns Value::bits. A unary operation ignores its second argument.
using Operation = uint64_t (*)(uint64_t, uint64_t);

// For the operations that follow Select in the enum Op. `from` is the type of the first operand.
Operation operation_of(Op op, const Type& result, const Type& from);

// For Select and the operations that follow it in the enum Op. `from` is the type of the first operand.
Value apply(Op op, const Type& result, const Type& from, std::span<const Value> operands);

}  // namespace kpnc
