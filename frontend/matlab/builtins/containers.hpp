// The built-in functions that make structs and cell arrays, and those that take them. The library has more.
// Its internal_cell_NAME is what NAME means if an argument is a struct or a cell array.
#pragma once

#include "frontend/matlab/builtins/builtins.hpp"
#include "frontend/matlab/values/container.hpp"

namespace kpnc::matlab {

// Whether the function needs only the class and size of its argument, as numel does.
bool looks_at_size_alone(const std::string& name);
// Whether the function only rearranges the elements of its first argument.
bool moves_elements(const std::string& name);
// Whether the function, in C++ or in the library, is written for structs or cell arrays among its arguments.
bool takes_containers(const std::string& name);

// Refuses a struct whose fields have another order on other paths.
void check_order_of_fields(const Tensor& value);

void add_containers(Builtins& builtins);

}  // namespace kpnc::matlab
