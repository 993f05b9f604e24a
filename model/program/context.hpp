// Faults that depend on the sizes: refuse the kernel, or rule those sizes out.
#pragma once

#include <functional>
#include <string>

#include "model/program/kernel.hpp"

namespace kpnc {

struct Fault {
  std::string cause;
  std::string way_out;
};

// What exclude_fault throws.
class ProvenFault : public UserError {
 public:
  using UserError::UserError;
};

// `faulty` holds the points at which something goes wrong, such as a read outside an array. This removes from
// the kernel's context the sizes at which there is such a point, and adds a note. If that would leave no
// sizes (or only those at which an array is empty), it throws a ProvenFault instead. `describe` words the
// fault for one example point.
void exclude_fault(Kernel& kernel, const isl::set& faulty, const Location& location,
                   const std::function<Fault(const Sample&)>& describe);

// Parameter values inside the set, for estimates. Each is at least 200 if the set allows that.
ParameterValues typical_sizes(isl::set allowed);
// The same, for every parameter of the kernel.
ParameterValues typical_sizes(const Kernel& kernel);

// The conditions on the parameters, as in "N >= 1 && K >= N". Empty if there are none.
std::string context_text(const isl::set& context);

}  // namespace kpnc
