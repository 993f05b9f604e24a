// Tables that a static kernel reads at subscripts from data. Hardware has a ROM or a RAM for them.
#pragma once

#include "frontend/matlab/values/arrays.hpp"

namespace kpnc::matlab {

// The argument with this storage, whose elements are Op::Load.
Tensor table_in_registers(const Storage& storage);

// Nothing unless the source is such a table, or one of constants, and data give one subscript or all scalars.
std::optional<Tensor> looked_up(Target& target, const Tensor& source, const std::vector<Selector>& selectors,
                                const std::string& name);

}  // namespace kpnc::matlab
