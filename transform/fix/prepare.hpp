// Normalises a kernel in floating point for the other passes of this folder.
#pragma once

#include "model/region/region_tree.hpp"

namespace kpnc::fix {

// Whether each function that computes with floats can become a part of its callers' graphs. If not, the
// kernel must be read as a tree, where the variables of functions are memories.
bool can_inline_functions(const Kernel& kernel);

// Inlines those functions, removes code that only deals with -0 or the last bit of a float, and clamps the
// subscripts that rounding could push outside their arrays. Throws UserError for a function or a library
// routine that has no fixed-point form.
void prepare(LoweredKernel& form);

}  // namespace kpnc::fix
