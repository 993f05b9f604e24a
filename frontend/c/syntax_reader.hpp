// From libclang's cursors to our own syntax tree.
#pragma once

#include "frontend/c/libclang.hpp"
#include "frontend/c/syntax.hpp"

namespace kpnc::c_source {

// Adds the function to the unit, with the functions and variables that it uses. Refuses nothing, since
// the kernel may be only a part of the function: what kpnc cannot compile becomes Form::Unsupported.
const Routine* read_routine(TranslationUnit& clang, CXCursor definition, Unit& unit);

}  // namespace kpnc::c_source
