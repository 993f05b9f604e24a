// What a design keeps in memories, by the user's names.
#pragma once

#include "model/circuit/circuit.hpp"

namespace kpnc {

struct StoredArray {
  std::string name;
  int line = 0;
  int64_t bits = 0;
  int64_t banks = 0;
};

// The memories and channels of each array added up, the largest array first.
std::vector<StoredArray> stored_arrays(const Circuit& circuit);

// "a of line 3, 1536 kbit in 8 memories"
std::string to_text(const StoredArray& array);

}  // namespace kpnc
