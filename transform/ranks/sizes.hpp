// Sizes for estimates: those at which work is weighed while they are symbolic, and counts of bytes.
#pragma once

#include "model/program/kernel.hpp"

namespace kpnc::ranks {

// typical_sizes, with some sizes enlarged where equal sizes would leave a loop short, as when a signal is
// only as long as its filter.
ParameterValues sizes_for_weighing(const Kernel& kernel, const std::vector<isl::set>& domains);

template <typename Computations>
ParameterValues sizes_for_weighing(const Kernel& kernel, const Computations& computations) {
  std::vector<isl::set> domains;
  for (const auto& computation : computations) domains.push_back(computation.domain);
  return sizes_for_weighing(kernel, domains);
}

// The bytes of one value. 0 for a type of the user's whose size is not known.
int64_t bytes_of(const Type& type, const std::map<std::string, size_t>& opaque_sizes);

// total + count * bytes_each. Throws UserError if that does not fit in 64 bits.
int64_t add_bytes(int64_t total, int64_t count, int64_t bytes_each = 1);

}  // namespace kpnc::ranks
