// Exact dataflow: which write each read sees.
#pragma once

#include "model/network/prdg.hpp"
#include "model/program/program.hpp"

namespace kpnc {

// The program's kernel, with its context narrowed to the sizes at which no read sees an unwritten element; or
// throws, as exclude_fault does. A Program must be run with this kernel. This is much cheaper than
// find_dataflow, which the tile grain does not need.
Kernel with_reads_checked(const Program& program);

// The graph has a source for each input array that is read, a node for each statement, and a sink for each
// output array, in that order; and an edge for each write, read and affine piece of the mapping between them.
// The graph's kernel is that of with_reads_checked.
Prdg find_dataflow(const Program& program);

}  // namespace kpnc
