// --math portable: kpnc's own elementary functions, which give the same bits on every target. See
// docs/math.md.
#pragma once

#include "model/program/program.hpp"
#include "model/region/region_tree.hpp"

namespace kpnc {

// Replaces operations of the C library by calls of functions, which go in front of Kernel::functions. Each
// inexact operation that stays the C library's gets a note. Custom operators keep their definitions.
void use_portable_math(Program& program);
// The tree must be as a front end made it, before static nests are found.
void use_portable_math(RegionTree& tree);

}  // namespace kpnc
