// The observer of passes, the printers, and that each verifier catches a broken form.
#include <sstream>

#include "analysis/dependences/dataflow.hpp"
#include "driver/command_line.hpp"
#include "driver/system/files.hpp"
#include "driver/system/process.hpp"
#include "frontend/matlab/matlab.hpp"
#include "model/circuit/verify_circuit.hpp"
#include "model/network/verify_network.hpp"
#include "model/passes/pass_observer.hpp"
#include "model/program/print_program.hpp"
#include "model/program/verify_program.hpp"
#include "model/tile/verify_tile_plan.hpp"
#include "tests/support/catch.hpp"
#include "transform/circuit/build_circuit.hpp"
#include "transform/network/derive_network.hpp"
#include "transform/tile/plan_tiles.hpp"

namespace kpnc {
namespace {

using Catch::Matchers::Contains;

constexpr const char* kKernel = R"(function y = turn(x)
t = zeros(20, 20, 'int16');
y = zeros(20, 20, 'int16');
for i = 1:20
  for j = 1:20
    t(i, j) = x(i, j) * 3;
  end
end
for i = 1:20
  for j = 1:20
    y(i, j) = t(j, i) + t(i, j);
  end
end
end
)";

Program example() {
  const ArgumentSpec x{.name = "x", .type = Kind::I16, .shape = {int64_t{20}, int64_t{20}}};
  return matlab::read_program(std::make_shared<SourceFile>(SourceFile{"turn.m", kKernel}), {{x}});
}

Network plain_network() { return derive_network(find_dataflow(example()), {.is_plain = true}); }

// What the verifier says of a sound form once it is damaged.
template <typename Form, typename Damage>
std::string verdict(Form form, Damage damage) {
  verify(form, "the start");
  damage(form);
  try {
    verify(form, "damage");
  } catch (const InternalError& error) {
    return error.what();
  }
  return "sound";
}

template <typename Form>
using Damages = std::vector<std::pair<std::string, std::function<void(Form&)>>>;

template <typename Form>
void check_all_are_caught(const Form& form, const Damages<Form>& damages) {
  for (const auto& [invariant, damage] : damages)
    CHECK_THAT(verdict(form, damage), Contains("after damage") && Contains(invariant));
}

void add_function(Program& program, const Step& step) {
  program.kernel.functions.push_back({.name = "f", .variables = {{"v", Kind::I32}}, .body = {step}});
}

TEST_CASE("a broken Program is caught") {
  const auto last = [](Program& it) -> Statement& { return it.statements.back(); };
  const ExprPtr word = make_number(Kind::I16, 1);
  check_all_are_caught<Program>(
      example(),
      {{"its array's type", [&](Program& it) { last(it).values[0] = make_bool(true); }},
       {"an operand has its type", [&](Program& it) { last(it).reads.clear(); }},
       {"takes its operands' types",
        [&](Program& it) {
          last(it).values[0] = std::make_shared<Expr>(Expr{Op::Add, Kind::I16, {word, make_bool(true)}});
        }},
       {"a write stays in its array",
        [&](Program& it) {
          last(it).writes[0].element = isl::pw_multi_aff(isl_context(), "{ [i, j] -> [i + 1, j] }");
        }},
       {"order of their positions", [&](Program& it) { last(it).position = it.statements[0].position; }},
       {"is in a loop", [](Program& it) { add_function(it, {Step::Kind::Break}); }},
       {"a value of its type",
        [&](Program& it) {
          add_function(it, {Step::Kind::Assign, {}, {0}, {word}});
        }},
       {"an earlier function", [](Program& it) {
          add_function(it, {Step::Kind::Assign, {}, {}, {make_call(0, make_bool(true), {})}});
        }}});
}

TEST_CASE("a broken Prdg is caught") {
  check_all_are_caught<Prdg>(
      find_dataflow(example()),
      {{"one edge delivers an operand", [](Prdg& it) { it.edges.push_back(Edge(it.edges[0])); }},
       {"joins two nodes", [](Prdg& it) { it.edges[0].producer = it.nodes.size(); }},
       {"firings of its producer", [](Prdg& it) {
          it.edges[0].mapping =
              it.edges[0].mapping.apply_range(isl::map(isl_context(), "{ [i, j] -> [i + 1, j] }"));
        }}});
}

TEST_CASE("a broken Network is caught") {
  const auto reordering = [](Network& it) -> Channel& {
    return *std::ranges::find_if(it.channels,
                                 [](const Channel& channel) { return channel.window.has_value(); });
  };
  check_all_are_caught<Network>(
      plain_network(), {{"no smaller than is safe", [&](Network& it) { reordering(it).size = 1; }},
                        {"has a window", [&](Network& it) { reordering(it).window.reset(); }},
                        {"the type of its operand", [](Network& it) { it.channels[0].token = Kind::F32; }},
                        {"takes no older token", [&](Network& it) {
                           reordering(it).classification.is_in_order = true;
                           reordering(it).window.reset();
                         }}});
}

TEST_CASE("a broken Circuit is caught") {
  const auto advance = [](Circuit& it) {
    return std::ranges::find(it.processes[0].module.cells, "advance", &Cell::name);
  };
  check_all_are_caught<Circuit>(
      build_circuit(plain_network(), {}),
      {{"a net has one driver", [&](Circuit& it) { advance(it)->inputs.clear(); }},
       {"passes through a register",
        [&](Circuit& it) {
          advance(it)->inputs = {static_cast<Net>(advance(it) - it.processes[0].module.cells.begin())};
        }},
       {"a net has one driver", [](Circuit& it) { it.top.instances.pop_back(); }},
       {"its module's ports", [](Circuit& it) { it.processes[0].module.ports.back().name = "other"; }},
       {"each lane of a stream", [](Circuit& it) { it.streams[0].type = Kind::F64; }}});
}

TEST_CASE("a broken TilePlan is caught") {
  const auto strips = [](Sharing sharing, TileNodes body) {
    return Strips{.cut = {"low@", "high@", {0, 1}}, .sharing = sharing, .body = std::move(body)};
  };
  check_all_are_caught<TilePlan>(
      plan_tiles(example(), {.size = 4, .always_uses_threads = true}),
      {{"is run", [](TilePlan& it) { it.body.clear(); }},
       {"is set where it is used",
        [](TilePlan& it) {
          it.body = {Branch{IndexExpr::parameter("lost@"), it.body}};
        }},
       {"do not nest", [&](TilePlan& it) { it.body = {strips(Sharing::Independent, it.body)}; }},
       {"pass tokens", [&](TilePlan& it) { it.body = {strips(Sharing::Tokens, it.body)}; }},
       {"has an address", [](TilePlan& it) { it.statements[0].write_addresses.clear(); }}});
}

TEST_CASE("in the tests, the pass that breaks a form is named, also under a budget") {
  REQUIRE(is_verifying_passes());
  Program program = example();
  const auto damage = [](Program& it) { it.statements[0].position.clear(); };
  const auto under_budget = [&] {
    return within_budget(1000,
                         [&] {
                           run_pass("dead-writes", program, damage);
                           return program;
                         })
        .value();
  };
  CHECK_THROWS_WITH(run_pass("tiles", under_budget), Contains("after dead-writes, at S0"));
  CHECK_THROWS_WITH(run_pass("signs", program, damage), Contains("after signs, at S0"));
}

TEST_CASE("a dump says when nothing changed, and when its pass did not run") {
  std::ostringstream log;
  Program program = example();
  {
    const PassObserver observer({.dumped = {"signs", "taps"}}, log);
    for (int run = 0; run < 2; ++run) run_pass("signs", program, [](Program&) {});
    run_pass("dead-writes", program, [](Program&) {});
  }
  const std::string heading = "=== after signs: nothing changed\n";
  CHECK(log.str() == heading + to_text(program) + heading + "=== taps did not run\n");
}

TEST_CASE("a shared expression is printed once") {
  ExprPtr value = make_leaf(Op::Operand, Kind::I32, 0);
  for (int level = 0; level < 3; ++level) value = make_op(Op::Add, {value, value});
  Outline out;
  CHECK(print_expressions(out, {}, std::span(&value, 1)) == std::vector<std::string>{"add(%1, %1)"});
  CHECK(out.text() == "%0: int32 = add(operand0, operand0)\n%1: int32 = add(%0, %0)\n");
}

Outcome compile(const TemporaryFolder& folder, const Words& options) {
  write_file(folder / "turn.m", kKernel);
  return run_forked([&] {
    return run_command_line(Words{"compile", folder / "turn.m", "--arg=x=int16[20,20]", "-o", folder.path()} +
                            options);
  });
}

TEST_CASE("the command line prints every form, and the code stays the same") {
  const auto [target, file, parts] = GENERATE(table<std::string, std::string, Words>({
      {"verilog",
       "manifest.json",
       {"=== after front-end\nkernel turn", "[i, j] -> [j, i]", "\nedge ", "OOM", "=== after circuit",
        "module turn\n"}},
      {"pthread",
       "turn_run.c",
       {"=== after split-borders: nothing changed", "=== after tiles", "storage of y#", "\nrun"}},
  }));
  const TemporaryFolder quiet, watched;
  REQUIRE(compile(quiet, {"--target", target}).status == 0);
  const Outcome outcome = compile(watched, {"--target", target, "--dump-after", "all", "--time-passes"});
  REQUIRE(outcome.status == 0);
  CHECK(outcome.output.empty());
  for (const std::string& part : parts + Words{"\ncheck-reads ", "\n(verifying) ", "\ntotal "})
    CHECK_THAT(outcome.errors, Contains(part));
  CHECK_THAT(outcome.errors, !Contains("gave up"));
  CHECK(read_file(quiet / file) == read_file(watched / file));
}

TEST_CASE("an unknown pass gets the list of names") {
  const TemporaryFolder folder;
  const Outcome outcome = compile(folder, {"--target", "pthread", "--dump-after", "tap"});
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.errors, Contains("no such pass") && Contains("front-end, signs") && Contains("taps"));
}

}  // namespace
}  // namespace kpnc
