// Exact dataflow: which write each read sees.
#pragma once

#include "model/network/prdg.hpp"
#include "model/program/program.hpp"

namespace kpnc {

// A read of something never written narrows the kernel's context or throws, as model/program/context.hpp
// says. So a Program runs with this kernel. It is much less work than the graph, which tiles do not need.
Kernel with_reads_checked(const Program& program);

// The graph has a source for each input array that is read, a node for each statement, and a sink for each
// output array, in that order; and an edge for each write, read and affine piece of the mapping between them.
// The graph's kernel is that of with_reads_checked.
Prdg find_dataflow(const Program& program);

}  // namespace kpnc
