// A Program as text for people, and the parts of that text which other forms share. Nothing parses it.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/passes/outline.hpp"
#include "model/program/program.hpp"

namespace kpnc {

std::string to_text(const Program& program);

// Its sizes, arrays, interface, states and functions.
void print_kernel(Outline& out, const Kernel& kernel);
void print_statement(Outline& out, const Kernel& kernel, const Statement& statement);
void print_function(Outline& out, const Kernel& kernel, const Function& function);
void print_steps(Outline& out, const Kernel& kernel, const Function& function, std::span<const Step> steps);

// Its domain, indices and tests.
void print_firings(Outline& out, const Computation& computation);
// Prints the computation's calls and shared nodes. Returns the text of each value.
std::vector<std::string> print_graph(Outline& out, const Kernel& kernel, const Computation& computation);

// Returns the text of each root. A node that is shared or long is first printed on a line of its own, as %N.
// `variables` are those of the function that holds the roots.
std::vector<std::string> print_expressions(Outline& out, const Kernel& kernel, std::span<const ExprPtr> roots,
                                           std::span<const Variable> variables = {});

// "a#2": several arrays may have one name.
std::string array_text(const Kernel& kernel, size_t array);
// "a#2 { [i] -> [1 + i] }"
std::string access_text(const Kernel& kernel, const Computation& computation, const Access& access);
// These name the coordinates after the computation's counters, and leave out what its domain says already.
std::string firings_text(const Computation& computation, const isl::set& firings);
std::string relation_text(const Computation& computation, const isl::map& from_firings);
// "  # line 3", or nothing.
std::string line_comment(const Location& location);

}  // namespace kpnc
