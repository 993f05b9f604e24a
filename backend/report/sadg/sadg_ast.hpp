// The network's one sequential schedule, as the <ast> of SADG.
#pragma once

#include <tinyxml2.h>

#include "backend/report/sadg/sadg_linear.hpp"
#include "model/network/network.hpp"

namespace kpnc::sadg {

// Fills the element. A node's indices are set by loops of one turn around its <stmt>.
void write_ast(tinyxml2::XMLElement* ast, const Network& network, const Vocabulary& words);

}  // namespace kpnc::sadg
