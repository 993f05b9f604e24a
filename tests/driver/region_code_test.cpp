// Trees of regions that are built by hand: their C against the reference, their verifier and their text.
#include "backend/region/region_code.hpp"

#include <cstring>

#include "driver/harness/c_program.hpp"
#include "frontend/region_builder.hpp"
#include "model/region/print_regions.hpp"
#include "model/region/verify_regions.hpp"
#include "model/run/region_interpreter.hpp"
#include "tests/driver/workspace.hpp"
#include "transform/region/tile_nests.hpp"

namespace kpnc {
namespace {

using RegionKind = Region::Kind;

const Words kAddressChecks = {"-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"};
const Words kRaceChecks = {"-O1", "-fsanitize=thread"};
const Words kUsersFlags = {"-O3", "-march=native"};

ExprPtr number(int64_t value) { return make_int64(value); }
ExprPtr plus(const ExprPtr& a, const ExprPtr& b) { return make_op(Op::Add, {a, b}); }
ExprPtr last_of(const ExprPtr& count) { return plus(count, number(-1)); }

// A kernel on int64 whose first array is the argument x, of N elements.
class Sketch : public RegionBuilder {
 public:
  explicit Sketch(Notation notation = Notation::Matlab)
      : RegionBuilder({.name = "sketch", .notation = notation}) {
    x = interface_array({.name = "x", .type = Kind::I64, .extents = {n}}, {"N"}, true);
  }

  size_t result(Memory memory, const std::vector<std::string>& sizes) {
    return interface_array(std::move(memory), sizes, false);
  }
  size_t variable(const std::string& name) { return add_memory({name, Kind::I64}); }
  size_t found_size(const std::string& name) {
    kernel().found_sizes.push_back(name);
    return add_memory({.name = name, .type = Kind::I64, .size = name});
  }

  static ExprPtr load(size_t memory, std::vector<ExprPtr> subscripts,
                      const ExprPtr& guard = make_bool(true)) {
    return make_load(memory, Kind::I64, guard, std::move(subscripts));
  }
  void store(size_t memory, std::vector<ExprPtr> subscripts, const ExprPtr& value) {
    add({.kind = RegionKind::Assign, .stores = {{memory, std::move(subscripts), value}}});
  }
  void fail_if(const ExprPtr& condition, const std::string& message, const std::vector<ExprPtr>& values) {
    branch(condition, {}, [&] { add({.kind = RegionKind::Fail, .values = values, .message = message}); });
  }
  Region loop(const ExprPtr& first, const ExprPtr& last, const std::function<void(const ExprPtr&)>& body) {
    const size_t counter = variable("i");
    return {.kind = RegionKind::For, .values = {first, last}, .memory = counter, .body = block_of([&] {
                                                                                   body(scalar(counter));
                                                                                 })};
  }
  void count_to(const ExprPtr& count, const std::function<void(const ExprPtr&)>& body) {
    add(loop(number(0), last_of(count), body));
  }

  const ExprPtr n = size("N");
  size_t x = 0;

