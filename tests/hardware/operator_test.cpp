// The floating-point operators against the host, and random expression graphs against the evaluator.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "backend/verilog/verilog.hpp"
#include "driver/tools/verilator.hpp"
#include "model/run/simulator.hpp"
#include "model/scalar/arithmetic.hpp"
#include "tests/hardware/tools.hpp"
#include "transform/circuit/build_circuit.hpp"
#include "transform/network/derive_network.hpp"

namespace kpnc {
namespace {

TEST_CASE("floating-point operators give the host's bits") {
  const TemporaryFolder folder;
  const std::string sources = kHardwareTests + "/floats";
  const Words model = verilate(folder, {"--prefix", "Vfloats", "-Wall", "-y", kSources + "/hw", "-y", sources,
                                        sources + "/both_precisions.sv"});
  run_cleanly(folder, "c++",
              model + Words{"-std=c++20", "-O1", "-w", sources + "/against_host.cpp", "-o", "check"});
  CHECK(std::stol(run_cleanly(folder, folder / "check", {})) > 1'000'000);
}

constexpr int kFirings = 40;

// One process that works out random expressions of its operands, between a source for each operand and a sink
// for each expression.
class RandomKernel {
 public:
  RandomKernel(uint64_t seed, std::vector<Type> types, std::vector<Op> ops)
      : random_(seed), types_(std::move(types)), ops_(std::move(ops)) {
    graph_.kernel.name = "random";
    graph_.nodes.push_back({{.name = "work", .domain = firings_, .counters = {{"i"}}}});
    for (const Type& type : types_) {
      for (int copy = 0; copy < 2; ++copy) add_operand(type);
    }
  }

  void add_expression() {
    const Op op = pick(ops_);
    const ExprPtr a = pick(pool_);
    const bool suits = a->type.is_float()     ? op <= Op::Max || is_comparison(op) || is_library_function(op)
                       : a->type.is_integer() ? !is_library_function(op)
                                              : op <= Op::Saturate || (op >= Op::And && op <= Op::Not);
    // The bits of a NaN may differ, so Reinterpret is left to the tests of portable math.
    if (!suits || op == Op::Reinterpret || (op == Op::Rem && a->type.is_float())) return add_expression();
    ExprPtr made;
    if (op == Op::Convert || op == Op::Saturate) {
      const Type to = pick(types_);
      made = make_conversion(to.is_integer() ? op : Op::Convert, to, a);
    } else if (op == Op::Select) {
      made = make_op(op, {make_conversion(Op::Convert, Kind::Bool, pick(pool_)), a, partner(a->type)});
    } else if (op == Op::Neg || op == Op::Abs || op == Op::Not || is_library_function(op)) {
      made = make_op(op, {a});
    } else {
      made = make_op(op, {a, partner(a->type)});
    }
    if (made->op == Op::Constant) return;
    pool_.push_back(made);
    const size_t sink = add_stream(NodeKind::Sink, made->type);
    graph_.edges.push_back({0, graph_.nodes[0].values.size(), sink, 0, firings_.identity()});
    graph_.nodes[0].values.push_back(made);
    graph_.nodes[0].labels.emplace_back();
  }

  void check(const Timing& timing) {
    const Network network = derive_network(graph_, {.is_plain = true});
    const Circuit circuit = build_circuit(network, {.timing = timing});
    const TemporaryFolder folder;
    write_files(folder.path(), verilog::print_design(circuit));
    write_files(folder.path(), verilog::print_bench(circuit, {{inputs_, simulate(network, inputs_, 1)}}));
    std::string listing;
    for (const Edge& edge : graph_.edges) {
      if (edge.producer == 0)
        listing += graph_.nodes[edge.consumer].name + " = " +
                   to_string(graph_.nodes[0].values[edge.value]).substr(0, 200) + "\n";
    }
    INFO(listing);
    check_with_all_tools(folder, "random");
    // A sink has stages of its own if it turns a whole number into a float.
    const auto slowest_sink =
        std::ranges::max(std::span(circuit.processes).subspan(1), {}, &ProcessPart::stages);
    CHECK(run_in_icarus(folder, 0) <= kFirings + circuit.processes[0].stages + slowest_sink.stages + 4);
  }

 private:
  template <typename Item>
  Item pick(const std::vector<Item>& items) {
    return items[random_() % items.size()];
  }

