#include "backend/mex/gateway.hpp"
#include "driver/target.hpp"

namespace kpnc {

GeneratedFiles generate_mex(Compilation& compilation) {
  GeneratedFiles files = mex::gateway(compilation.kernel());
  files.merge(generate_pthread(compilation));
  return files;
}

}  // namespace kpnc
