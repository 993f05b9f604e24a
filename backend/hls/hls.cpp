#include "backend/hls/hls.hpp"

#include "backend/hls/machine_design.hpp"
#include "backend/hls/stream_bench.hpp"
#include "backend/hls/test_bench.hpp"
#include "backend/hls/vitis_script.hpp"

namespace kpnc::hls {
namespace {

GeneratedFiles design_files(const std::string& top, const DesignText& design, const cxx::Setup& setup) {
  GeneratedFiles files = {{top + ".hpp", design.header},
                          {top + ".cpp", design.source},
                          {"run_hls.tcl", print_vitis_script(top, setup)}};
  add_embedded(files, "runtime/hls/kpnc_channels.hpp");
  for (const std::string name :
       {"ap_axi_sdata.h", "ap_int.h", "hls_fence.h", "hls_stream.h", "hls_task.h", "kpnc_scheduler.hpp"})
    files["bounded/" + name] = embedded_file("runtime/hls/bounded/" + name);
  cxx::add_common_files(files, top, setup, "", "runtime/hls/build.cmake");
  return files;
}

}  // namespace

std::string top_name(const Kernel& kernel) { return own_names().claim(kernel.name); }

GeneratedFiles generate(const Network& network, const DataflowRegion& region, const HlsStorage& storage,
                        const cxx::Setup& setup) {
  const Declarations declared(network, own_names());
  GeneratedFiles files =
      design_files(declared.top, print_design(network, region, storage, declared, setup, nullptr), setup);
  files[declared.top + "_testbench.cpp"] = print_test_bench(network, declared, setup.sizes);
  return files;
}

GeneratedFiles generate(const Circuit& circuit, const DataflowRegion& region, const HlsStorage& storage,
                        Control control, const cxx::Setup& setup, const std::optional<cxx::StreamRun>& run) {
  Shell shell(circuit, control);
  const DesignText design = circuit.machine
                                ? print_design(*circuit.machine, storage, shell)
                                : print_design(*circuit.network, region, storage,
                                               Declarations(*circuit.network, shell.scope()), setup, &shell);
  GeneratedFiles files = design_files(shell.top(), design, setup);
  if (run) files[shell.top() + "_testbench.cpp"] = print_stream_bench(shell, *run);
  add_embedded(files, "runtime/hls/kpnc_axis.hpp");
  add_embedded(files, "runtime/hls/kpnc_stream_bench.hpp");
  return files;
}

}  // namespace kpnc::hls
