// States the invariants of a Circuit.
#pragma once

#include "model/circuit/circuit.hpp"

namespace kpnc {

// Throws InternalError, which names the pass, if an invariant is broken.
void verify(const Circuit& circuit, std::string_view after_pass);

}  // namespace kpnc
