// Generated channels of all four types, in one Verilator model, against the listed pairs of their mappings.
#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <set>

#include "backend/verilog/print_module.hpp"
#include "driver/compilation.hpp"
#include "driver/tools/verilator.hpp"
#include "model/polyhedra/loop_nest.hpp"
#include "tests/hardware/tools.hpp"
#include "transform/circuit/process/channel_circuit.hpp"
#include "transform/network/derive_network.hpp"

namespace kpnc {
namespace {

// Reading firing -> writing firing. The comments say what the controllers must cope with.
const std::vector<std::string> kMappings = {
    "{ [x] -> [x] : 0 <= x < 1 }",
    "{ [] -> [] }",
    "{ [x] -> [] : 0 <= x < 5 }",
    "{ [x, y] -> [y, x] : 0 <= x, y < 32 }",
    "{ [x, y] -> [y, x] : -3 <= x < 4 and 5 <= y < 10 }",
    // Triangles, whose positions skip.
    "{ [x, y] -> [y, x] : 0 <= y <= x < 9 }",
    "{ [x, y] -> [y, x] : 0 <= x <= y < 9 }",
    "{ [x, y] -> [x] : 0 <= x < 9 and x <= y <= 2x and y < 12 }",
    // Strides.
    "{ [x, y] -> [y, x] : 0 <= x, y < 20 and x mod 3 = 1 and y mod 5 = 2 }",
    "{ [x, y] -> [y, x] : 0 <= x, y < 9 and (x + y) mod 2 = 0 }",
    "{ [x, y] -> [y, x] : 0 <= x, y < 11 and (x + 2y) mod 3 = 0 }",
    // Divisions and remainders.
    "{ [x] -> [floor(x / 7)] : -10 <= x < 40 }",
    "{ [x] -> [floor(3x / 5)] : 0 <= x < 40 }",
    "{ [x] -> [x mod 6, floor(x / 6)] : 0 <= x < 30 }",
    "{ [x] -> [(7x) mod 15] : 0 <= x < 15 }",
    "{ [x, y] -> [floor(x / 3), floor(y / 3)] : 0 <= x, y < 10 }",
    "{ [x, y] -> [floor((2x - y) / 5)] : 0 <= x < 9 and x <= y < 12 }",
    "{ [x, y] -> [floor((floor(x / 3) + y) / 5)] : 0 <= x, y < 10 }",
    "{ [x, y] -> [(x + y) mod 7] : 0 <= x < 12 and 0 <= 3y <= x + 5 }",
    // Pieces, and holes in the reads or the writes.
    "{ [x, y] -> [x, z] : 0 <= x, y < 6 and (x mod 2 = 0 and z = y or x mod 2 = 1 and z = 5 - y) }",
    "{ [x, y] -> [max(0, min(9, x + y))] : 0 <= x < 10 and -2 <= y <= 2 }",
    "{ [x, y] -> [y, x] : 0 <= x, y < 8 and (x = 0 or x = 7 or y = 0 or y = 7) }",
    "{ [x] -> [40 - x] : 0 <= x < 40 and x mod 5 < 2 }",
    "{ [x] -> [100 - x] : 0 <= x < 3 or 90 <= x < 94 }",
    "{ [x, y, z] -> [x, z, y] : 0 <= x < 5 and 0 <= y < 3 and 0 <= z < 6 }",
};

Network network_of(const std::string& name, const std::string& text) {
  const isl::map mapping(isl_context(), text);
  Prdg graph{.kernel = {.name = name}};
  for (const std::string& size : parameter_names(mapping.domain())) graph.kernel.parameters.push_back(size);
  for (const isl::set& firings : {mapping.range(), mapping.domain()}) {
    Node node{{.name = fmt::format("S{}", graph.nodes.size()), .domain = firings}};
    node.counters.resize(rank_of(firings), {"i"});
    node.operands = {Kind::I32};
    node.values = {make_constant(Kind::I32)};
    node.labels.resize(1);
    graph.nodes.push_back(node);
  }
  graph.edges.push_back({0, 0, 1, 0, mapping});
  return derive_network(graph, {.is_plain = true});
}

struct Bench {
  GeneratedFiles files;
  std::string instances;
  std::vector<std::string> names;
  std::set<std::string> types;
  std::map<std::string, int64_t> most_cycles;  // For the frames without stalls.

