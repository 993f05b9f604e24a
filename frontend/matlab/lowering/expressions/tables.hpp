// Tables that a static kernel reads at subscripts from data. Hardware has a ROM or a RAM for them.
#pragma once

#include "frontend/matlab/values/arrays.hpp"

namespace kpnc::matlab {

// The value of a --register argument with this storage. Its elements are Op::Load, so data may address them.
Tensor table_in_registers(const Storage& storage);

// source(selectors), where the source is such an argument or a table of constants, and the selectors depend
// on data and are either one array or all scalars. Nothing in any other case.
std::optional<Tensor> looked_up(Target& target, const Tensor& source, const std::vector<Selector>& selectors,
                                const std::string& name);

}  // namespace kpnc::matlab
