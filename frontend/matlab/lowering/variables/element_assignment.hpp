// Assignment to the elements of a variable, and their deletion.
#pragma once

#include "frontend/matlab/lowering/variables/scope.hpp"

namespace kpnc::matlab {

// name(selectors) = value, which may grow the variable or make it complex.
void assign_elements(Scope& scope, const std::string& name, const std::vector<Selector>& selectors,
                     const Tensor& value);
// name(mask) = value, where the value is a scalar or has the size of the mask. Each element is chosen from
// the old and the new value, so no list of positions is needed.
void assign_masked(Scope& scope, const std::string& name, const Tensor& mask, const Tensor& value);
// name(selectors) = []
void delete_elements(Scope& scope, const std::string& name, const std::vector<Selector>& selectors);

}  // namespace kpnc::matlab
