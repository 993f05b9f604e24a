#include "analysis/dataflow_region.hpp"
#include "backend/hls/hls.hpp"
#include "driver/test_bench.hpp"

namespace kpnc {

GeneratedFiles generate_hls(Compilation& compilation) {
  require_fixed_sizes(compilation.kernel(), "HLS");
  const Network& network = compilation.network();
  return with_test_data(compilation, [&](const bench::Setup& setup) {
    return hls::generate(network, dataflow_region(network), setup);
  });
}

RunResult run_hls(Compilation& compilation, const RunData& inputs) {
  const Network& network = compilation.network();
  const TemporaryFolder folder;
  write_files(folder.path(),
              hls::generate(network, dataflow_region(network), bench_setup(compilation, inputs.parameters)));
  // As one file, so that the headers are compiled once.
  const std::string top = folder / hls::top_name(network.kernel);
  return run_bench(compilation, folder,
                   {"-std=gnu++14", optimisation_for(network, inputs.parameters), "-I" + folder / "bounded",
                    "-include", top + ".cpp", top + "_testbench.cpp"},
                   inputs, {});
}

}  // namespace kpnc
