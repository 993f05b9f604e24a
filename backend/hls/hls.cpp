#include "backend/hls/hls.hpp"

#include "backend/hls/design.hpp"
#include "backend/hls/test_bench.hpp"
#include "backend/hls/vitis_script.hpp"

namespace kpnc::hls {

std::string top_name(const Kernel& kernel) { return own_names().claim(kernel.name); }

GeneratedFiles generate(const Network& network, const DataflowRegion& region, const bench::Setup& setup) {
  const Declarations declared(network);
  const std::string& top = declared.top;
  const DesignText design = print_design(network, region, declared, setup);
  GeneratedFiles files = {{top + ".hpp", design.header},
                          {top + ".cpp", design.source},
                          {top + "_testbench.cpp", print_test_bench(network, declared, setup.sizes)},
                          {"run_hls.tcl", print_vitis_script(top, setup)}};
  add_embedded(files, "runtime/hls/kpnc_channels.hpp");
  for (const std::string name : {"hls_fence.h", "hls_stream.h", "hls_task.h", "kpnc_scheduler.hpp"})
    files["bounded/" + name] = embedded_file("runtime/hls/bounded/" + name);
  bench::add_common_files(files, top, setup, "", "runtime/hls/build.cmake");
  return files;
}

}  // namespace kpnc::hls
