// Tells whether a channel is in order, and whether it reads a token more than once.
#pragma once

#include "model/network/network.hpp"

namespace kpnc {

enum class Classifier : uint8_t {
  Hierarchical,  // Smith and Hermite tests on the domain's lattice, then witnesses, then ILP.
  Paper,         // Turjan, Kienhuis and Deprettere: their matrix tests, then ILP.
  Ilp,
};

// `mapping` takes each reading firing to the writing one, and includes the context.
Classification classify(const isl::map& mapping, Classifier classifier = Classifier::Hierarchical);

// The first question alone, without evidence, for passes that try many mappings.
bool is_in_order(const isl::map& mapping);

}  // namespace kpnc
