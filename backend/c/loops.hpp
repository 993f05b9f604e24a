// Index expressions and loop nests as C. Counters and parameters are int64_t variables.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "backend/c/names.hpp"
#include "backend/c/writer.hpp"
#include "model/polyhedra/loop_nest.hpp"
#include "model/program/computation.hpp"

namespace kpnc::c {

// The C text of each of a kernel's parameters.
using ParameterNames = std::map<std::string, std::string>;
ParameterNames claim_parameters(Names& scope, const Kernel& kernel);

// The user's names, with "minus_" before that of a loop that counts down.
std::vector<std::string> claim_counters(Names& scope, const std::vector<Counter>& counters);

// For to_string(IndexExpr), with the functions of runtime/kpnc_math.h.
IndexSyntax index_syntax(ParameterNames parameters, std::vector<std::string> counters = {});

// The size of an allocation, with products that saturate where they would wrap.
std::string size_text(const IndexExpr& size, const IndexSyntax& syntax);

// Opens `if (condition)`, unless it always holds. Close it with Writer::close_to.
void open_if(Writer& out, const IndexExpr& condition, const IndexSyntax& syntax);

enum class Counters : uint8_t { Declare, AlreadyDeclared };

// Opens the nest's guards and loops over syntax.counters. Close them with Writer::close_to.
void open_nest(Writer& out, const LoopNest& nest, const IndexSyntax& syntax,
               Counters counters = Counters::Declare);

}  // namespace kpnc::c