 private:
  size_t interface_array(Memory memory, const std::vector<std::string>& sizes, bool is_input) {
    Array array{.name = memory.name, .type = memory.type, .is_input = is_input, .is_output = !is_input};
    for (const std::string& name : sizes) array.dimensions.push_back({constant_aff(0), parameter_aff(name)});
    memory.array = kernel().arrays.size();
    kernel().arrays.push_back(array);
    (is_input ? kernel().arguments : kernel().results)
        .push_back({.name = memory.name, .type = memory.type, .array = memory.array});
    return add_memory(std::move(memory));
  }
};

RunData call_with(const std::vector<int64_t>& x) {
  return {.parameters = {{"N", std::ssize(x)}}, .arrays = {{0, as_bytes(x.data(), x.size() * sizeof x[0])}}};
}

RunResult run_as_c(const RegionTree& tree, const std::vector<RunData>& calls, const Words& flags) {
  verify(tree, "the test");
  Compilation compilation(Options{.threads = 3}, tree);
  const GeneratedFiles files =
      pthread::region_code(tile_nests(tree, {.size = 2, .always_uses_threads = true}), {});
  return run_c_program(compilation, files, calls, {}, flags + Words{"-Wall", "-Wextra", "-Werror"});
}

RunResult check_against_reference(const RegionTree& tree, const std::vector<RunData>& calls,
                                  const Words& flags) {
  RunResult result = run_as_c(tree, calls, flags);
  const std::vector<RunData> wanted = interpret(tree, calls);
  for (size_t call = 0; call < calls.size(); ++call) {
    CAPTURE(call);
    CHECK(result.outputs.at(call).parameters == wanted[call].parameters);
    CHECK((result.outputs[call].arrays == wanted[call].arrays));
  }
  return result;
}

// For every other i, from the last: y[i] is a sum over two private arrays, one of x[i] elements.
RegionTree private_sums() {
  Sketch it;
  const size_t y = it.result({.name = "y", .type = Kind::I64, .extents = {it.n}}, {"N"});
  const size_t sum = it.variable("sum");
  const size_t fixed =
      it.add_memory({.name = "fixed", .type = Kind::I64, .extents = {plus(it.n, number(1))}});
  const size_t grown =
      it.add_memory({.name = "grown", .type = Kind::I64, .extents = {nullptr}, .is_resizable = true});
  const size_t table = it.add_memory({.name = "table",
                                      .type = Kind::I64,
                                      .lifetime = Memory::Lifetime::Constant,
                                      .extents = {number(4)},
                                      .initial = {Value::of_int(5), Value::of_int(-7)}});
  Region loop = it.loop(last_of(it.n), number(0), [&](const ExprPtr& i) {
    const ExprPtr length = Sketch::load(it.x, {i});
    it.fail_if(make_op(Op::Lt, {length, number(0)}), "x({}) is {}, which is 100% wrong", {i, length});
    it.add({.kind = RegionKind::Discard, .values = {length}, .memory = grown});
    it.store(fixed, {it.n}, i);
    it.count_to(length, [&](const ExprPtr& k) {
      it.store(grown, {k}, plus(k, Sketch::load(table, {k}, make_op(Op::Lt, {k, number(4)}))));
    });
    it.store(sum, {}, Sketch::load(fixed, {it.n}));
    it.count_to(length,
                [&](const ExprPtr& k) { it.store(sum, {}, plus(it.scalar(sum), Sketch::load(grown, {k}))); });
    it.store(y, {i}, it.scalar(sum));
  });
  loop.step = -2;
  loop.private_memories = {sum, fixed, grown};
  loop.work = {it.n, it.n};
  it.add(loop);
  return std::move(it).finish();
}

// Each call adds x as a row to a matrix that lasts, and returns all of that.
RegionTree growing_history(Notation notation) {
  Sketch it(notation);
  const auto lasting = [&](const std::string& name) {
    return it.add_memory({.name = name, .type = Kind::I64, .lifetime = Memory::Lifetime::Persistent});
  };
  const size_t rows = lasting("rows"), columns = lasting("columns");
  const size_t found_rows = it.found_size("y_rows"), found_columns = it.found_size("y_columns");
  const size_t y = it.result({.name = "y",
                              .type = Kind::I64,
                              .lifetime = Memory::Lifetime::Persistent,
                              .extents = {nullptr, nullptr},
                              .is_resizable = true},
                             {"y_rows", "y_columns"});
  it.store(columns, {}, make_op(Op::Max, {it.scalar(columns), it.n}));
  it.add({.kind = RegionKind::Reserve,
          .values = {plus(it.scalar(rows), number(1)), it.scalar(columns)},
          .memory = y});
  it.count_to(it.n, [&](const ExprPtr& i) { it.store(y, {it.scalar(rows), i}, Sketch::load(it.x, {i})); });
  it.store(rows, {}, plus(it.scalar(rows), number(1)));
  it.store(found_rows, {}, it.scalar(rows));
  it.store(found_columns, {}, it.scalar(columns));
  return std::move(it).finish();
}

}  // namespace

TEST_CASE("each thread of a parallel loop has its own arrays") {
  std::vector<int64_t> x(201);
  for (size_t at = 0; at < x.size(); ++at) x[at] = static_cast<int64_t>(at * at % 97);
  for (const Words& flags : {kAddressChecks, kRaceChecks, kUsersFlags})
    CHECK(check_against_reference(private_sums(), {call_with({}), call_with({3}), call_with(x)}, flags)
              .threads == 3);
}

TEST_CASE("a parallel loop reports the failure that one thread would meet first") {
  // The iteration that fails first comes late, behind a long one.
  std::vector<int64_t> x(101, -2);
  x[100] = 3'000'000;
  x[98] = -1;
  for (const Words& flags : {kAddressChecks, kRaceChecks}) {
    CHECK_THROWS_WITH(run_as_c(private_sums(), {call_with(x)}, flags),
                      Catch::Contains("x(98) is -1, which is 100% wrong"));
  }
}

TEST_CASE("an array whose bytes overflow is named, and nothing leaks") {
  CHECK_THROWS_WITH(run_as_c(private_sums(), {call_with({5, 0, int64_t{1} << 61})}, kAddressChecks),
                    Catch::Contains("there is not enough memory for grown (2305843009213693952)"));
}

TEST_CASE("a matrix that lasts keeps its elements as it grows both ways") {
  const std::vector<RunData> calls = {call_with({}), call_with({1}), call_with({2, 3, 4}), call_with({5, 6}),
                                      call_with({7, 8, 9, 10})};
  for (const Notation notation : {Notation::Matlab, Notation::C}) {
    const RunResult result = check_against_reference(growing_history(notation), calls, kAddressChecks);
    CHECK(result.outputs.back().parameters == ParameterValues{{"N", 4}, {"y_rows", 5}, {"y_columns", 4}});
  }
}

TEST_CASE("the verifier of regions names the rule that a tree breaks") {
  RegionTree tree = private_sums();
  Region& loop = tree.body[0];
  std::string rule;
  SECTION("a race") {
    loop.private_memories->erase(loop.private_memories->begin());
    rule = "a parallel loop writes only private scalars";
  }
  SECTION("a jump out of a parallel loop") {
    loop.label = 0;
    loop.body.push_back({.kind = RegionKind::Leave, .label = 0});
    rule = "does not end a parallel loop";
  }
  SECTION("a counter after its loop") {
    tree.body.push_back(
        {.kind = RegionKind::Fail, .values = {read_scalar(tree, loop.memory)}, .message = "{}"});
    rule = "a counter is read only in its loop";
  }
  SECTION("a store of another type") {
    loop.body.back().stores[0].value = make_bool(true);
    rule = "an access has its memory's type";
  }
  CHECK_THROWS_WITH(verify(tree, "the test"), Catch::Contains(rule));
}

TEST_CASE("a tree of regions prints its memories and its loops") {
  const std::string text = to_text(private_sums());
  INFO(text);
  CHECK(holds(text, "memory table#7: int64[4], constant, starts as 5 -7\n"));
  CHECK(holds(text, "by -2 in parallel, private {sum#3, fixed#4, grown#6}, work N#0 * N#0"));
  CHECK(holds(text, "\n  y#2[i#8] = sum#3"));
}

}  // namespace kpnc
