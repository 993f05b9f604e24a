// #pragma HLS UNROLL and PIPELINE, which stand in the body of their loop.
#pragma once

#include "frontend/c/clang/libclang.hpp"
#include "frontend/c/syntax/syntax.hpp"

namespace kpnc::c_source {

// `tokens` are those of one function. Its pragmas become Unit::loop_hints if the kernel runs that function.
void read_loop_pragmas(const TranslationUnit& clang, const std::vector<Token>& tokens, Unit& unit);

}  // namespace kpnc::c_source
