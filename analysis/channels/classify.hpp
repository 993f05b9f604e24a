// Tells whether a channel is in order, and whether it reads a token more than once (multiplicity).
#pragma once

#include "model/network/network.hpp"

namespace kpnc {

enum class Classifier : uint8_t {
  // Matrix tests (Smith and Hermite forms), then a search for counterexamples, then integer linear programs.
  Hierarchical,
  Paper,  // The method of Turjan, Kienhuis and Deprettere: their matrix tests, then integer linear programs.
  Ilp,
};

// `mapping` takes each reading firing to the writing one, and includes the context.
Classification classify(const isl::map& mapping, Classifier classifier = Classifier::Hierarchical);

// Only the question of order, and without evidence. Cheaper, for passes that try many mappings.
bool is_in_order(const isl::map& mapping);

}  // namespace kpnc