  Value random_value(const Type& type) {
    const uint64_t word = random_() % 3 == 0   ? random_() % 7 - 3
                          : random_() % 3 == 0 ? (uint64_t{1} << (type.bits() - 1)) - random_() % 2
                                               : random_() >> random_() % 64;
    if (type.kind == Kind::Bool) return {word & 1};
    Value value{word};
    if (type.is_float()) {
      value = Value::of_float(random_() % 4 == 0
                                  ? pick<double>({-0.0, 0.5, -2.5, 0.1, 1e-40, INFINITY, NAN, 16, 9})
                                  : static_cast<double>(value.as_int()) / 4);
    }
    return apply(Op::Convert, type, type.is_float() ? Kind::F64 : Kind::U64, std::span(&value, 1));
  }

  ExprPtr partner(const Type& type) {
    return random_() % 4 == 0 ? make_constant(type, random_value(type))
                              : make_conversion(Op::Convert, type, pick(pool_));
  }

  size_t add_stream(NodeKind kind, const Type& type) {
    const size_t array = graph_.kernel.arrays.size();
    const std::string name = fmt::format("v{}", array);
    graph_.kernel.arrays.push_back({name,
                                    type,
                                    {{constant_aff(0), constant_aff(kFirings)}},
                                    {},
                                    kind == NodeKind::Source,
                                    kind == NodeKind::Sink});
    graph_.nodes.push_back(
        {{.name = name, .domain = firings_, .counters = {{"i"}}, .values = {make_leaf(Op::Operand, type, 0)}},
         kind,
         {type},
         {std::nullopt},
         Stream{array, StreamOrder::Rows, {firings_.identity().as_pw_multi_aff()}}});
    return graph_.nodes.size() - 1;
  }

  void add_operand(const Type& type) {
    const size_t slot = graph_.nodes[0].operands.size();
    graph_.edges.push_back({add_stream(NodeKind::Source, type), 0, 0, slot, firings_.identity()});
    graph_.nodes[0].operands.push_back(type);
    pool_.push_back(make_leaf(Op::Operand, type, slot));
    // Floats that hold integers take other paths than IEEE numbers do.
    if (type.is_integer() && types_.back().is_float())
      pool_.insert(pool_.end(), 2, make_conversion(Op::Convert, types_.back(), pool_.back()));
    const auto size = static_cast<size_t>(type.bytes());
    std::vector<std::byte>& bytes = inputs_.arrays[graph_.kernel.arrays.size() - 1];
    bytes.resize(kFirings * size);
    for (size_t at = 0; at < bytes.size(); at += size)
      store_value(type, random_value(type), &bytes[at], size);
  }

  std::mt19937_64 random_;
  std::vector<Type> types_;
  std::vector<Op> ops_;
  const isl::set firings_{isl_context(), fmt::format("{{ [i] : 0 <= i < {} }}", kFirings)};
  Prdg graph_;
  std::vector<ExprPtr> pool_;
  RunData inputs_;
};

TEST_CASE("random expressions give the evaluator's bits, once a cycle") {
  std::vector<Op> ops;
  for (auto op = static_cast<int>(Op::Select); op <= static_cast<int>(Op::Rint); ++op)
    ops.push_back(static_cast<Op>(op));
  const std::vector<std::vector<Type>> families = {{Kind::Bool, Kind::I8, Kind::U8, Kind::I16, Kind::U32},
                                                   {Kind::U8, Kind::I32, Kind::I64, Kind::U64},
                                                   {Kind::I8, Kind::U8, Kind::U32, Kind::F32},
                                                   {Kind::Bool, Kind::I8, Kind::I16, Kind::F32, Kind::F64}};
  const uint64_t rounds = std::stoul(words_of_variable("KPNC_HARDWARE_ROUNDS", "4")[0]);
  for (uint64_t seed = 0; seed < rounds; ++seed) {
    INFO("seed " << seed);
    RandomKernel kernel(seed, families[seed % families.size()], ops);
    // IEEE operators are slow to simulate.
    const int expressions = families[seed % families.size()].back().is_float() ? 20 : 60;
    for (int count = 0; count < expressions; ++count) kernel.add_expression();
    constexpr std::array kProducts = {Products::InLogic, Products::InBlocks, Products::Whole};
    kernel.check({.budget = seed % 3 == 0 ? 8.4 : 60,
                  .products = kProducts[(seed + seed / 3) % 3],
                  .longer_block_bits = seed % 2 == 1 ? 25 : kBlockBits});
  }
}

}  // namespace
}  // namespace kpnc
