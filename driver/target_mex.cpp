#include "backend/mex/gateway.hpp"
#include "driver/target.hpp"

namespace kpnc {

GeneratedFiles generate_mex(Compilation& compilation) {
  mex::FixedShapes shapes;
  for (const DataArray& array : compilation.data()) shapes[array.name] = array.shape;
  GeneratedFiles files = mex::gateway(compilation.kernel(), shapes);
  files.merge(generate_pthread(compilation));
  return files;
}

}  // namespace kpnc
