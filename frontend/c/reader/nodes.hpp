// Reads any statement or expression, by handing it to the reader for its kind.
#pragma once

#include "frontend/c/reader/syntax_walk.hpp"

namespace kpnc::c_source {

NodePtr read_node(SyntaxWalk& walk, CXCursor cursor);
std::vector<NodePtr> read_nodes(SyntaxWalk& walk, const std::vector<CXCursor>& cursors);

}  // namespace kpnc::c_source
