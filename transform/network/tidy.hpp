// Clears away what passes leave behind.
#pragma once

#include "model/network/prdg.hpp"

namespace kpnc {

// Removes empty edges, and everything that neither a result nor a call with state depends on. An operand
// without edges becomes zero, and operands with identical edges are merged.
void tidy(Prdg& graph);

}  // namespace kpnc
