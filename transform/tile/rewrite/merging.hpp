// Joins statements of one loop body.
#pragma once

#include <optional>

#include "model/program/program.hpp"

namespace kpnc::tile {

// An operand for the read, which it shares with any other of the same elements.
ExprPtr add_read(Statement& statement, const Read& read, const Type& type);

// One statement that does what the two do, unless the second reads what the first only sometimes writes. The
// second may have fewer firings, if it only updates what the first writes.
std::optional<Statement> merged(const Statement& first, Statement second);

}  // namespace kpnc::tile
