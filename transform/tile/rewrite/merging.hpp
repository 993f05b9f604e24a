// Joins statements of one loop body.
#pragma once

#include <optional>

#include "model/program/program.hpp"

namespace kpnc::tile {

// Returns an operand for the read, and adds the read unless the statement already has one of the same
// elements.
ExprPtr add_read(Statement& statement, const Read& read, const Type& type);

// One statement that does the work of both. Nothing if a read of the second sees the first's write in only
// some firings. The second may have fewer firings, if it only updates elements that the first writes.
std::optional<Statement> merged(const Statement& first, Statement second);

}  // namespace kpnc::tile
