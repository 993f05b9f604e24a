// Converts between the real values that data files hold and the stored integers of a fi or of --types.
#pragma once

#include "driver/data/data_array.hpp"
#include "model/fixed/fixed_type.hpp"
#include "model/support/diagnostic.hpp"

namespace kpnc {

// Whether a double holds every number of the type.
bool fits_double(const fixed::FixedType& type);

// Real values as stored integers of up to 64 bits. Adds the number of those that do not fit to `overflows`.
DataArray quantised(DataArray array, const fixed::Quantiser& quantiser, int64_t& overflows);
// Stored integers as real values.
DataArray dequantised(DataArray stored, int fraction_length, const Type& float_type);

// For a fi argument. Floats are rounded to the nearest and saturated. Integers are taken as stored integers,
// and throw UserError unless they fit.
DataArray to_stored_integers(DataArray array, const fixed::FixedType& type, const Location& location);

// For a fi result: doubles, or the stored integers if a double cannot hold every number of the type.
DataArray to_real_values(DataArray stored, const fixed::FixedType& type);

// A random stored integer. Half are kept small, so that sums do not saturate, and one in 32 is a limit of the
// type.
Value made_up_fi(const fixed::FixedType& type, uint64_t bits, uint64_t roll);

}  // namespace kpnc
