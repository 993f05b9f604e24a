// The arguments on which an operator's implementation is tried. They are the same in every run.
#pragma once

#include <optional>
#include <vector>

#include "model/circuit/circuit_module.hpp"
#include "model/scalar/value.hpp"

namespace kpnc::operator_test {

using Values = std::vector<Value>;

// What one argument may be. Without a range it is any float.
struct Domain {
  Type type;
  std::optional<Range> range;
};

// The domain of all values of the type.
Domain domain_of(const Type& type);

// The arguments of `count` calls: limits, numbers near zero and near powers of two, and random ones.
std::vector<Values> draw_calls(const std::vector<Domain>& domains, size_t count);

}  // namespace kpnc::operator_test
