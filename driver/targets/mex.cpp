// --target mex: the pthread code behind a MEX gateway.
#include "backend/host/entry.hpp"
#include "driver/targets/target.hpp"

namespace kpnc {

GeneratedFiles generate_mex(Compilation& compilation) {
  host::EntryOptions options;
  for (const DataArray& array : compilation.data()) options.fixed_shapes[array.name] = array.shape;
  GeneratedFiles files = host::mex_gateway(compilation.kernel(), options);
  files.merge(generate_pthread(compilation));
  return files;
}

}  // namespace kpnc
