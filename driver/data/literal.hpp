// An argument's value, written out on the command line: 1.5, true, [1 2; 3 4] or 'text'.
#pragma once

#include "driver/data/data_array.hpp"

namespace kpnc {

// Nothing if the text has none of those forms. Numbers are doubles, unless `type` says otherwise. Throws
// FormatError if a number does not fit the type, or if rows differ in length.
std::optional<DataArray> read_literal(const std::string& text, const std::optional<Type>& type);

}  // namespace kpnc
