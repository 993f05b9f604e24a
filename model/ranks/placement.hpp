// The statement grain on ranks: which rank runs each process of a network, for every number of ranks.
#pragma once

#include <string>
#include <vector>

#include "model/polyhedra/isl.hpp"

namespace kpnc::ranks {

struct Placement {
  struct Member {
    std::string name;
    double operations = 0;
    bool is_stream = false;  // A source or a sink. These run on rank 0, which has the arrays.
    size_t family = 0;  // Processes that share a function's state have the same family, and so the same rank.
  };
  struct Flow {
    std::string name;
    size_t producer = 0;
    size_t consumer = 0;
    int64_t tokens = 0;
    int64_t token_bytes = 0;  // 0 for a type of the user's whose size is not known.
  };

  ParameterValues sizes;  // The sizes at which operations and tokens are counted.
  std::vector<Member> processes;
  std::vector<Flow> channels;
  std::vector<std::vector<int>>
      // rows[n - 1][p] is the rank of process p when there are n ranks. Ranks beyond the last row stay idle.
      rows;

  const std::vector<int>& among(int ranks) const;
};

std::string to_text(const Placement& placement);
// Throws InternalError, naming the pass, if an invariant is broken.
void verify(const Placement& placement, std::string_view after_pass);

}  // namespace kpnc::ranks
