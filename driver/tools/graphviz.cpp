#include "driver/tools/graphviz.hpp"

#include "backend/report/report.hpp"
#include "driver/system/files.hpp"
#include "driver/system/process.hpp"

namespace kpnc {

std::string drawing_of(const Network& network) {
  const TemporaryFolder folder;
  write_file(folder / "network.dot", dot_for_drawing(network));
  return run_tool_or_fail({"dot", "graphviz"}, {"-Tsvg", folder / "network.dot"}).output;
}

}  // namespace kpnc
