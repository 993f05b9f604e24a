// How a kernel depends on the preprocessor, so that a drop-in can notice other flags or another compiler.
#pragma once

#include "frontend/c/clang/libclang.hpp"
#include "frontend/c/syntax/syntax.hpp"

namespace kpnc::c_source {

// Fills in the layout's inclusions, macros, switches and definitions.
void survey_preprocessor(TranslationUnit& clang, const std::vector<CXCursor>& top_level, Unit& unit);

}  // namespace kpnc::c_source
