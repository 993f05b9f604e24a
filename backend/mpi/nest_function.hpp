// A nest of a SplitPlan as a C function, which runs its tiles on what the rank stores.
#pragma once

#include "backend/mpi/entries.hpp"

namespace kpnc::mpi {

// The function takes a kpnc_split, the parameters of the nest's program, and then the `states`.
struct NestFunction {
  std::string name;
  std::vector<size_t> states;
  size_t scratch_count = 0;
};

// `scope` is that of the file, before the kernel's functions have claimed their names.
NestFunction print_nest(Entries& entries, const c::Names& scope, const ranks::Nest& nest, size_t number);

}  // namespace kpnc::mpi
