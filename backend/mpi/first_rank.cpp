// MPI entries for a kernel that cannot be split: rank 0 runs it.
#include "backend/mpi/entries.hpp"

namespace kpnc::mpi {

GeneratedFiles on_first_rank(const Kernel& kernel, const pthread::CodeOptions& options) {
  Entries entries(kernel, nullptr, options);
  const EntryNames& interface = entries.interface;
  const std::string arguments = c::join(pthread::parameter_names(kernel, interface));
  entries.print_head({interface.header()});
  entries.open_run_parts();
  entries.out.line("return kpnc_all->rank == 0 ? {}({}) : KPNC_OK;", interface.function, arguments);
  entries.out.close();
  if (interface.stepping) {
    entries.out.blank();
    entries.open_run_parts(true);
    entries.out.line("return kpnc_all->rank == 0 ? {}({}, {}) : KPNC_OK;", interface.stepping->step,
                     interface.stepping->state, arguments);
    entries.out.close();
  }
  return entries.finish({});
}

}  // namespace kpnc::mpi