  void add(const Network& network, size_t number, int64_t depth, const ParameterValues& sizes = {}) {
    Channel channel = network.channels[number];
    channel.mapping = fix_parameters(channel.mapping, sizes);
    Module module = channel_circuit(network, number, sizes, {16, depth}).module;
    const std::string name = names.emplace_back(module.name += fmt::format("_{}", depth));
    for (const Cell& cell : module.cells) REQUIRE(cell.gate != Gate::Multiply);
    verilog::add_module(files, module);
    types.insert(channel.classification.type_name());

    std::map<std::vector<int64_t>, size_t> writes;
    for (NestWalker at(loop_nest(channel.mapping.range(), all_parameters())); !at.is_done(); at.advance())
      writes.emplace(at.point(), writes.size());
    std::map<std::vector<int64_t>, size_t> reads;
    flat_pairs(channel.mapping).foreach_point([&](const isl::point& pair) {
      std::array<std::vector<int64_t>, 2> ends;
      for (unsigned at = 0; at < pair.multi_val().size(); ++at)
        ends[at < channel.mapping.domain_tuple_dim() ? 0 : 1].push_back(to_int(pair.multi_val().at(at)));
      reads[ends[0]] = writes.at(ends[1]);
    });
    for (const auto& [read, write] : reads) files[name + ".hex"] += fmt::format("{:x}\n", write);
    if (!channel.window && depth > 1) most_cycles[name] = 4 * static_cast<int64_t>(reads.size()) + 6;
    if (channel.window && depth >= 2 * evaluate(at_sizes(channel.min_size, sizes)))
      most_cycles[name] = 4 * static_cast<int64_t>(reads.size()) + depth;

    instances += fmt::format(
        "if (1) begin : of_{0}\n logic [15:0] in_data, out_data;\n logic in_valid, in_ready, out_valid, "
        "out_ready;\n"
        " {0} channel (.*);\n channel_checker #(\"{0}\", {1}, {2}) check (.is_done(done[{3}]), .*);\nend\n",
        name, writes.size(), reads.size(), names.size() - 1);
  }
};

TEST_CASE("channels deliver the right tokens under random stalls") {
  Bench bench;
  for (const std::string& mapping : kMappings) {
    INFO(mapping);
    const Network network = network_of(fmt::format("map{}", bench.names.size()), mapping);
    bench.add(network, 0, evaluate(network.channels[0].min_size));
  }
  for (const int64_t depth : {2, 3, 8, 9, 16, 37}) {
    bench.add(network_of("once", "{ [x] -> [x] : 0 <= x < 100 }"), 0, depth);
    bench.add(network_of("thrice", "{ [x, y] -> [x] : 0 <= x < 50 and 0 <= y < 3 }"), 0, depth);
  }
  bench.add(network_of("steady", "{ [x, y] -> [y, x] : 0 <= x, y < 8 }"), 0, 128);
  bench.add(network_of("sliding", "{ [x, y] -> [x + y] : 0 <= x < 100 and 0 <= y < 3 }"), 0, 4);
  Network keeping = network_of("keeping", "[N] -> { [x, y] -> [y, x] : 0 <= y < x < N and x + y > 2 }");
  keeping.channels[0].window->oldest_after.reset();
  bench.add(keeping, 0, 49, {{"N", 7}});
  for (const Path& file :
       std::set<Path>(std::filesystem::directory_iterator(kHardwareTests + "/kernels/pairs"), {})) {
    Options options{.kernel = file, .network = {.is_plain = true}};
    options.frontend.parameters =
        file.stem() == "qr" ? ParameterValues{{"N", 8}, {"K", 100}} : ParameterValues{{"N", 9}};
    const Network network = Compilation(options).network();
    for (size_t number = 0; number < network.channels.size(); ++number)
      bench.add(network, number, evaluate(network.channels[number].size));
  }
  CHECK(bench.types.size() == 4);

  const TemporaryFolder folder;
  write_files(folder.path(), bench.files);
  run_cleanly(folder, "yosys",
              {"-q", "-p",
               "read_verilog -sv *.sv; hierarchy -check; proc; check -assert; select -assert-none t:$*latch* "
               "t:$div t:$mod"});
  add_embedded(bench.files, "runtime/verilog/verilator_main.cpp");
  bench.files["bench.sv"] = fmt::format(
      "module bench (input logic clk);\nlogic rst_n = 0;\nlogic [{}:0] done;\n{}"
      "always_ff @(posedge clk) begin\n rst_n <= 1;\n if (rst_n && &done) $finish;\nend\nendmodule\n",
      bench.names.size() - 1, bench.instances);
  write_files(folder.path(), bench.files);
  // With -Wall, any lint in a channel stops the build.
  build_verilog_bench(folder, {"-Wall", "-y", ".", "-y", kHardwareTests, "bench.sv"}, "-O0");
  const std::string log = "\n" + run_cleanly(folder, folder / "bench", {});
  for (const auto& [name, cycles] : bench.most_cycles) {
    INFO(name);
    CHECK(figure_after("\n" + name + " cycles ", log) <= cycles);
  }
}

}  // namespace
}  // namespace kpnc
