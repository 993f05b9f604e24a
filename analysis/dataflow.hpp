// Exact dataflow: which write each read sees.
#pragma once

#include "model/prdg.hpp"
#include "model/program.hpp"

namespace kpnc {

// The graph has a source for each input array that is read, a node for each statement, and a sink for each
// output array, in that order; and an edge for each write, read and affine piece of the mapping between them.
// A read of something never written narrows the graph's context or throws, as model/context.hpp says. So call
// this before running a Program, and take the context and notes from the result.
Prdg find_dataflow(const Program& program);

}  // namespace kpnc
